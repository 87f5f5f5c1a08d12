"""A plan, stock or override file on the page: what each column was taken for, and changing it."""

from functools import partial
from typing import Any

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, bullets, card, div
from components.frame.regions import FIRST, View, region
from components.inputs.loading import uploaded
from components.modelling.choosing import show
from components.screen import SideFileInHand
from components.tab import Tab
from components.table.tables import finished_study
from lagwise.io import Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.planning_files import (
    Reader,
    with_future_file,
    with_override_file,
    with_plan_file,
    with_stock_file,
)
from lagwise.workspace.entry.side_file import ColumnRoles, UnplacedError


@action
def upload_beside(tab: Tab, kind: str, name: str, encoded: str | None) -> None:
    readers: dict[str, Reader] = {
        "plan": with_plan_file,
        "stock": with_stock_file,
        "overrides": with_override_file,
        "future": partial(with_future_file, scenario=tab.screen.scenario),
    }
    if kind == "overrides":
        finished_study(tab)
    tab.screen.side_file = None
    _apply(tab, readers[kind], uploaded(name, encoded), tab.analysis, {})


def _apply(tab: Tab, read: Reader, source: Source, before: Analysis, roles: ColumnRoles) -> None:
    """While a column is in question, none of the file applies."""
    try:
        after, account = read(before, source, roles)
        question = ""
    except UnplacedError as error:
        after = before
        account = error.account
        question = error.problem
    tab.change_table(after)
    tab.screen.side_file = SideFileInHand(read, source, before, after, account, question)


@action
def give_role(tab: Tab, header: str, role: str | None) -> None:
    if (file := tab.screen.side_file) and file.after == tab.analysis:
        others = {
            name: None if role and its == role else its for name, its in file.account.roles.items()
        }
        _apply(tab, file.read, file.source, file.before, others | {header: role})


@region(FIRST)
def side_file(view: View) -> Any:
    """Until the next change, which reading the file again would undo."""
    if not ((file := view.screen.side_file) and file.after == view.analysis):
        return None
    roles, headers, offered, notes = file.account
    options = {role: role or "Not used" for role in (*offered, None)}
    menus = (controls.select(x, options, roles.get(x, ...), give_role, x) for x in headers)
    asked = f"{file.question} Say below what each column is. Until then, the file changes nothing."
    return card(
        f"The columns of {file.source.name}",
        alert(file.question and asked, "warning", refusal=True),
        div("menus", *menus),
        bullets(notes),
        aside=controls.button("Cancel" if file.question else "Done", show, "side_file", None),
    )
