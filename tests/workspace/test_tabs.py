"""Tabs, their actions and the store, without a browser."""

import base64
import os
import random
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pandas as pd
import pytest

from app import create_app
from components.frame.actions import ACTIONS
from components.server import visitors
from components.server.dispatch import respond
from components.server.visitors import Visitor
from lagwise.cli.serving import Config
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError
from lagwise.io import ReadChoices, Source
from lagwise.panel.overrides import Override
from lagwise.reporting.charts import transform as charts
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.spec import Orders
from lagwise.workspace.background.jobs import Lane
from lagwise.workspace.choices import Analysis
from lagwise.workspace.storage.saving import to_json
from lagwise.workspace.storage.store import AnalysisStore
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy
from tests.simulate import as_source, seasonal_sales
from tests.workspace.test_saving import EVERYTHING, VERSION_1, VERSION_2

KEY, OTHER_KEY = "a" * 32, "b" * 32
SHOPS = as_source(
    pd.concat(pd.DataFrame({"shop": s, "sales": seasonal_sales(ord(s), 60)}) for s in "ABC")
)


@pytest.fixture(scope="module", autouse=True)
def _pages(tmp_path_factory):
    """Creating the app imports the pages, and with them their actions."""
    create_app(Config(folder=tmp_path_factory.mktemp("app")))


@pytest.fixture
def start(tmp_path):
    """Each call is a restart."""
    return lambda quota=None: Visitor(AnalysisStore(tmp_path / "kept", quota))


def do(tab, name, *arguments):
    ACTIONS[name](tab, *arguments)


def shop(name):
    return ReadChoices(where=(("shop", name),))


def switch(tab, name):
    do(tab, "reread", shop(name).to_json())


def kept(tab):
    return [each.name for each in tab.store.recent()]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_kept_analyses_are_for_this_user_alone(start, tmp_path):
    start().tab(KEY).choose(holdout=5)

    modes = {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in tmp_path.rglob("*")}
    assert modes == {(False, 0o600), (True, 0o700)}


def test_an_analysis_kept_by_release_1_is_listed_and_opens(start, tmp_path):
    (tmp_path / "kept").mkdir()
    shutil.copy(VERSION_1, tmp_path / "kept" / f"{OTHER_KEY}-0123abcd.lagwise.json")
    tab = start().tab(KEY)

    (found,) = tab.store.recent()
    tab.reopen(found.name)

    assert found.title == "Umsätze.csv · Umsatz · Köln"
    assert tab.analysis == start().tab(KEY).analysis == EVERYTHING


def test_a_failed_write_leaves_the_last_copy_and_is_reported(start, monkeypatch):
    tab = start().tab(KEY)
    tab.choose(holdout=5)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    tab.choose(holdout=6)

    assert "No space left" in tab.unsaved
    assert (tab.analysis.model.holdout, tab.store.open(tab.name).model.holdout) == (6, 5)


def test_a_write_waits_for_a_file_that_is_open_as_on_windows(start, monkeypatch):
    refusals, real = [PermissionError(13, "Access is denied")] * 2, os.replace

    def busy(*paths):
        if refusals:
            raise refusals.pop()
        real(*paths)

    monkeypatch.setattr(os, "replace", busy)
    start().tab(KEY).choose(holdout=5)

    assert start().tab(KEY).analysis.model.holdout == 5


def test_a_visitor_cannot_fill_the_disk(start):
    tab = start(quota=6000).tab(KEY)
    tab.choose(holdout=5)

    tab.open(Analysis.of(SHOPS, shop("A")))

    assert "Delete some" in tab.unsaved
    assert len(kept(tab)) == 1


def test_a_tab_pushed_out_of_memory_comes_back(start, monkeypatch):
    monkeypatch.setattr(visitors, "MOST_TABS", 1)
    visitor = start()
    before = visitor.tab(KEY)
    before.open(EVERYTHING)

    visitor.tab(OTHER_KEY)

    assert visitor.tab(KEY) is not before
    assert visitor.tab(KEY).analysis == EVERYTHING


def test_two_tabs_on_one_analysis_never_overwrite_each_other(start):
    visitor = start()
    first, second = visitor.tab(KEY), visitor.tab(OTHER_KEY)
    first.choose(holdout=5)
    second.reopen(first.name)
    second.choose(holdout=9)
    assert len(kept(first)) == 1

    first = start().tab(KEY)
    assert first.analysis.model.holdout == 5
    first.choose(holdout=6)

    assert [tab.store.open(tab.name).model.holdout for tab in (first, second)] == [6, 9]


