"""The pieces of an HTML report. All text is escaped here."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from html import escape
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from lagwise.reporting.charts.drawing import CONFIG, Chart
from lagwise.reporting.charts.thinning import for_screen
from lagwise.version import __version__


def document(title: str, file: str, body: Iterable[str]) -> str:
    template = Template(files("lagwise.reporting").joinpath("report.html").read_text("utf-8"))
    return template.substitute(
        title=escape(title),
        byline=escape(f"From {file}, on {date.today()}, by lagwise {__version__}"),
        body="\n".join(body),
        plotly=get_plotlyjs(),
        config=json.dumps(CONFIG),
    )


def figures(found: Iterable[tuple[str, str, str]]) -> str:
    cards = (
        f"<div>{escape(label)}<strong>{escape(value)}</strong>{escape(detail)}</div>"
        for label, value, detail in found
    )
    return f'<div class="figures">{"".join(cards)}</div>'


def heading(title: str) -> str:
    return f"<h3>{escape(title)}</h3>"


def bullets(sentences: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(sentence)}</li>' for sentence in sentences)}</ul>"


def text(*sentences: str | None) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence)


def table(rows: Sequence[Iterable[str]], css: str = "") -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line(cells, "td") for cells in rows[1:])
    table = f"<table><thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
    return f'<div class="table {css}">{table}</div>'


def chart(chart: Chart) -> str:
    figure = escape(json.dumps(for_screen(chart.figure)))
    return (
        f"<figure><h3>{escape(chart.title)}</h3>{text(chart.reading)}"
        f'<div data-figure="{figure}"></div></figure>'
    )
