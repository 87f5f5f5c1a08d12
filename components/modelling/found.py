"""Step 1's account of what was found: outliers, and the seasonally adjusted series."""

from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, badge, card, fold, item, items, note
from components.frame.regions import Regions, Turn, View
from components.tab import Tab
from lagwise.core.findings import Finding
from lagwise.core.times import key_at

SHOWN = 4
regions = Regions("found")


@action
def keep_outlier(tab: Tab, start: str, on: bool) -> None:
    others = tuple(each for each in tab.analysis.rejected_shocks if each != start)
    tab.choose(rejected_shocks=others + (start,) * on)


@action
def drop_last_point(tab: Tab) -> None:
    tab.choose(end=key_at(tab.study.data.series.index, -2))


def _is_open_question(found: Finding) -> bool:
    return found.kind == "unsettled" and not found.is_kept


@regions.add(turn=Turn.SOON)
def last_point(view: View) -> Any:
    odd = next(filter(_is_open_question, view.study.forecasts.set_aside), None)
    if not odd:
        return None
    answers = controls.buttons(
        controls.button("It is real", keep_outlier, odd.key, True),
        controls.button("It is incomplete: leave it out", drop_last_point),
    )
    question = f"{odd.sentence} Is it complete and real? Until you say, it only widens the bands."
    return alert([html.P(question), answers], "warning")


def _outlier(found: Finding) -> html.Li:
    is_shift = found.kind == "shift"
    if found.is_kept:
        again = controls.button(
            "Follow it" if is_shift else "Set aside", keep_outlier, found.key, False
        )
        return item([found.sentence, " ", badge("Put back")], again)
    undo = controls.button("No shift" if is_shift else "Put back", keep_outlier, found.key, True)
    return item(found.sentence, undo)


@regions.add(turn=Turn.SOON)
def set_aside(view: View) -> Any:
    found = view.study.forecasts.set_aside
    members = [_outlier(each) for each in reversed(found) if not _is_open_question(each)]
    if not members:
        return None
    hint = note(
        "The forecast does not repeat these one-offs, and goes on from the level after a shift. "
        "The data themselves are never altered."
    )
    older = members[SHOWN:]
    more = fold(f"{len(older)} earlier", items(older), key="outliers") if older else None
    return card("Set aside", hint, items(members[:SHOWN]), more)