def test_a_click_on_an_analysis_that_another_tab_deleted_changes_nothing(start):
    visitor = start()
    tab = visitor.tab(KEY)
    tab.choose(holdout=5)
    tab.open(EVERYTHING)
    click = {"name": "choose", "args": ["holdout", 7], "region": "plot-holdout"}
    request = {"tab": KEY, "path": "", "shown": {}, "polling": False, "analysis": tab.name}
    do(visitor.tab(OTHER_KEY), "delete_kept", tab.name)

    respond(visitor, request | {"actions": [click]})
    tab.move(1)

    assert (tab.analysis.model.holdout, len(kept(tab))) == (5, 1)
    assert "not applied" in tab.problem[1]


def test_a_refused_change_leaves_no_trace_and_undo_crosses_uploads(start):
    tab = start().tab(KEY)
    tab.choose(holdout=5)
    with pytest.raises(LagwiseError):
        tab.choose(transform=Transform(0.0, -1000))
    tab.open(EVERYTHING)

    tab.move(-1)

    assert (tab.analysis.model.holdout, tab.analysis.model.transform, len(kept(tab))) == (
        5,
        None,
        2,
    )


def test_a_key_cannot_be_a_path(start):
    with pytest.raises(ValueError, match="tab key"):
        start().tab("../" + KEY)


def test_step_two_keeps_a_drift_and_a_typed_lambda_and_makes_no_drift_of_a_mean(start):
    tab = start().tab(KEY)
    tab.choose(transform=Transform(0.3), d=0, D=1, orders=Orders(1, 0, 0, 1, True))
    before = tab.analysis

    do(tab, "set_transform", "boxcox")
    do(tab, "set_preprocessing", "D", 1)
    assert tab.analysis == before
    do(tab, "set_transform", "log")
    assert tab.study.model.orders.constant

    do(tab, "set_preprocessing", "D", 0)
    do(tab, "set_preprocessing", "d", 1)
    assert not tab.study.model.orders.constant


def test_step_two_shows_box_cox_on_the_textbooks_scale(start):
    tab = start().tab(KEY)
    tab.choose(transform=Transform(0.01), d=0, D=0)

    first = charts.transformed(tab.study).figure["data"][0]["y"][0]

    assert first == pytest.approx((112**0.01 - 1) / 0.01)  # AirPassengers starts at 112


def test_cancel_leaves_step_two_alone_and_the_winner_can_be_followed(start):
    visitor = start()
    visitor.searches = Lane(lease=60, most=1)
    tab = visitor.tab(KEY)
    tab.choose(holdout=17, across_preprocessing=True, ranges=Ranges((0, 1), (0, 1), (0, 0), (0, 1)))
    before, preprocessing = tab.analysis, tab.study.preprocessing

    with visitor.searches.turn():  # holds the search back
        tab.jobs.start_search(tab.analysis)
        do(tab, "cancel_search")

    assert tab.study.model.preprocessing == preprocessing
    assert tab.analysis == before.choosing(orders=tab.analysis.model.orders, provisional=True)
    do(tab, "follow_winner")
    assert tab.analysis == before
    assert tab.jobs.start_search(tab.analysis).wait(120)


def test_a_long_task_lets_the_next_one_start_up_to_a_limit():
    lane, third = Lane(lease=0.01, most=2), threading.Event()

    def run_third():
        with lane.turn():
            third.set()

    with lane.turn(), lane.turn():
        threading.Thread(target=run_third).start()
        assert not third.wait(0.1)
    assert third.wait(30)


