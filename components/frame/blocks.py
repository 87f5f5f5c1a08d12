"""The blocks of the report's sections, drawn on the page."""

from typing import Any

from dash import html

from components.frame import cards
from components.frame.figures import chart_card
from components.frame.regions import View
from lagwise.reporting.blocks import Block, Bullets, Callout, Figures, Table
from lagwise.reporting.charts.drawing import Chart

MOST_ROWS = 200


def table(found: Table, label: str = "", css: str = "tall", most: int = MOST_ROWS) -> Any:
    rows = cards.table(
        label or found.title, found.rows(most), f"{css} wordy" if found.is_wordy else css
    )
    return cards.div("stack", rows, cards.note(found.remarks(most)))


def titled(found: Table | None, css: str = "tall", aside: Any = None) -> Any:
    """In a card of its own."""
    return found and cards.card(found.title, table(found, css=css), aside=aside)


def drawn(view: View, block: Block, label: str) -> Any:
    """`label` tells it from the page's other blocks."""
    match block:
        case Callout(sentence):
            return cards.alert(sentence, "neutral")
        case Bullets(sentences, title):
            return cards.div("", html.H3(title) if title else None, cards.bullets(sentences))
        case Figures(members):
            return cards.key_figures(members)
        case Table():
            return cards.div("", html.H3(block.title) if block.title else None, table(block, label))
        case Chart():
            return chart_card(view, label, block)
    return cards.reading_line(block)
