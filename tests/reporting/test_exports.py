import io
import os
import subprocess
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import lagwise
from lagwise.core.transform import Transform
from lagwise.forecasters import policy
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.naive import Naive
from lagwise.io import ReadChoices
from lagwise.regressors import Driver, Effects, Season, Shock
from lagwise.regressors.spec import FutureValue
from lagwise.reporting.charts.forecasts import future
from lagwise.reporting.csv_text import to_csv
from lagwise.reporting.report import report
from lagwise.reporting.script import script_bundle
from lagwise.reporting.settings import settings
from lagwise.reporting.workbook import workbook
from lagwise.sarima.spec import Orders
from lagwise.sarima.transfer import Transfer
from lagwise.workspace.choices import Analysis, Question
from lagwise.workspace.series.forecast import SeriesForecast
from tests.simulate import arma, as_source, monthly, seasonal_sales

SALES = seasonal_sales()
NASTY = '=1+1"""\\\'); raise SystemExit(3) # $x'
WITH_PRICE = pd.DataFrame({"sales": SALES, NASTY: monthly(arma(2, 126))})
SCRIPTED = {
    "airline": Analysis.of(
        as_source(SALES), transform=Transform(0.0), d=1, D=1, orders=Orders(0, 1, 0, 1)
    ),
    "mean": Analysis.of(
        as_source(SALES), transform=Transform(0.4, 3), d=0, D=0, orders=Orders(1, 0, 1, 0, True)
    ),
    **{
        transform.label: Analysis.of(
            as_source(SALES), transform=transform, d=1, D=1, orders=Orders(0, 1, 0, 1)
        )
        for transform in (Transform(), Transform(0.0, 5), Transform(0.5), Transform(-0.5))
    },
    "subset lags": Analysis.of(
        as_source(SALES),
        transform=Transform(0.0),
        d=1,
        D=1,
        orders=Orders(Q=1).with_lags("p", [1, 5]).with_lags("P", [2]),
    ),
    "subset lags that would not be stationary side by side": Analysis.of(
        as_source(monthly(100 + arma(3, 200, [1.1, -0.5, *[0] * 7, 0.3, -0.4]))),
        transform=Transform(),
        d=0,
        D=0,
        orders=Orders(constant=True).with_lags("p", [1, 2, 10, 11]),
    ),
    "a transfer function and a ramp": Analysis.of(
        as_source(WITH_PRICE.assign(sales=SALES + 9 * WITH_PRICE[NASTY].shift(2).fillna(0))),
        ReadChoices(value="sales"),
        effects=Effects((Driver(NASTY),), shocks=(Shock("shift", "2004-01-01", None, "Law"),)),
        transfers=(Transfer(NASTY, 2, 1, 1), Transfer("shift: Law", ramp=True)),
        horizon=6,
    ),
    "gaps, drift and a huge level": Analysis.of(
        as_source((SALES + 1e9).mask(SALES.index.isin(SALES.index[[3, 50, 118]]))),
        transform=Transform(),
        d=0,
        D=1,
        orders=Orders(1, 0, 0, 1, True),
    ),
    "regressors": Analysis.of(
        as_source(WITH_PRICE, f"{NASTY}.csv"),
        ReadChoices(value="sales"),
        effects=Effects(
            (Driver(NASTY),),
            shocks=(Shock("shift", "2004-01-01", None, NASTY),),
            seasons=(Season(31.5, 1),),
        ),
        horizon=6,
    ),
}


TWO_SCENARIOS = (
    SCRIPTED["regressors"]
    .choosing(
        model=SCRIPTED["regressors"].model.choosing(
            future=(FutureValue(1, NASTY, "2010-02-01", 2.5),)
        )
    )
    .choosing(
        forecaster="Recommended",
    )
)
CHARTED = {
    "recommended, scenario B": TWO_SCENARIOS,
    "baseline, as yearly change": Analysis.of(
        as_source(SALES),
        forecaster="Seasonal naive",
        levels=(50, 97.5),
        question=Question(view="yearly_change"),
    ),
    "the search's winner": Analysis.of(as_source(SALES)),
}


def printed_by(script, study, folder):
    zipfile.ZipFile(io.BytesIO(script_bundle(study))).extractall(folder)
    env = os.environ | {"PYTHONPATH": str(Path(lagwise.__file__).parents[1])}
    env["OPENBLAS_NUM_THREADS"] = "1"
    printed = subprocess.check_output([sys.executable, folder / script], text=True, env=env)
    return pd.read_csv(io.StringIO(printed), index_col="time", parse_dates=True)


@pytest.mark.parametrize("analysis", CHARTED.values(), ids=CHARTED)
def test_the_script_prints_what_is_charted(analysis, tmp_path):
    study = SeriesForecast(analysis)

    table = printed_by("forecast.py", study, tmp_path)

    chart = {line["name"]: line["y"] for line in future(study).figure["data"]}
    view = "yearly_change_percent_" * (analysis.model.question.view != "level")
    assert table[f"{view}forecast"].tolist() == pytest.approx(chart["Forecast"])
    for level in analysis.outlook.levels:
        assert table[f"{view}lower_{level}"].tolist() == pytest.approx(chart[f"{level}% interval"])
    if analysis is TWO_SCENARIOS:
        assert table.scenario_b_forecast.tolist() == pytest.approx(chart["Scenario B"])
        assert not table.scenario_b_forecast.equals(table.forecast)


