"""The whole cycle, with every region of the page drawn, on each kind of calendar and table."""

import base64
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pytest

from app import create_app
from components.frame.actions import ACTIONS
from components.frame.regions import View
from components.frame.steps import ALL_SERIES, PAGE_REGIONS
from components.server.visitors import Visitor
from lagwise.cli.serving import Config
from lagwise.io import ReadChoices
from lagwise.workspace.choices import Analysis
from lagwise.workspace.storage.store import AnalysisStore
from lagwise.workspace.table import review, worksheet
from lagwise.workspace.table.study import TableStudy
from tests.panel.tables import as_file
from tests.planning.studies import done, sent

N = 30
CALENDARS = {
    "hours over a clock change": pd.date_range(
        "2024-03-30 21:00", periods=N, freq="h", tz="Europe/Berlin"
    ),
    "days": pd.date_range("2024-01-31", periods=N),
    "business days": pd.bdate_range("2024-01-01", periods=N),
    "weeks": pd.date_range("2024-06-07", periods=N, freq="W-FRI"),
    "month ends": pd.date_range("2021-01", periods=N, freq="ME"),
    "quarters": pd.date_range("2010", periods=N, freq="QS"),
    "years": pd.date_range("1990", periods=N, freq="YS"),
    "numbers": pd.RangeIndex(1, N + 1),
}


@pytest.fixture(scope="module", autouse=True)
def _pages(tmp_path_factory):
    create_app(Config(folder=tmp_path_factory.mktemp("app")))


def draw(tab):
    done(tab.analysis)
    for part in ("grid", "exceptions", "cycles", "plans", "orders", "report"):
        ACTIONS["look"](tab, "part", part)
        view = View(tab.analysis, tab.screen, tab, ALL_SERIES.path)
        for region in PAGE_REGIONS[ALL_SERIES.path]:
            if region.under in ("", part) and isinstance(built := region.build(view), Iterator):
                list(built)


def upload(tab, action, table, *arguments):
    ACTIONS[action](tab, *arguments, "file.csv", base64.b64encode(as_file(table).content).decode())


@pytest.mark.parametrize("shape", ["table", "ragged", "one"])
@pytest.mark.parametrize("calendar", CALENDARS)
def test_a_cycle_is_planned_archived_and_scored(calendar, shape, tmp_path):
    times, random = CALENDARS[calendar], np.random.default_rng(0)
    if shape == "one" and calendar == "numbers":
        times = times[:0]
    lengths = {"table": (N, N), "ragged": (N, N - 14, N - 17), "one": (N,)}[shape]
    parts = [
        pd.DataFrame(
            {"unique_id": name, "y": random.poisson(50, n), "price": random.integers(3, 6, n)}
        ).assign(**{"ds": times[:n]} if len(times) else {})
        for name, n in zip("ABC", lengths, strict=False)
    ]
    parts = [each.drop(columns="unique_id") if shape == "one" else each for each in parts]
    key, where = ([], {}) if shape == "one" else (["A"], {"unique_id": "A"})
    tab = Visitor(AnalysisStore(tmp_path)).tab("a" * 32)
    old = as_file(pd.concat(each[:-2] for each in parts))
    tab.open(Analysis.of(old, ReadChoices(value="y", where=where), horizon=8).automatic())
    ACTIONS["forecast_all"](tab)
    study = done(tab.analysis)

    first = len(study.collection.calendar[-worksheet.PAST_PERIODS :]) * study.batch.is_aligned
    ACTIONS["type_cells"](tab, key, "", first, "70\t80")
    upload(
        tab, "upload_beside", pd.DataFrame({**dict.fromkeys(where, key), "on_hand": [5]}), "stock"
    )
    for unit in (*worksheet.units_of(study), ""):
        ACTIONS["look"](tab, "unit", unit)
        draw(tab)
    tab.open(sent(TableStudy(tab.analysis)))
    upload(tab, "upload", pd.concat(each[-6 * bool(len(times)) :] for each in parts), True)
    draw(tab)

    study = TableStudy(sent(TableStudy(tab.analysis)))
    (score,) = review.value_added(study)
    assert score.overridden == pytest.approx(np.abs(parts[0].y[-2:] - [70, 80]).mean())
    assert sorted(review.scored_points(study).lag) == sorted([1, 2] * len(parts))
    assert (tab.analysis.plan.overrides, tab.analysis.plan.stock) == ((), None)
    done(tab.analysis)
    for kind in ("forecasts.xlsx", "report.html", "accuracy.csv"):
        assert ACTIONS["download_all"](tab, kind).content
