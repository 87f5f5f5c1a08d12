"""Every view of a forecast gives the same figures: page, downloads, command line and API."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast, forecast_many, open_analysis
from lagwise.cli import main
from lagwise.core.wording import compact
from lagwise.io import Source
from lagwise.panel.overrides import Override
from lagwise.reporting.charts import forecasts
from lagwise.reporting.charts.table import row_chart
from lagwise.reporting.report import report
from lagwise.reporting.table_report import table_report
from lagwise.reporting.table_workbook import table_workbook
from lagwise.reporting.tables import TABLES
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.overview import overview
from lagwise.workspace.planning.worksheet import Worksheet
from lagwise.workspace.results import summaries
from lagwise.workspace.results.views import viewed
from lagwise.workspace.storage.saving import to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.study import Study
from tests.planning.studies import done, opened
from tests.simulate import arma, monthly, seasonal_sales

KINDS = {
    "smooth": lambda seed: seasonal_sales(seed, 48),
    "skewed": lambda seed: monthly(np.exp(4 + 0.6 * arma(seed, 48, [0.5])).round()),
    "sporadic": lambda seed: monthly(np.random.default_rng(seed).poisson(0.3, 48) * 5),
}
SET = Override("set", 100, "2004-01-01", "2004-06-01", "Contract")


def printed(capsys, *arguments):
    assert main(["forecast", *map(str, arguments), "--horizon", "6", "--origins", "0"]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def sheets(content):
    return pd.read_excel(io.BytesIO(content), None, engine="openpyxl")


def line(chart, *names):
    return next(
        each["y"] for name in names for each in chart.figure["data"] if each["name"] == name
    )


@pytest.mark.parametrize("overrides", [(), (SET,)], ids=["plain", "overridden"])
@pytest.mark.parametrize("kind", KINDS)
def test_of_one_series(kind, overrides, tmp_path, capsys):
    series, path = KINDS[kind](1).rename("sales").rename_axis("time"), tmp_path / "sales.csv"
    series.to_csv(path)
    analysis = Analysis(Source.from_path(path), horizon=6, overrides=overrides).automatic()
    study, table = Study(analysis), done(analysis)
    (saved := tmp_path / "saved.json").write_bytes(to_json(minimised(table)))
    api = auto_forecast(series, 6)
    median, mean = (
        np.full((2, 6), 100) if overrides else (api.forecast, np.array(api.attrs["mean"]))
    )

    book, made = sheets(workbook(study)), table.result.table()
    views = [TABLES["forecast"](study), book["Forecast"], made, open_analysis(saved).forecast()]
    for each in [*views, printed(capsys, saved if overrides else path)]:
        np.testing.assert_allclose(each["forecast"], median)
        np.testing.assert_allclose(
            each.get("mean", each["forecast"]), mean, rtol=1e-9 if "mean" in each else 0.03
        )
    charted = line(forecasts.future(study, viewed(study)), "Mean", "Forecast")
    assert charted.sum() == pytest.approx(mean.sum(), rel=0.02)
    np.testing.assert_allclose(Worksheet(table, overview(table)).cells([()])[0, 2:], charted)
    np.testing.assert_allclose(book["Components"].iloc[:, 2:].sum(axis=1), charted)
    assert book["Totals"].total[0] == pytest.approx(mean.sum())
    headlines = [summaries.headline(study)[0].value, overview(table).headline()[0].value]
    assert headlines == [compact(mean.sum())] * 2
    assert f"<strong>{compact(mean.sum())}</strong>" in report(study)


@pytest.mark.parametrize("totals", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_of_a_table(kind, totals, tmp_path, capsys):
    parts = pd.concat({name: KINDS[kind](ord(name)) for name in "ABC"}, names=["part", "month"])
    (rows := parts.rename("sales").reset_index()).to_csv(path := tmp_path / "t.csv", index=False)
    analysis = focus.with_table(opened(Source.from_path(path), where={"part": "A"}), totals=totals)
    study = done(replace(analysis, horizon=6))
    (saved := tmp_path / "saved.json").write_bytes(to_json(minimised(study)))
    api = forecast_many(rows, 6, totals=totals)
    flags = ["--by", "part", "--workers", 1, *["--totals"] * totals]

    book, numbers = sheets(table_workbook(study)), api.columns[2:]
    views = [study.result.table(), book["Forecast"], open_analysis(saved).forecast()]
    for each in [*views, printed(capsys, path, *flags)]:
        np.testing.assert_allclose(each[numbers], api[numbers], rtol=1e-9)
    sums, keys = api.groupby("part", sort=False)["mean"].sum(), study.batch.nodes
    points = api["mean" if study.figure == "mean" else "forecast"].to_numpy().reshape(-1, 6)
    np.testing.assert_allclose([row.total for row in overview(study).rows(keys)], sums)
    np.testing.assert_allclose(book["Accuracy"].total, sums)
    np.testing.assert_allclose(book["Wide"].iloc[:, 1:], points)
    np.testing.assert_allclose(Worksheet(study, overview(study)).cells(keys)[:, 2:], points)
    np.testing.assert_allclose(
        line(row_chart(study, keys[0]), f"Forecast ({study.figure})"), points[0]
    )
    assert points.sum() == pytest.approx(sums.sum(), rel=0.02)
    assert f"{compact(sums.max())} expected in all" in table_report(study)


def test_the_workbook_and_the_page_agree_on_an_override_that_is_not_in_force():
    parts = pd.concat({name: seasonal_sales(n=48) for name in "AB"}, names=["part", "month"])
    analysis = opened(parts.rename("sales").reset_index(), where={"part": "A"})
    later = Override("set", 1, "2004-06-01", "2004-06-01", "Later", ("A",))

    book = sheets(table_workbook(done(replace(analysis, overrides=(later,)))))

    assert book["Overrides"].outcome.tolist() == ["Not in force"]


def test_sporadic_parts_side_by_side_are_exported_by_figures_that_add_up(shared):
    parts = pd.read_csv(shared / "field" / "car-parts.csv").iloc[:, :9]

    study = done(opened(parts, value=parts.columns[1]))

    made = study.result.table().query("series != '(all)'")
    assert overview(study).headline()[0].value == compact(made.forecast.sum())
    assert (made.groupby("series").forecast.sum() > 0).sum() > 4
