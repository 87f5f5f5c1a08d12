"""Cards, messages and tables."""

from collections.abc import Iterable, Sequence
from typing import Any

from dash import html


def icon(name: str) -> html.I:
    hidden: dict[str, Any] = {"aria-hidden": "true"}
    return html.I(className=f"bi bi-{name}", **hidden)


def alert(message: Any, tone: str = "bad", refusal: bool = False) -> html.Div:
    """`refusal` answers a click, and is scrolled into view and read out."""
    symbol = {"good": "check-circle", "neutral": "info-circle"}.get(tone, "exclamation-triangle")
    return html.Div(
        [icon(symbol), html.Div(message)],
        className=f"message {tone}{' refusal' if refusal else ''}",
        role="alert" if refusal else "note",
    )


def waiting(message: str, css: str = "card") -> html.Div:
    spinner = html.Span(className="spinner-border spinner-border-sm")
    return html.Div([spinner, message], className=f"waiting {css}", role="status")


def card(title: str, *content: Any, aside: Any = None) -> html.Section:
    heading = html.Div([html.H2(title), aside], className="card-heading")
    return html.Section([heading, *content], className="card")


def panel(*content: Any) -> html.Div:
    """A card of controls."""
    return html.Div(list(content), className="card panel")


def fold(summary: Any, *content: Any, css: str = "", key: str = "") -> html.Details:
    """The browser keeps it open across redraws, by its key or else its summary."""
    marks: dict[str, Any] = {"data-fold": key or summary}
    body = html.Div(list(content), className="fold-body")
    return html.Details([html.Summary(summary), body], className=f"fold {css}", **marks)


def note(text: Any) -> html.P:
    return html.P(text, className="note")


def bullets(sentences: Iterable[Any]) -> html.Ul:
    return html.Ul([html.Li(sentence) for sentence in sentences], className="bullets")


def scrolling(label: str, content: Any, css: str = "") -> html.Div:
    marks: dict[str, Any] = {"aria-label": label}
    return html.Div(content, className=f"scrolling {css}", tabIndex="0", role="group", **marks)


def table(label: str, header: Sequence[Any], rows: Iterable[Any], css: str = "") -> html.Div:
    """A row is its cells, or a finished `Tr`; so is a header cell. Numbers align right."""
    head = html.Tr([cell if isinstance(cell, html.Th) else html.Th(cell) for cell in header])
    body = [each if isinstance(each, html.Tr) else row(each) for each in rows]
    grid = html.Table([html.Thead(head), html.Tbody(body)], className="grid")
    copy = hand_in("Copy", "copy", "", "Copy the table, for Word or Excel")
    return html.Div([scrolling(label, grid, css), copy], className="copyable")


def hand_in(label: str, kind: str, value: str, title: str) -> html.Button:
    """Downloads a "picture" in a format, or does a "copy" of a text; see assets/hand-in.js."""
    marks: dict[str, Any] = {f"data-{kind}": value}
    return html.Button(label, className="btn hand-in", type="button", title=title, **marks)


def row(cells: Iterable[Any], current: bool = False, **marks: Any) -> html.Tr:
    return html.Tr([html.Td(cell) for cell in cells], className="current" * current, **marks)


def key_figures(found: Iterable[tuple[str, str, str]]) -> html.Div:
    cards = [
        html.Div([html.Span(label), html.Strong(value), html.Small(detail)], className="card")
        for label, value, detail in found
    ]
    return html.Div(cards, className="key-figures")


def badge(text: str, tone: str = "neutral") -> html.Span:
    return html.Span(text, className=f"tag {tone}")


def item(text: Any, *tools: Any) -> html.Li:
    return html.Li([html.Div(text), *tools])


def items(members: list[html.Li]) -> html.Ul | None:
    return html.Ul(members, className="items") if members else None
