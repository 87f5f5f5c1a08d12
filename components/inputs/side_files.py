"""A plan, stock or override file on the page: what each column was taken for, and changing it."""

from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, bullets, card
from components.frame.regions import View
from components.inputs.loading import uploaded
from components.tab import SideFileInHand, Tab
from lagwise.io import Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.planning_files import Reader
from lagwise.workspace.entry.side_file import Roles, UnplacedError


def take(tab: Tab, read: Reader, name: str, encoded: str | None) -> None:
    tab.screen.side_file = None
    _apply(tab, read, uploaded(name, encoded), tab.analysis, {})


def _apply(tab: Tab, read: Reader, source: Source, before: Analysis, roles: Roles) -> None:
    """While a column is in question, none of the file applies."""
    try:
        (after, account), question = read(before, source, roles), ""
    except UnplacedError as error:
        after, account, question = before, error.account, error.problem
    tab.change_table(after)
    tab.screen.side_file = SideFileInHand(read, source, before, after, account, question)


@action
def give_role(tab: Tab, header: str, role: str | None) -> None:
    if (file := tab.screen.side_file) and file.after == tab.analysis:
        others = {
            name: None if role and its == role else its for name, its in file.account.roles.items()
        }
        _apply(tab, file.read, file.source, file.before, others | {header: role})


@action
def close_side_file(tab: Tab) -> None:
    tab.screen.side_file = None


def side_file(view: View) -> Any:
    """Until the next change, which reading the file again would undo."""
    if not ((file := view.screen.side_file) and file.after == view.analysis):
        return None
    account = file.account
    options: dict[str | None, str] = {**{role: role for role in account.offered}, None: "Not used"}
    menus = [
        controls.select(header, options, account.roles.get(header, ...), give_role, header)
        for header in account.headers
    ]
    asked = f"{file.question} Say below what each column is. Until then, the file changes nothing."
    return card(
        f"The columns of {file.source.name}",
        alert(asked, "warning", refusal=True) if file.question else None,
        html.Div(menus, className="menus"),
        bullets(account.notes) if account.notes else None,
        aside=controls.button("Cancel" if file.question else "Done", close_side_file),
    )
