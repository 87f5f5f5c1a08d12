"""The record of one attempt to read: what was done, what can be changed, which cells were used."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lagwise.core.calendars import Ints
from lagwise.io.choices import ReadChoices
from lagwise.io.results import AmbiguousError, Control, Option
from lagwise.io.tables.table import Column, Sheet, Table
from lagwise.io.wording import listed


@dataclass
class Trail:
    choices: ReadChoices
    notes: list[str] = field(default_factory=list)
    controls: dict[str, Control] = field(default_factory=dict)
    sheet: Sheet | None = None
    table: Table | None = None
    time_columns: tuple[Column, ...] = ()
    value_column: Column | None = None
    used_rows: Ints | None = None

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def option(self, label: str, example: str = "", **changes: Any) -> Option:
        return Option(label, replace(self.choices, **changes), example)

    def add(self, control: Control) -> Control:
        self.controls[control.key] = control
        return control

    def offer(
        self,
        choice: str,
        label: str,
        alternatives: Mapping[Any, str],
        current: Any,
        examples: Mapping[Any, str] | None = None,
        primary: bool = False,
    ) -> Control:
        """Add a control that sets one field of the choices to one of the alternatives."""
        options = tuple(
            self.option(name, (examples or {}).get(value, ""), **{choice: value})
            for value, name in alternatives.items()
        )
        selected = list(alternatives).index(current) if current in alternatives else None
        return self.add(Control(choice, label, options, selected, primary))

    def question(self, problem: str, options: tuple[Option, ...]) -> AmbiguousError:
        """An error that names the alternatives as API and command line users give them."""
        named = listed(map(self._as_arguments, options), len(options))
        return AmbiguousError(f"{problem} Choose one: {named}.", options, problem)

    def _as_arguments(self, option: Option) -> str:
        before = self.choices.to_json()
        changes = {k: v for k, v in option.choices.to_json().items() if before.get(k) != v}
        new_filters = [
            pair for pair in changes.pop("where", ()) if tuple(pair) not in self.choices.where
        ]
        filters = [f"where {column}={_literal(text)}" for column, text in new_filters]
        settings = [f"{name}={_literal(value)}" for name, value in changes.items()]
        return " with ".join(filters + settings) or option.label


def _literal(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)
