"""The reader's decisions as menus, in the page's words."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from components.frame import controls
from components.frame.actions import Action
from lagwise.io import Decision, Option, ReadChoices

TITLES = {
    "time": "Time column",
    "value": "Value column",
    "aggregate": "Several rows in a period",
    "century": "Century of the first year",
    "decimal": "Decimal mark",
    "keep_partial": "Part-filled periods",
    "keep_far_dates": "Dates far from the rest",
    "keep_sentinels": "-999 and the like mean",
    "absent": "A period without a row",
    "fiscal_day": "Fiscal months are dated on",
    "across": "Time runs",
    "header_row": "Header",
}
LABELS: dict[str, dict[Any, str]] = {
    "no_dates": {True: "No dates: use the order of the rows"},
    "where": {None: "All together", "": "(blank)"},
    "aggregate": {"sum": "Total", "mean": "Average"},
    "date_order": {
        "year-span": "Years such as 2019/20",
        "year-quarter": "Year and quarter",
        "year-week": "Year and week",
        "day-month": "Day and month, no year",
        "month-day": "Month and day, no year",
    },
    "decimal": {".": "Decimal point", ",": "Decimal comma"},
    "keep_partial": {False: "Leave out", True: "Keep"},
    "keep_far_dates": {False: "Leave them out", True: "Keep them, with a long gap"},
    "keep_sentinels": {False: "Missing", True: "A real value"},
    "absent": {"zero": "Is zero", "gap": "Is unknown"},
    "across": {True: "Across the columns", False: "Down the rows"},
    "header_row": {0: "No header"},
    "separator": {
        ",": "Comma",
        ";": "Semicolon",
        "\t": "Tab",
        "|": "Bar",
        " ": "Spaces",
        "": "None",
    },
    "encoding": {
        "utf-8": "UTF-8",
        "utf-8-sig": "UTF-8 with a byte-order mark",
        "utf-16": "UTF-16",
        "cp1252": "Western European (Windows, Latin-1)",
        "mac-roman": "Western European (Mac)",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp932": "Japanese",
        "gb18030": "Chinese",
        "cp949": "Korean",
    },
}
PATTERNS = {"century": "{}s", "header_row": "Row {}"}


def is_primary(decision: Decision) -> bool:
    """Whether it says which series this is, so that it is always in view."""
    has_choice = decision.is_open or len(decision.alternatives.keys() - {None}) > 1
    return decision.is_key or (decision.field in ("sheet", "time", "value") and has_choice)


def menus(decisions: Iterable[Decision], choices: ReadChoices, act: Action) -> list[Any]:
    """The primary ones, then the others from the last decision back, which matter most."""
    found = list(decisions)
    ordered = [*filter(is_primary, found), *filterfalse(is_primary, reversed(found))]
    return [_menu(decision, choices, act) for decision in ordered]


def option_label(option: Option) -> str:
    first, *rest = (_label(*change) for change in reversed(list(option.changes.items())))
    return " ".join([first, *map(str.lower, rest)])


def _menu(decision: Decision, choices: ReadChoices, act: Action) -> Any:
    """Each alternative's value is the complete choices that picking it gives."""
    if decision.field == "encoding":  # The reader takes any; these are the usual ones.
        usual = [*LABELS["encoding"], *filter(None, decision.alternatives)]
        decision = replace(decision, alternatives=dict.fromkeys(usual, ""))
    options = dict(zip(decision.alternatives, decision.options(choices), strict=True))
    selected = None if decision.is_open else options.get(decision.value)
    return controls.select(
        decision.column or TITLES.get(decision.field, _sentence(decision.field)),
        {option.choices: option_label(option) for option in options.values()},
        selected and selected.choices,
        act,
    )


def _label(field: str, value: Any) -> str:
    value = value[1] if field == "where" else value
    if value in LABELS.get(field, ()):
        return LABELS[field][value]
    if field in ("aggregate", "frequency"):
        return value.capitalize()
    return _sentence(value) if field == "date_order" else PATTERNS.get(field, "{}").format(value)


def _sentence(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").capitalize()