@pytest.mark.parametrize("analysis", SCRIPTED.values(), ids=SCRIPTED)
def test_statsmodels_own_fit_in_the_tutorial_script_gives_the_textbook_forecast(analysis, tmp_path):
    study = SeriesForecast(
        analysis.choosing(textbook_bands=True, orders=analysis.model.orders or Orders(1))
    )

    table = printed_by("sarima.py", study, tmp_path)

    expected = study.fitted.forecast(study.horizon, study.assumed_drivers).table()
    width = expected.upper_95 - expected.lower_95
    assert table.index.tolist() == expected.index.tolist()
    assert ((table - expected).abs().max(axis=1, skipna=False) < 0.02 * width).all()
    assert "import lagwise" not in (tmp_path / "sarima.py").read_text()


def test_the_files_of_the_recommended_forecast_start_no_search_and_state_the_scenarios():
    study = SeriesForecast(TWO_SCENARIOS.choosing(holdout=11))

    first_page = report(study.analysis).partition("Appendix</h2>")[0]
    book = openpyxl.load_workbook(io.BytesIO(workbook(study.analysis)))
    scripts = zipfile.ZipFile(io.BytesIO(script_bundle(study))).namelist()

    assert not study.study.stage.has_job
    assert "sarima.py" not in scripts
    assert "Scenario B assumes" in first_page
    assert "past forecasts, it was" in first_page
    assert ("B", datetime(2010, 2, 1), NASTY, 2.5, "given") in book["Future values"].values


def test_a_forecaster_added_to_the_policy_can_be_charted_and_is_reported(monkeypatch):
    class Newcomer(Naive):
        name = "Newcomer"

    monkeypatch.setattr(policy, "MEMBERS", (*policy.MEMBERS, Member(Newcomer(), 0)))
    study = SeriesForecast(Analysis.of(as_source(SALES, "new.csv"), forecaster="Newcomer"))

    assert study.forecast().forecast.tolist() == pytest.approx([SALES.iloc[-1]] * 24)
    assert "<td>Newcomer</td>" in report(study.analysis).partition("How good it is")[2]


def test_the_tutorial_script_forecasts_scenario_b_too(tmp_path):
    high = (FutureValue(1, NASTY, "2010-02-01", 250),)
    analysis = SCRIPTED["regressors"]
    analysis = analysis.choosing(model=analysis.model.choosing(future=high))
    study = SeriesForecast(analysis.choosing(textbook_bands=True, orders=Orders(1)))

    table, chart = printed_by("sarima.py", study, tmp_path), study.forecast()

    lift, expected = (each.scenario_b_forecast - each.forecast for each in (table, chart))
    assert lift.tolist() == pytest.approx(expected.tolist(), rel=0.1, abs=1e-6)
    assert abs(lift.iloc[1]) > 1


def test_the_workbook_has_real_dates_and_numbers_and_no_formula():
    study = SeriesForecast(SCRIPTED["regressors"])

    book = openpyxl.load_workbook(io.BytesIO(workbook(study.analysis)))

    assert {"Totals", "Backtest", "Fitted", "Leaderboard", "Settings"} < set(book.sheetnames)
    assert len(book["Forecast"]._charts[0].series) == 6
    assert "not available" not in [sheet["A1"].value for sheet in book]
    assert book["Forecast"]["A2"].value == datetime(2010, 1, 1)
    assert book["Forecast"]["B2"].value == pytest.approx(study.forecast().forecast.iloc[0])
    assert book["Forecast"]["B2"].number_format == "#,##0.0"  # the values are in the hundreds
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert NASTY in [cell.value for cell in cells]
    assert "f" not in {cell.data_type for cell in cells}


def test_text_in_a_csv_cannot_become_a_formula():
    table = pd.read_csv(io.StringIO(to_csv(settings(SeriesForecast(SCRIPTED["regressors"])).frame)))

    assert f"'{NASTY}" in table.value.tolist()
    assert (
        to_csv(pd.DataFrame({"@a": ["-5", "-A1"], "b": [-1.5, 2]})) == "'@a,b\n-5,-1.5\n'-A1,2.0\n"
    )


def test_the_report_gives_each_choice_with_its_reason():
    text = report(Analysis.of(as_source(SALES), d=2)).partition("</main>")[0]

    assert "With the log, one-step errors are" in text
    assert "Chosen by the analyst. The suggestion was d = " in text
    assert "repeating last year" in text
    assert "src=" not in text


def test_a_series_too_regular_for_sarima_still_gets_a_report():
    study = SeriesForecast(Analysis.of(as_source(monthly([42.0] * 40))).automatic())

    assert "The series is constant" in report(study.analysis)
