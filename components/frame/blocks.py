"""The blocks of the report's sections, drawn on the page."""

from typing import Any

from dash import html

from components.frame import cards
from components.frame.figures import chart_card
from components.frame.regions import View
from lagwise.reporting.blocks import Block, Bullets, Callout, Figures, Table
from lagwise.reporting.charts.drawing import Chart

MOST_ROWS = 200


def table(found: Table, label: str = "", css: str = "tall", most: int = MOST_ROWS) -> html.Div:
    rows = cards.table(
        label or found.title, found.header, found.rows(most), css + " wordy" * found.is_wordy
    )
    remarks = found.remarks(most)
    return html.Div([rows, cards.note(remarks) if remarks else None], className="stack")


def drawn(view: View, block: Block, label: str) -> Any:
    """`label` tells it from the page's other blocks."""
    match block:
        case Callout(sentence):
            return cards.alert(sentence, "neutral")
        case Bullets(sentences, title):
            return html.Div([html.H3(title) if title else None, cards.bullets(sentences)])
        case Figures(members):
            return cards.key_figures(members)
        case Table():
            return html.Div([html.H3(block.title) if block.title else None, table(block, label)])
        case Chart():
            return chart_card(view, label, block)
    return html.P(block, className="reading")
