"""One HTML file that opens offline and prints: pages for a manager, and then an appendix.

All text is escaped here.
"""

import json
from collections.abc import Iterable
from datetime import date
from html import escape
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from lagwise.reporting.blocks import Block, Bullets, Callout, Figures, Table
from lagwise.reporting.charts.drawing import CONFIG, Chart
from lagwise.reporting.charts.thinning import for_screen
from lagwise.reporting.sections import APPENDIX, FRONT, title_of
from lagwise.version import __version__
from lagwise.workspace.choices import Analysis

FRONT_ROWS, APPENDIX_ROWS = 12, 500


def report(analysis: Analysis) -> str:
    title = title_of(analysis)
    body = []
    for section in FRONT:
        if blocks := section.blocks(analysis):
            body.append(_tag("h2", section.title) + _joined(blocks, FRONT_ROWS))
    body.append('<h2 class="appendix">Appendix</h2>')
    for section in APPENDIX:
        if blocks := section.blocks(analysis):
            summary = _tag("summary", section.title)
            body.append(f"<details>{summary}{_joined(blocks, APPENDIX_ROWS)}</details>")
    template = Template(files("lagwise.reporting").joinpath("report.html").read_text("utf-8"))
    file = analysis.data.source.name
    return template.substitute(
        title=escape(title),
        byline=escape(f"From {file}, on {date.today()}, by lagwise {__version__}"),
        body="\n".join(body),
        plotly=get_plotlyjs(),
        config=json.dumps(CONFIG),
    )


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>" if text else ""


def _joined(blocks: Iterable[Block], most_rows: int) -> str:
    return "\n".join(_html(block, most_rows) for block in blocks)


def _html(block: Block, most_rows: int) -> str:
    match block:
        case Callout(sentence):
            return f'<div class="verdict">{_tag("p", sentence)}</div>'
        case Bullets(sentences, title):
            return f"{_tag('h3', title)}<ul>{''.join(_tag('li', x) for x in sentences)}</ul>"
        case Figures(members):
            cards = (
                f"<div>{escape(label)}{_tag('strong', value)}{escape(detail)}</div>"
                for label, value, detail in members
            )
            return f'<div class="figures">{"".join(cards)}</div>'
        case Table():
            return _table(block, most_rows)
        case Chart():
            figure = escape(json.dumps(for_screen(block.figure)))
            words = _tag("h3", block.title) + _tag("p", block.reading)
            return f'<figure>{words}<div data-figure="{figure}"></div></figure>'
    return _tag("p", block)


def _table(table: Table, most_rows: int) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    header, *rows = table.rows(most_rows)
    body = "".join(line(cells, "td") for cells in rows)
    markup = f"<table><thead>{line(header, 'th')}</thead><tbody>{body}</tbody></table>"
    css = "table choices" if table.is_wordy else "table"
    remarks = _tag("p", table.remarks(most_rows))
    return f'{_tag("h3", table.title)}<div class="{css}">{markup}</div>{remarks}'
