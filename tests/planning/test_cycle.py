"""Updates, the archive and its accuracy. Expected figures are plain arithmetic on the inputs."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, forecast_many, open_analysis, open_planner
from lagwise.cli import main
from lagwise.io import Source
from lagwise.panel.overrides import Override
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.table import opening, review
from lagwise.workspace.table.study import TableStudy
from tests.panel.tables import KEYS, stores
from tests.planning.studies import AYR, BATH, JANUARY, TOTAL, done, merged, opened, overriding, sent
from tests.simulate import seasonal_sales

LATER = stores(51)


def lagwise(capsys, *arguments, status=0):
    assert main([str(each) for each in arguments]) == status
    printed = capsys.readouterr()
    return printed.err if status else pd.read_csv(io.StringIO(printed.out))


@pytest.fixture
def failing(shared):
    return lambda name: Source.from_path(shared / "failing-inputs" / f"{name}.csv")


@pytest.mark.parametrize("keys", [KEYS, []], ids=["table", "one series"])
def test_three_cycles_in_the_shell_give_the_errors_of_the_printed_forecasts(keys, capsys, tmp_path):
    data = (LATER if keys else LATER[LATER.store == "Ayr"])[[*keys, "month", "sales"]]
    plan, file, months = tmp_path / "plan.json", tmp_path / "sales.csv", data.month.unique()
    data[data.month < months[48]].to_csv(file, index=False)
    by = [flag for key in keys for flag in ("--by", key)] + ["--totals"] * bool(keys)
    flags = ["--origins", 0, "--workers", 1]

    made = [lagwise(capsys, "forecast", file, "--horizon", 2, "--save", plan, *by, *flags)]
    for month in months[48:]:
        data[data.month == month].to_csv(file, index=False)
        made.append(lagwise(capsys, "update", plan, file, *flags))

    levels = [data.assign(**dict.fromkeys(keys[n:], "(all)")) for n in range(len(keys) + 1)]
    actual = pd.concat(levels).groupby([*keys, "month"]).sales.sum().reset_index()
    actual = actual.assign(time=actual.month.astype(str))
    points = pd.concat(
        each.assign(lag=np.resize([1, 2], len(each)), month=months[47 + at])
        .merge(actual[[*keys, "month", "sales"]].rename(columns={"sales": "last"}))
        .merge(actual.drop(columns="month"))
        for at, each in enumerate(made[:-1])
    )
    points = points.assign(miss=points.forecast - points.sales, naive=points["last"] - points.sales)
    sums = points.assign(n=1, error=points.miss.abs(), naive=points.naive.abs())
    sums = sums.groupby([*keys, "lag"])[["n", "error", "miss", "naive", "sales"]].sum()
    shown = lagwise(capsys, "accuracy", plan)
    assert shown.columns.tolist() == [
        *keys,
        "lag",
        "n",
        "wape",
        "bias",
        "wape_statistical",
        "wape_naive",
    ]
    shown = shown.set_index([*keys, "lag"]).loc[sums.index]
    assert shown.n.tolist() == sums.n.tolist()
    np.testing.assert_allclose(
        shown[["wape", "bias", "wape_statistical", "wape_naive"]],
        sums[["error", "miss", "error", "naive"]].div(sums.sales, axis=0),
    )
    pd.testing.assert_frame_equal(lagwise(capsys, "forecast", plan, *flags), made[-1])


def test_a_run_that_fails_or_is_repeated_leaves_the_saved_file_as_it_was(capsys, tmp_path):
    plan, file = tmp_path / "plan.json", tmp_path / "sales.csv"
    sales = seasonal_sales(n=52).rename("sales").rename_axis("month")
    sales[:48].to_csv(file)
    open_planner(file, 3).save(plan)
    before = plan.read_bytes()

    sales[50:].to_csv(file)
    assert "skips Jan 2004 to Feb 2004" in lagwise(capsys, "update", plan, file, status=2)
    sales[48:].to_csv(file)
    assert "horizon" in lagwise(capsys, "update", plan, file, "--horizon", 0, status=2)
    assert "no saved analysis" in lagwise(capsys, "update", file, file, status=2)
    assert "no saved analysis" in lagwise(capsys, "forecast", plan, "--save", file, status=2)
    assert plan.read_bytes() == before

    first = lagwise(capsys, "update", plan, file, "--name", "Budget", "--origins", 0)
    after = plan.read_bytes()
    pd.testing.assert_frame_equal(lagwise(capsys, "update", plan, file, "--origins", 0), first)
    assert (plan.read_bytes(), sorted(tmp_path.iterdir())) == (after, [plan, file])
    assert [each.name for each in open_planner(plan).analysis.records.archive] == ["Budget"]


def test_a_saved_table_opens_as_a_table_and_goes_through_the_cycle_in_python(table, tmp_path):
    table.to_csv(tmp_path / "old.csv", index=False)
    LATER.to_csv(tmp_path / "new.csv", index=False)
    first = open_planner(tmp_path / "old.csv", 3, by=KEYS)

    first.save(tmp_path / "plan.json")
    reopened = open_analysis(tmp_path / "plan.json")

    pd.testing.assert_frame_equal(reopened.forecast(), first.forecast(), check_exact=True)
    assert reopened.update(tmp_path / "new.csv").accuracy().lag.tolist() == [1, 2, 3] * 4


def test_a_revision_is_listed_and_rewrites_no_archived_forecast(table):
    once = merged(done(opened(table)), LATER[LATER.month <= JANUARY])
    revised = LATER[LATER.month <= JANUARY].copy()
    revised.loc[(revised.store == "Bath") & (revised.month == "2003-12-01"), "sales"] = 600

    twice = merged(TableStudy(once), revised[revised.store != "Oban"])

    assert twice.records.archive == once.records.archive
    assert [(x.series, x.time, x.new) for x in twice.data.update.revisions] == [
        (BATH, "2003-12-01", 600)
    ]
    assert (twice.data.update.missing, twice.title) == ((("North", "Oban"),), "stores")


def test_a_store_that_reports_late_is_scored_when_it_does(table):
    january = LATER[LATER.month == JANUARY]
    study = overriding(opened(table), Override("scale", 3, JANUARY, JANUARY, "Hope", BATH))

    first = TableStudy(merged(study, january[january.store != "Bath"]))
    second = TableStudy(merged(first, january[january.store == "Bath"], "bath.csv"))

    assert [x.outcome for each in (first, second) for x in review.value_added(each)] == [
        "No actual yet",
        "Hurt",
    ]
    assert len(second.analysis.records.archive) == 1


def test_a_product_that_changes_groups_is_counted_once_and_keeps_its_choices(failing):
    analysis = opened(failing("long"), where={"Product": "Dates"})
    dates = ("Fruit", "Dates")
    study = overriding(analysis, Override("scale", 2, "2026-01-01", "2026-03-01", "Eid", dates))

    for newer in (pd.read_csv(io.BytesIO(failing("long-moved").content)), None):
        latest = pd.read_csv(io.BytesIO(failing("long-moved").content)).query("Month > '2026'")
        after = TableStudy(merged(study, latest if newer is None else newer))

        moved = ("Deli", "Dates")
        assert (dates in after.collection.spans, after.analysis.data.update.moved) == (
            False,
            (moved,),
        )
        assert after.collection.series(moved)[:-1].equals(study.collection.series(dates))
        assert (after.analysis.plan.overrides[0].series, after.analysis.opened) == (moved, moved)
        assert len(review.scored_points(after)) == len(study.collection.spans)


def test_an_override_of_the_total_is_scored_without_a_product_that_came_later(failing):
    analysis = opened(failing("wide"), value="Apples").choosing(totals=True)
    january = pd.read_csv(io.BytesIO(failing("wide-onlyjan").content)).iloc[0, 1:].dropna()
    study = overriding(analysis, Override("scale", 1.2, "2026-01-01", "2026-01-01", "x", TOTAL[:1]))

    (score,) = review.value_added(TableStudy(merged(study, failing("wide-onlyjan"))))

    known = january.drop("Newbie")
    expected = sum(study.result.of((name,)).forecast.iloc[0] for name in known.index) - known.sum()
    assert (score.outcome, score.overridden) == ("Hurt", pytest.approx(expected))


def test_the_overrides_of_a_product_that_the_next_file_lacks_stay(failing):
    cheese = Override("set", 500, "2026-01-01", "2026-03-01", "Fair", ("Cheese",))
    study = overriding(opened(failing("wide"), value="Apples"), cheese)

    after = done(merged(study, failing("wide-next")))

    assert after.result.of(("Cheese",)).forecast.iloc[0] == 500
    assert ("Cheese",) in after.analysis.data.update.missing
    assert [x.status for x in review.override_decisions(after)] == ["In force", "No actual yet"]


def tampered(analysis):
    """As if another release had made its forecast, twice as high."""
    (run,) = analysis.records.stored.runs

    def doubled(series):
        steps = (
            series.steps.values * np.where(np.arange(len(series.steps.values)) == 1, 1, 2)[:, None]
        )
        return replace(series, steps=series.steps.of(steps))

    runs = (replace(run, series=tuple(map(doubled, run.series)), release="2.9"),)
    return analysis.choosing(stored=replace(analysis.records.stored, runs=runs))


def test_a_saved_forecast_is_shown_until_it_is_dropped_or_a_choice_behind_it_changes(table):
    study = done(opened(table))
    one = TableStudy(opening.alone(study.analysis))

    for each, made in (
        (study, lambda x: done(x).result.of(AYR)),
        (one, lambda x: SeriesForecast(x).forecast()),
    ):
        saved, fresh = sent(TableStudy(tampered(sent(each)))), made(each.analysis).forecast

        assert made(saved).forecast.tolist() == (2 * fresh).tolist()
        assert (
            made(saved.choosing(name="Renamed", lags=9)).forecast.tolist() == (2 * fresh).tolist()
        )
        assert made(saved.choosing(stored=None)).forecast.tolist() == pytest.approx(fresh.tolist())
        assert made(saved.choosing(horizon=2)).forecast.tolist() == pytest.approx(
            fresh[:2].tolist(), 0.05
        )
        (cycle,) = merged(TableStudy(saved), LATER).records.archive
        assert cycle.final.values[0].tolist() == (2 * fresh).tolist()
    assert "lagwise 2.9" in SeriesForecast(saved).saved.sentence


def test_a_file_of_another_calendar_is_refused_for_a_table_too(table):
    with pytest.raises(LagwiseError, match="skips Jan 2004"):
        merged(TableStudy(opened(table)), LATER[LATER.month > JANUARY])


def test_orders_and_plans_from_the_shell(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = stores().assign(price=np.random.default_rng(0).integers(5, 9, 192))
    table.to_csv("sales.csv", index=False)
    pd.DataFrame({"month": [JANUARY, "2004-02-01"], "price": 6}).to_csv("Six.csv", index=False)
    pd.DataFrame({"store": ["Ayr", "Bath"], "on_hand": [10, 1e6]}).to_csv("stock.csv", index=False)
    flags = ["--by", "store", "--value", "sales", "--origins", 0, "--workers", 1]

    made = lagwise(capsys, "forecast", "sales.csv", *flags, "--future", "Six.csv", "--save", "plan")

    sums = made.groupby("store", sort=False)["mean"].sum()
    orders = lagwise(capsys, "orders", "plan", "--stock", "stock.csv", "--lead-time", 1)
    assert orders.demand.tolist() == pytest.approx(sums[["Ayr", "Bath"]].tolist())
    assert orders.order.tolist() == pytest.approx([orders.order_up_to[0] - 10, 0])
    assert lagwise(capsys, "plans", "plan").revenue.tolist() == pytest.approx((6 * sums).tolist())
    assert lagwise(capsys, "accuracy", "plan").empty
    longer = lagwise(capsys, "orders", "plan", "--stock", "stock.csv", "--lead-time", 2)
    assert (longer.demand > orders.demand).all()
    assert "stock" in lagwise(capsys, "orders", "plan", status=2)
    assert "50 to 99.9" in lagwise(capsys, "orders", "plan", "--service", 0.95, status=2)


def test_a_new_product_from_the_shell_is_saved_and_later_gets_its_own_sales(capsys, tmp_path):
    plan, file, months = tmp_path / "plan.json", tmp_path / "sales.csv", LATER.month.unique()
    data, flags = LATER[[*KEYS, "month", "sales"]], ["--origins", 0, "--workers", 1]
    data[data.month < months[48]].to_csv(file, index=False)
    new = ["--like", "Troon=Ayr", "--scale", 0.5, "--by", "region", "--by", "store", "--crossed"]

    first = lagwise(capsys, "forecast", file, "--horizon", 2, "--save", plan, *new, *flags)
    month = data[data.month == months[48]]
    pd.concat([month, month[month.store == "Ayr"].assign(store="Troon")]).to_csv(file, index=False)
    second = lagwise(capsys, "update", plan, file, *flags)

    shares = [
        x.forecast[x.store == "Troon"].sum() / x.forecast[x.store == "Ayr"].sum()
        for x in (first, second)
    ]
    assert shares[0] == pytest.approx(0.5, rel=0.1)
    assert 0.65 < shares[1] < 1  # between the guess and what it then sold
    assert "Troon" in lagwise(capsys, "accuracy", plan).store.tolist()


@pytest.mark.parametrize("months", [1, 2])
def test_a_table_that_runs_across_is_updated_with_a_column_or_two(months):
    table = stores(48 + months)
    across = table.pivot(index="store", columns="month", values="sales")
    across.columns = across.columns.strftime("%b %Y")
    planner = open_planner(across.iloc[:, :48].reset_index(), 3, by="store", origins=0)

    later = planner.update(across.iloc[:, 48:].reset_index())

    assert later.study.collection.series(("Bath",)).tolist() == across.loc["Bath"].tolist()


def test_open_planner_finds_the_series_and_refuses_a_median_of_totals_as_forecast_many_does(table):
    for frame in (table, table.pivot(index="month", columns="store", values="sales")):
        assert (
            len(open_planner(frame, 2, origins=0).forecast()) == len(forecast_many(frame, 2)) == 8
        )
    with pytest.raises(LagwiseError, match="Medians do not add up"):
        open_planner(table, 2, by=["region", "store"], totals=True, point="median")
