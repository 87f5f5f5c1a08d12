"""Cards, messages and tables. One that would be empty is None, which Dash leaves out."""

from collections.abc import Iterable, Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import html


def _unless_empty(content: Iterable[Any], whole: Any) -> Any:
    return whole if any(each is not None for each in content) else None


def aria(**values: Any) -> dict[str, Any]:
    return {
        f"aria-{name}": str(x).lower() if isinstance(x, bool) else x for name, x in values.items()
    }


def data(**values: Any) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in values.items()}


def div(css: str, *content: Any, **marks: Any) -> Any:
    return _unless_empty(content, html.Div(list(content), className=css, **marks))


def icon(name: str) -> html.I:
    return html.I(className=f"bi bi-{name}", **aria(hidden=True))


def alert(message: Any, tone: str = "bad", refusal: bool = False) -> Any:
    """`refusal` answers a click, and is scrolled into view and read out."""
    symbol = {"good": "check-circle", "neutral": "info-circle"}.get(tone, "exclamation-triangle")
    css, role = (f"{tone} refusal", "alert") if refusal else (tone, "note")
    return div(f"message {css}", icon(symbol), html.Div(message), role=role) if message else None


def alerts(messages: Iterable[str], tone: str) -> list[Any]:
    return [alert(message, tone) for message in messages]


def waiting(message: str, css: str = "card") -> Any:
    spinner = html.Span(className="spinner-border spinner-border-sm")
    return div(f"waiting {css}", spinner, message, role="status")


def progress(title: str, percent: float | None, words: str, cancel: Any) -> Any:
    """Without a `percent`, the end is not known."""
    is_open = percent is None
    bar = dbc.Progress(value=100 if is_open else percent, animated=is_open, striped=is_open)
    return card(
        title, div("", bar, **aria(hidden=True)), div("", note(words), role="status"), aside=cancel
    )


def card(title: str, *content: Any, aside: Any = None) -> Any:
    heading = div("card-heading", html.H2(title), aside)
    return _unless_empty(content, html.Section([heading, *content], className="card"))


def panel(*content: Any) -> Any:
    """A card of controls."""
    return div("card panel", *content)


def fold(summary: Any, *content: Any, css: str = "", key: str = "") -> Any:
    """The browser keeps it open across redraws, by its key or else its summary."""
    parts = [html.Summary(summary), div("fold-body", *content)]
    return _unless_empty(
        content, html.Details(parts, className=f"fold {css}", **data(fold=key or summary))
    )


def note(text: Any, css: str = "note") -> Any:
    return html.P(text, className=css) if text else None


def reading_line(text: str) -> Any:
    """A card's reading of these data."""
    return note(text, "reading")


def bullets(sentences: Iterable[Any], css: str = "") -> Any:
    return items(map(html.Li, sentences), f"bullets {css}")


def items(members: Iterable[html.Li], css: str = "items", **marks: Any) -> Any:
    found = list(members)
    return _unless_empty(found, html.Ul(found, className=css, **marks))


def item(text: Any, *tools: Any) -> html.Li:
    return html.Li([html.Div(text), *tools])


def scrolling(label: str, content: Any, css: str = "") -> Any:
    return div(f"scrolling {css}", content, tabIndex="0", role="group", **aria(label=label))


def table(label: str, rows: Sequence[Any], css: str = "") -> Any:
    """The header first. A row is its cells, or a finished `Tr`; so is a header cell."""
    header, *others = rows
    head = html.Tr([cell if isinstance(cell, html.Th) else html.Th(cell) for cell in header])
    body = [each if isinstance(each, html.Tr) else row(each) for each in others]
    grid = html.Table([html.Thead(head), html.Tbody(body)], className="grid")
    copy = hand_in("Copy", "Copy the table, for Word or Excel", copy="")
    return _unless_empty(body, div("copyable", scrolling(label, grid, css), copy))


def row(cells: Iterable[Any], current: bool = False, **marks: Any) -> html.Tr:
    return html.Tr(list(map(html.Td, cells)), className="current" if current else "", **marks)


def hand_in(label: str, title: str, **what: str) -> html.Button:
    """Downloads a `picture` in a format, or does a `copy` of a text; see assets/hand-in.js."""
    return html.Button(label, className="btn hand-in", type="button", title=title, **data(**what))


def key_figures(found: Iterable[tuple[str, str, str]]) -> Any:
    cards = (
        div("card", html.Span(label), html.Strong(value), html.Small(detail))
        for label, value, detail in found
    )
    return div("key-figures", *cards)


def badge(text: str, tone: str = "neutral") -> html.Span:
    return html.Span(text, className=f"tag {tone}")


def suggested(why: str) -> list[Any]:
    return [badge("Suggested", "good"), f" {why}"]
