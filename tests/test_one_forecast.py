"""Every view of a forecast gives the same figures: page, downloads, command line and Python."""

import io
from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast, cross_validate, forecast_many, open_analysis, open_planner, score
from lagwise.cli import main
from lagwise.core.wording import compact
from lagwise.io import Source
from lagwise.panel.overrides import Override
from lagwise.reporting.charts import forecasts
from lagwise.reporting.charts.table import row_chart
from lagwise.reporting.report import report
from lagwise.reporting.tables import forecast_table
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series import key_figures
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table.numerals import amount
from lagwise.workspace.table.overview import headline, overview
from lagwise.workspace.table.worksheet import Worksheet
from tests.planning.studies import done, opened
from tests.simulate import arma, monthly, seasonal_sales

KINDS = {
    "smooth": lambda seed: seasonal_sales(seed, 48),
    "skewed": lambda seed: monthly(np.exp(4 + 0.6 * arma(seed, 48, [0.5])).round()),
    "sporadic": lambda seed: monthly(np.random.default_rng(seed).poisson(0.3, 48) * 5),
}
NUMBERS = ["forecast", "lower_80", "upper_80", "lower_95", "upper_95", "mean"]
SET = Override("set", 100, "2004-01-01", "2004-06-01", "Contract")


def printed(capsys, *arguments):
    assert main(["forecast", *map(str, arguments), "--origins", "0", "--workers", "1"]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def sheets(analysis):
    return pd.read_excel(io.BytesIO(workbook(analysis)), None, engine="openpyxl")


def line(chart, name):
    return next(each["y"] for each in chart.figure["data"] if each["name"] == name)


@pytest.mark.parametrize(
    ("kind", "overrides", "point", "expected"),
    [
        ("smooth", (), None, "median"),
        ("smooth", (SET,), "mean", "mean"),
        ("skewed", (), None, "median"),
        ("skewed", (), "mean", "mean"),
        ("sporadic", (), None, "mean"),
        ("sporadic", (SET,), "median", "median"),
    ],
)
def test_of_one_series(kind, overrides, point, expected, tmp_path, capsys):
    series, path = KINDS[kind](1).rename("sales").rename_axis("time"), tmp_path / "sales.csv"
    series.to_csv(path)
    choices = {"horizon": 6, "overrides": overrides, "point": point}
    analysis = Analysis.of(Source.from_path(path), **choices).automatic()
    forecast, table = SeriesForecast(analysis), done(analysis)
    (saved := tmp_path / "saved.json").write_bytes(to_json(minimised(table)))
    api = auto_forecast(series, 6)
    figures = {"median": api.forecast.to_numpy(), "mean": np.array(api.attrs["mean"])}
    figures = dict.fromkeys(figures, np.full(6, 100)) if overrides else figures
    flags = ["--horizon", 6, *(["--point", point] if point else [])]

    book, points, total = sheets(analysis), figures[expected], figures["mean"].sum()
    views = [forecast_table(forecast), book["Forecast"], table.forecast()]
    shell = printed(capsys, saved) if overrides else printed(capsys, path, *flags)
    for each in [*views, open_analysis(saved).forecast(), shell]:
        np.testing.assert_allclose(each[["forecast", *figures]].T, [points, *figures.values()])
    np.testing.assert_allclose(line(forecasts.future(forecast), "Forecast"), points)
    np.testing.assert_allclose(Worksheet(table).cells([()])[0, 2:], points)
    np.testing.assert_allclose(book["Components"].iloc[:, 2:].sum(axis=1), points)
    assert book["Totals"].total[0] == pytest.approx(total)
    assert {key_figures.headline(forecast)[0].value, headline(table)[0].value} == {compact(total)}
    assert f"<strong>{compact(total)}</strong>" in report(analysis)
    assert overview(table).row(())["wape"] == pytest.approx(
        book["Backtest"].query("charted").wape.item()
    )


def random_table(rng, count, planned=0):
    """Parts of all kinds, which sell more at a lower price, with `planned` prices ahead."""
    months, parts = pd.date_range("2000-01", periods=48 + planned, freq="MS"), []
    for number in range(count):
        price = rng.choice([4.0, 5.0], len(months))
        sales = KINDS[rng.choice(list(KINDS))](rng.integers(1000)).reindex(months) * 5 / price
        labels = {"shop": "NS"[number % 2] + "-shop", "part": f"P{number}", "month": months}
        parts.append(pd.DataFrame(labels | {"price": price, "sales": sales.round().to_numpy()}))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("seed", range(6))
def test_of_a_random_table(seed, tmp_path, capsys):
    rng = np.random.default_rng(seed)
    totals, has_drivers = [False, True, "crossed"][seed % 3], seed in (0, 1, 5)
    rows = random_table(rng, 66 if seed == 3 else 4, planned=3 * has_drivers)
    rows.to_csv(path := tmp_path / "parts.csv", index=False)
    point = "median" if seed == 0 else "mean"
    arguments = {"by": ["shop", "part"], "value": "sales", "totals": totals, "point": point}
    analysis = opened(Source.from_path(path), value="sales", where={"part": "P0"})
    analysis = analysis.choosing(totals=totals, point=point)
    if seed == 3:  # more than 64 series, whose backtest would take long
        analysis = analysis.with_usual(origins=0)
    api = forecast_many(rows, 3, regressors=["price"] * has_drivers, **arguments)
    np.testing.assert_allclose(done(analysis).forecast()[NUMBERS], api[NUMBERS], rtol=1e-9)
    planner = open_planner(rows, 3, origins=0, **arguments)
    np.testing.assert_allclose(planner.forecast()[NUMBERS], api[NUMBERS], rtol=1e-9)
    if seed in (1, 2):
        analysis = analysis.choosing(forecaster="Theta")
    if seed in (0, 2, 4):
        key = ("(all)", "(all)") if totals else ("S-shop", "P1")
        analysis = analysis.choosing(overrides=(replace(SET, series=key),))

    study = done(analysis)
    (saved := tmp_path / "saved.json").write_bytes(to_json(minimised(study)))
    made, book, page, keys = study.forecast(), sheets(analysis), report(analysis), study.batch.nodes
    for each in [book["Forecast"], open_analysis(saved).forecast(), printed(capsys, saved)]:
        np.testing.assert_allclose(each[NUMBERS], made[NUMBERS], rtol=1e-9)
        assert each["model"].tolist() == made["model"].tolist()
    points, sums = (
        made[point].to_numpy().reshape(-1, 3),
        made["mean"].to_numpy().reshape(-1, 3).sum(1),
    )
    np.testing.assert_allclose(made["forecast"], points.ravel())
    np.testing.assert_allclose(overview(study).rows(keys)["total"], sums)
    np.testing.assert_allclose(book["Accuracy"].total, sums)
    np.testing.assert_allclose(book["Wide"].iloc[:, 2:], points)
    np.testing.assert_allclose(Worksheet(study).cells(keys)[:, 2:], points)
    np.testing.assert_allclose(line(row_chart(study, keys[0]), f"Forecast ({point})"), points[0])
    grand = made.query("part != '(all)' and shop != '(all)'")["mean"].sum()
    assert headline(study)[0].value == compact(grand)
    for key, total in zip(keys, sums, strict=True):
        assert f"<td>{escape(study.collection.name(key))}</td><td>{amount(total)}</td>" in page
    (own,) = made.query("part == 'P0' and shop != '(all)'")["model"].unique()
    assert (own == "Your choice: Theta") == ("<td>Your choice: Theta" in page) == (seed in (1, 2))


@pytest.mark.parametrize("totals", [False, "crossed"])
def test_the_page_and_cross_validate_have_one_backtest(totals):
    rows = random_table(np.random.default_rng(7), 4)
    study = done(opened(rows, value="sales", where={"part": "P0"}).choosing(totals=totals))

    past = cross_validate(rows, 3, by=["shop", "part"], value="sales", totals=totals, point="mean")

    found = score(past.query("part != '(all)' and shop != '(all)'"))
    top = overview(study).row(study.top)
    assert [top["wape"], top["bias"], top["baseline_wape"]] == pytest.approx(
        [*found.loc["Recommended", ["wape", "bias"]], found.loc["Seasonal naive", "wape"]]
    )
    assert pd.read_parquet(io.BytesIO(past.to_parquet())).pipe(score).equals(score(past))


@pytest.mark.parametrize("seed", range(2))
def test_no_value_after_an_origin_moves_a_forecast_from_it(seed):
    rng, origin = np.random.default_rng(seed), pd.Timestamp("2003-06-01")
    rows = random_table(rng, 4).drop(index=range(48 * 3, 48 * 3 + 39))  # P3 starts in April 2003
    options = {"by": ["shop", "part"], "value": "sales", "regressors": "price", "origins": [origin]}
    options |= {"totals": bool(seed), "like": {("S-shop", "P3"): ("S-shop", "P1")}}
    later = rows.sales.where(rows.month <= origin, rng.integers(1, 5000, len(rows)))

    before, after = (cross_validate(x, 3, **options) for x in (rows, rows.assign(sales=later)))

    assert "P3" in set(before.part)
    pd.testing.assert_frame_equal(before.drop(columns="actual"), after.drop(columns="actual"))


def test_the_workbook_and_the_page_agree_on_an_override_that_is_not_in_force():
    parts = pd.concat({name: seasonal_sales(n=48) for name in "AB"}, names=["part", "month"])
    analysis = opened(parts.rename("sales").reset_index(), where={"part": "A"})
    later = Override("set", 1, "2004-06-01", "2004-06-01", "Later", ("A",))

    book = sheets(done(analysis.choosing(overrides=(later,))).analysis)

    assert book["Overrides"].outcome.tolist() == ["Not in force"]


def test_the_page_has_the_total_of_its_csv_for_columns_side_by_side(shared):
    source = Source.from_path(shared / "failing-inputs/planning/wide-with-lumpy.csv")

    study = done(opened(source, value="A-1001"))

    made = study.forecast().query("series != '(all)'")
    assert headline(study)[0].value == compact(made.forecast.sum())
    assert made.query("series == 'L-5000'").forecast.min() > 0


def test_the_average_of_a_forecast_is_never_above_its_peak():
    prices = monthly(np.exp(4 + 0.6 * arma(3, 48, [0.5]))).rename("price").rename_axis("time")
    forecast = SeriesForecast(Analysis.of(Source("p.csv", prices.to_csv().encode())).automatic())

    average, peak = (float(each.value) for each in key_figures.headline(forecast)[:2])

    assert average == pytest.approx(forecast.forecast().forecast.mean(), rel=1e-3)
    assert average <= peak