def random_choice(rng, tab):
    """An action, and the fields of the analysis that it may change."""
    model = tab.study.model_of(Orders(rng.randint(0, 2), 1, constant=rng.random() < 0.5))
    return rng.choice(
        [
            (("choose_number", "holdout", rng.choice(["6", "12", "1,000", ""])), {"holdout"}),
            (("choose_number", "horizon", rng.choice(["3", "18", "x"])), {"horizon"}),
            (("set_range", "start", rng.choice(["Jun 2000", "", "soon"])), {"start"}),
            (("set_transform", rng.choice(["none", "log", "boxcox"])), {"transform"}),
            (("set_preprocessing", "d", rng.choice([0, 1, None])), {"d"}),
            (("set_preprocessing", "D", rng.choice([0, 1, None])), {"D"}),
            (("adopt", model), {"orders"}),
            (("follow_winner",), {"orders"}),
            (("pin", model, rng.random() < 0.7), {"pins"}),
            (("ask", "target", rng.choice(["6,000", "9,99", ""])), {"question"}),
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_random_actions_with_restarts_change_only_what_they_name(start, seed):
    rng, visitor, deleted = random.Random(seed), start(), set()
    for _ in range(120):
        tab, other = (visitor.tab(key) for key in rng.sample([KEY, OTHER_KEY], 2))
        tab.drop_deleted(), other.drop_deleted()
        before, others, names, roll = tab.analysis, other.analysis, kept(tab), rng.random()
        if before.data.source != SHOPS:
            tab.open(Analysis.of(SHOPS, shop("A")))
        elif roll < 0.55:
            action, named = random_choice(rng, tab)
            with suppress(LagwiseError):
                do(tab, *action)
            after = tab.analysis
            was, now = (
                {**vars(x.data), **vars(x.model), **vars(x.outlook), **vars(x.plan)}
                for x in (before, after)
            )
            changed = {name for name in now if now[name] != was[name]}
            assert changed <= named or (changed - named, after.model.orders.constant) == (
                {"orders"},
                False,
            )
            if changed:
                tab.move(-1)
                assert tab.analysis == before
                tab.move(1)
                assert tab.store.open(tab.name) == tab.analysis == after
        elif roll < 0.7:
            here = before.data.reading.where[0][1]
            there = rng.choice([name for name in "ABC" if name != here])
            switch(tab, there)
            count, left = len(kept(tab)), tab.analysis
            switch(tab, here)
            assert tab.analysis == before
            switch(tab, there)
            assert (tab.analysis, len(kept(tab))) == (left, count)
        elif roll < 0.8:
            tab.move(rng.choice([-1, -1, 1]))
        elif roll < 0.87 and names:
            tab.reopen(rng.choice(names))
            assert set(kept(tab)) == set(names)
        elif roll < 0.92 and names:
            deleted.add(name := rng.choice(names))
            do(tab, "delete_kept", name)
            continue
        else:
            visitor = start()
            assert visitor.tab(tab.key).analysis == before
        assert visitor.tab(other.key).analysis == others
        assert not deleted & set(kept(tab))
        assert set(names) <= set(kept(tab))


def test_a_page_cannot_name_weights_and_a_file_that_names_them_opens_without(start):
    tab, theirs = start().tab(KEY), Analysis.of(as_source(seasonal_sales()), pretrained="/a/folder")

    with pytest.raises(LagwiseError, match="offers no such weights"):
        do(tab, "choose", "pretrained", "/a/folder")
    with pytest.raises(LagwiseError, match="without the pretrained model"):
        do(tab, "upload", False, "a.lagwise.json", base64.b64encode(to_json(theirs)).decode())

    assert tab.analysis == theirs.choosing(pretrained=None)


def upload(tab, source, updating=False):
    do(tab, "upload", updating, source.name, base64.b64encode(source.content).decode())


def test_a_data_folder_of_release_2_opens_whole_and_loses_its_stray_drafts(start, tmp_path):
    folder = shutil.copytree(VERSION_2 / "folder", tmp_path / "kept")
    (draft := folder / "tmpabcd1234" / "tmpabcd1234").parent.mkdir()
    draft.write_text("secret")

    tab = start().tab(KEY)
    assert (tab.name, tab.analysis.outlook.horizon, len(tab.analysis.records.archive)) == (
        OTHER_KEY,
        3,
        2,
    )
    tab.choose(horizon=4)
    tab.reopen("c" * 32)

    assert (tab.analysis.opened, len(kept(tab)), draft.exists()) == (("South", "Bath"), 2, False)


def test_delete_for_good_takes_the_draft_of_a_killed_server_along(start, tmp_path):
    tab = start().tab(KEY)
    tab.choose(name="Secret")
    shutil.copy(tmp_path / "kept" / f"{KEY}.lagwise.json", tmp_path / "kept" / "drafts" / "tmp1")

    do(tab, "delete_kept", tab.name)

    assert not [x for x in tmp_path.rglob("*") if x.is_file() and b"Secret" in x.read_bytes()]


def test_two_servers_on_one_folder_never_overwrite_each_other(start):
    first = start().tab(KEY)
    first.choose(holdout=5)
    for horizon in range(2, 32, 2):
        second, together = start().tab(OTHER_KEY), threading.Barrier(2)
        second.reopen(first.name)

        def edit(tab, value, together=together):
            together.wait()
            tab.choose(horizon=value)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(edit, (first, second), (horizon, horizon + 1)))

        assert [x.store.open(x.name).outlook.horizon for x in (first, second)] == [
            horizon,
            horizon + 1,
        ]


def test_the_same_file_again_and_an_update_make_no_twins_and_keep_the_name(start):
    visitor, sales = start(), seasonal_sales(n=50)
    tab, other = visitor.tab(KEY), visitor.tab(OTHER_KEY)
    upload(tab, as_source(sales[:48]))
    tab.change(tab.analysis.automatic().choosing(horizon=3))
    do(tab, "rename", "Budget")

    upload(other, as_source(sales[:48]))
    assert other.analysis == tab.analysis
    upload(tab, as_source(sales, "newer.csv"), updating=True)
    with pytest.raises(LagwiseError, match="nothing was changed"):
        upload(tab, as_source(sales, "again.csv"), updating=True)

    assert [each.title for each in tab.store.recent()] == ["Budget"]
    assert len(review.scorecard(tab.analysis)) == 2


def test_an_override_after_undo_is_archived_beside_the_first_forecast(start):
    tab, sales = start().tab(KEY), seasonal_sales(n=49)
    tab.open(Analysis.of(as_source(sales[:48]), horizon=3).automatic())
    upload(tab, as_source(sales), updating=True)
    archive = tab.analysis.records.archive

    tab.move(-1)
    assert start().tab(KEY).analysis.records.archive == archive
    tab.choose(
        overrides=(Override("set", sales.iloc[-1], "2004-01-01", "2004-01-01", "Hindsight"),)
    )
    upload(tab, as_source(sales), updating=True)

    first, second = tab.analysis.records.archive
    assert ((first,), second.is_redone) == (archive, True)
    (score,) = review.value_added(TableStudy(tab.analysis))
    assert (score.overrides[0].reason, score.overridden) == ("Hindsight", 0)


def test_the_choices_on_another_shop_follow_an_update(start):
    tab = start().tab(KEY)
    for name in "BA":
        tab.open(Analysis.of(SHOPS, shop(name), horizon=ord(name) - 60).automatic())
    newer = pd.concat(pd.DataFrame({"shop": s, "sales": seasonal_sales(ord(s), 61)}) for s in "ABC")

    upload(tab, as_source(newer, "newer.csv"), updating=True)
    switch(tab, "B")

    assert (tab.analysis.outlook.horizon, len(tab.study.data.series)) == (6, 61)
    assert (len(review.scorecard(tab.analysis)), len(kept(tab))) == (1, 2)


def test_a_kept_analysis_holds_its_forecast_across_a_restart_until_it_is_deleted(start, tmp_path):
    tab = start().tab(KEY)
    tab.change(tab.analysis.automatic().choosing(horizon=2))
    tab.hold(TableStudy(tab.analysis).with_forecast())
    tab.choose(name="Renamed")

    (run,), (again,) = (
        tab.analysis.records.stored.runs,
        start().tab(KEY).analysis.records.stored.runs,
    )

    assert (again.id, again.series) == (run.id, run.series)
    do(tab, "delete_kept", tab.name)
    assert not list((tmp_path / "kept" / "runs").iterdir())


def test_opening_a_saved_file_adds_no_twin(start):
    tab = start().tab(KEY)
    upload(tab, as_source(seasonal_sales(n=48)))
    tab.choose(forecaster="Naive", horizon=3)
    saved = ACTIONS["save_analysis"](tab)

    for each in (tab, start().tab(OTHER_KEY)):
        upload(each, Source(saved.name, saved.content))

    assert len(kept(tab)) == 1


def test_another_frequency_is_another_analysis_and_the_page_says_so(start):
    tab = start().tab(KEY)
    upload(tab, as_source(seasonal_sales(n=96)))
    tab.choose(overrides=(Override("set", 1, "2008-01-01", "2008-01-01", "Strike"),))

    do(tab, "reread", {"frequency": "quarterly", "aggregate": "sum"})

    assert "Undo returns to it" in tab.screen.notice
    tab.move(-1)
    assert (len(tab.analysis.plan.overrides), tab.screen.notice) == (1, "")


def test_dates_of_an_event_are_marked_all_or_none_and_a_shift_cannot_lie_ahead(start):
    tab = start().tab(KEY)
    ahead = {"kind": "shift", "start": "1961-06", "label": ""}

    with pytest.raises(LagwiseError, match="cannot be read"):
        do(tab, "add_date", "Fair", {"dates": "1955-03; soon"})
    with pytest.raises(LagwiseError, match="override the forecast"):
        do(tab, "add_shock", ahead)
    assert tab.analysis.model.effects.shocks == ()

    do(tab, "add_date", "Fair", {"dates": "1955-03; 1956-03-01 - 1956-05-01"})

    ends = [(each.start, each.end) for each in tab.analysis.model.effects.shocks]
    assert ends == [("1955-03-01", None), ("1956-03-01", "1956-05-01")]


def test_an_action_that_is_sent_again_is_applied_once(start):
    visitor = start()
    tab = visitor.tab(KEY)
    tab.choose(holdout=5), tab.choose(holdout=6)
    undo = {"id": "1", "name": "move_in_history", "args": [-1], "region": "shell-notices"}

    for _ in range(2):
        respond(
            visitor, {"tab": KEY, "path": "/plot", "actions": [undo], "shown": {}, "polling": False}
        )

    assert tab.analysis.model.holdout == 5
