"""Updates and saving: cutting a history anywhere equals the whole, and saving is the identity."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, forecast_many, open_analysis, open_planner
from lagwise.cli import main, output
from lagwise.io import AmbiguousError, ReadChoices, Source
from lagwise.regressors import Driver, Effects
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.saving import from_json, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table import opening
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.updates.updating import updated
from tests.panel.tables import as_file
from tests.simulate import arma, as_source, seasonal_sales

ROOT = Path(__file__).parents[2]
MONTHLY = {"value": "Amount", "aggregate": "sum", "frequency": "monthly"}


def ledger(seed, has_clock):
    rng = np.random.default_rng(seed)
    days = np.sort(rng.choice(pd.bdate_range("2022-01-03", "2023-03-31"), 1500))
    times = days + pd.to_timedelta(rng.integers(480, 1080, 1500) * has_clock, "min")
    regions, amounts = rng.choice(["North", "South"], 1500), rng.integers(1, 90, 1500)
    orders = [f"SO-{number}" for number in range(1500)]
    return pd.DataFrame({"Order": orders, "Date": times, "Region": regions, "Amount": amounts})


def begun(source, by=(), **reading):
    analysis = Analysis.of(source, ReadChoices(**reading), horizon=1, forecaster="Naive", origins=0)
    return opening.as_whole_table(analysis, by) if by else analysis


def reopened(analysis):
    return from_json(to_json(minimised(TableStudy(analysis))))


def values(analysis):
    table = collection_of(analysis.data)
    return {key: table.series(key).to_dict() for key in table.spans}


@pytest.mark.parametrize("seed", range(16))
def test_a_ledger_cut_anywhere_into_a_file_and_updates_equals_the_whole(seed):
    rng, rows = np.random.default_rng(seed), ledger(seed, has_clock=seed % 2)
    by, overlap = [(), ("Region",)][seed % 3 == 0], [0, 0, 30, 200][seed % 4]
    first, second = np.sort(rng.choice(np.arange(1150, 1450), 2, replace=False))
    analysis = begun(as_file(rows[:first]), by, **MONTHLY)

    def since(cut):
        return rows.Date.searchsorted(rows.Date[cut - overlap].normalize()) if overlap else cut

    for part in (rows[since(first) : second], rows[since(second) :]):
        analysis = updated(reopened(analysis), as_file(part, "next.csv"), analysis.data.reading)

    assert values(analysis) == values(begun(as_file(rows), by, **MONTHLY))


def test_exports_of_orders_that_meet_in_mid_march(shared):
    first, second = (
        shared / f"failing-inputs/orders-{x}.csv" for x in ("to-march", "from-mid-march")
    )
    lines = first.read_bytes().splitlines(keepends=True)
    repeated = set(second.read_bytes().splitlines(keepends=True)[1:])
    early = b"".join(line for line in lines if line not in repeated)
    whole = early + second.read_bytes().partition(b"\n")[2]
    analysis = reopened(begun(Source("early.csv", early), **MONTHLY))

    merged = updated(analysis, Source.from_path(second), analysis.data.reading)

    expected = values(begun(Source("whole.csv", whole), **MONTHLY))[()]
    assert values(merged)[()] == pytest.approx(expected)


def test_weeks_that_are_missing_between_two_exports_are_a_question():
    rows = ledger(0, has_clock=False)
    analysis = begun(as_file(rows[rows.Date < "2023-01-06"]), **MONTHLY)

    with pytest.raises(AmbiguousError, match="skips Jan 2023"):
        updated(analysis, as_file(rows[rows.Date > "2023-01-24"]), analysis.data.reading)


def test_a_product_that_another_shop_starts_selling_has_not_moved(shared):
    folder = shared / "failing-inputs/planning"
    planner = open_planner(folder / "shops.csv", 1, by=["Shop", "Product"], origins=0)

    after = planner.update(folder / "shops-one-reports.csv")

    made = after.forecast().set_index(["Shop", "Product"]).forecast
    assert after.analysis.data.update.moved == ()
    assert made["Station", "Rye"] < 100 < 1500 < made["Harbour", "Rye"]


def test_stock_outs_are_not_scored_as_forecast_error(shared):
    folder = shared / "failing-inputs/planning"
    planner = open_planner(
        folder / "weekly.csv", 4, by="Item", value="Units", totals=True, origins=0
    )

    scores = planner.update(folder / "weekly-next.csv").accuracy(pooled=True)

    assert planner.analysis.data.available == "In stock"
    assert scores.wape[0] < 0.04
    assert "P05" not in set(scores.Item)


@pytest.mark.parametrize("seed", range(4))
def test_saving_and_opening_is_the_identity(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"sales": seasonal_sales(seed, 84), "price": arma(seed, 84)})
    table.loc[table.index[60:], "sales"] = np.nan
    dates = {"start": str(rng.choice(["2000", "2001"])), "end": str(rng.choice(["2003", "2004"]))}
    analysis = begun(as_source(table), value="sales").choosing(effects=Effects((Driver("price"),)))
    analysis = analysis.choosing(**dates, horizon=int(rng.integers(1, 6)))

    opened = reopened(analysis)

    assert (opened.usual, opened.outlook, opened.plan) == (
        analysis.usual,
        analysis.outlook,
        analysis.plan,
    )
    pd.testing.assert_frame_equal(*(collection_of(x.data).panel.table for x in (opened, analysis)))
    assert reopened(opened).data.source == opened.data.source
    later = updated(
        opened,
        as_source(seasonal_sales(seed, 61).to_frame("sales").assign(price=1)),
        opened.data.reading,
    )
    assert later.data.update.added == 1


@pytest.fixture
def plan(tmp_path):
    sales = seasonal_sales(n=50).rename("sales").rename_axis("month")
    for count in (48, 49, 50):
        sales[:count].to_csv(tmp_path / f"{count}.csv")
    open_planner(tmp_path / "48.csv", 2000, origins=0).save(tmp_path / "plan.json")
    return tmp_path / "plan.json"


def lagwise(*arguments, **options):
    command = [sys.executable, "-m", "lagwise", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)


def test_an_update_whose_output_is_cut_short_is_saved_and_does_not_exit_with_0(plan):
    command = lagwise(
        "update", plan, plan.with_name("49.csv"), "--origins", 0, stdout=subprocess.PIPE
    )
    command.stdout.readline()
    command.stdout.close()

    assert command.wait() == 141
    assert len(open_analysis(plan).data.series) == 49


def test_two_commands_on_one_plan_take_turns(plan):
    with output.locked(plan):
        second = lagwise(
            "update", plan, plan.with_name("50.csv"), "--origins", 0, stdout=subprocess.DEVNULL
        )
        assert "Waiting" in second.stderr.readline()
        open_planner(plan).update(plan.with_name("49.csv")).save(plan)

    assert second.wait() == 0
    assert len(open_analysis(plan).analysis.records.archive) == 2
    assert sorted(each.suffix for each in plan.parent.iterdir()) == [".csv"] * 3 + [".json"]


def test_saving_follows_a_link_spares_other_files_and_clears_old_drafts(plan):
    planner, link, data = open_planner(plan), plan.with_name("link.json"), plan.with_name("48.csv")
    link.symlink_to(plan)
    orphan = plan.with_name(f".{plan.name}.draft-{2**22 + 1}")
    orphan.touch()

    planner.update(plan.with_name("49.csv")).save(link)

    assert (link.is_symlink(), orphan.exists()) == (True, False)
    assert len(open_analysis(plan).data.series) == 49
    with pytest.raises(LagwiseError, match="no saved analysis"):
        planner.save(data)
    plan.chmod(0o444)
    with pytest.raises(LagwiseError, match="read-only"):
        planner.save(plan)


def test_a_folder_that_cannot_be_entered_is_one_line(plan, monkeypatch, capsys):
    def stat(path, *arguments, real=os.stat, **options):
        if "closed" in Path(path).parent.parts:
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "stat", stat)
    monkeypatch.setattr(Path, "exists", lambda path: bool(stat(path)))
    target = plan.parent / "closed" / "inner" / "out.csv"

    assert main(["forecast", str(plan), "--output", str(target)]) == 2
    assert capsys.readouterr().err.count("\n") == 1
    with pytest.raises(LagwiseError, match="Permission denied"):
        write_whole(target, b"")


def test_unknown_keywords_are_named(plan):
    with pytest.raises(LagwiseError, match="no choice called horzion"):
        open_analysis(plan, horzion=3)
    with pytest.raises(LagwiseError, match="no setting called leadtime"):
        open_planner(plan).orders(pd.DataFrame({"on_hand": [1]}), leadtime=3)
    with pytest.raises(LagwiseError, match="whole periods"):
        open_planner(plan).orders(pd.DataFrame({"on_hand": [1]}), lead_time=1.5)


def test_a_planner_takes_dataframes_and_its_result_survives_parquet():
    rows = pd.concat({at: seasonal_sales(at, 49) for at in (1, 2)}, names=["store", "month"])
    rows = rows.rename("sales").reset_index()
    is_new = rows.month == rows.month.max()
    planner = open_planner(rows[~is_new], 2, by="store", origins=0)
    override = pd.DataFrame({"store": [2], "time": [rows.month.max()], "override": [5]})

    after = planner.with_overrides(override).update(rows[is_new])

    assert after.forecast().store.tolist() == [1, 1, 2, 2]
    assert after.analysis.records.archive[0].final.values[1, 0] == 5
    summed = forecast_many(rows, 2, by="store", totals=True)
    assert pd.read_parquet(io.BytesIO(summed.to_parquet())).store[::2].tolist() == [
        "(all)",
        "1",
        "2",
    ]
