"""The All series page's "Exceptions": the ranked list, and the thresholds behind it."""

from dataclasses import replace
from typing import Any

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import bullets, card, note
from components.frame.regions import View, region
from components.tab import Tab
from components.table import tables
from lagwise.reporting.sections import table as sections
from lagwise.workspace.entry import typed
from lagwise.workspace.table.exceptions import RULES, exceptions
from lagwise.workspace.table.study import TableStudy


@action
def set_threshold(tab: Tab, name: str, text: str) -> None:
    tab.choose(thresholds=replace(tab.analysis.plan.thresholds, **{name: typed.percent(text)}))


@region(css="wider")
@tables.of_forecast
def listing(view: View, study: TableStudy) -> Any:
    found = sections.exception_list(study)
    listed = blocks.table(found, "Exceptions") if found else note("The checks found none.")
    return card("What stands out", listed, bullets(exceptions(study).coverage()))


@region(css="narrower")
@tables.of_forecast
def thresholds(view: View, study: TableStudy) -> Any:
    fields = (
        controls.entry(f"{RULES[name].setting} (%)", value and f"{value:g}", set_threshold, name)
        for name, value in vars(study.analysis.plan.thresholds).items()
    )
    kept = note("They are saved with the analysis. An empty one turns its check off.")
    return card("Thresholds", *fields, kept)
