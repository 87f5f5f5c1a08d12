import io
import subprocess
import sys
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from lagwise.core.transform import Transform
from lagwise.io import ReadChoices
from lagwise.regressors import Driver, Effects, Season, Shock
from lagwise.reporting.report import report
from lagwise.reporting.script import script_bundle
from lagwise.reporting.tables import forecast_table, settings_table, to_csv
from lagwise.reporting.workbook import workbook
from lagwise.sarima.spec import Orders
from lagwise.workspace.choices import Analysis
from lagwise.workspace.study import Study
from tests.simulate import arma, as_source, monthly, seasonal_sales

SALES = seasonal_sales()
NASTY = '=1+1"""\\\'); raise SystemExit(3) # $x'
WITH_PRICE = pd.DataFrame({"sales": SALES, NASTY: monthly(arma(2, 126))})
SCRIPTED = {
    "airline": Analysis(
        as_source(SALES), transform=Transform(0.0), d=1, D=1, orders=Orders(0, 1, 0, 1)
    ),
    "mean": Analysis(
        as_source(SALES), transform=Transform(0.4, 3), d=0, D=0, orders=Orders(2, 1, 1, 0, True)
    ),
    "gaps, drift and a huge level": Analysis(
        as_source((SALES + 1e9).mask(SALES.index.isin(SALES.index[[3, 50, 118]]))),
        transform=Transform(),
        d=0,
        D=1,
        orders=Orders(1, 0, 0, 1, True),
    ),
    "regressors": Analysis(
        as_source(WITH_PRICE, f"{NASTY}.csv"),
        ReadChoices(value="sales"),
        effects=Effects(
            (Driver(NASTY),),
            shocks=(Shock("shift", "2004-01-01", None, NASTY),),
            seasons=(Season(31.5, 1),),
        ),
        own_seasons=True,
        horizon=6,
    ),
}


@pytest.mark.parametrize("analysis", SCRIPTED.values(), ids=SCRIPTED)
def test_the_script_reproduces_the_forecast(analysis, tmp_path):
    study = Study(analysis)
    zipfile.ZipFile(io.BytesIO(script_bundle(study))).extractall(tmp_path)

    printed = subprocess.check_output([sys.executable, tmp_path / "forecast.py"], text=True)

    table = pd.read_csv(io.StringIO(printed), index_col="time", parse_dates=True)
    expected = study.model_results.fit(True).forecast(study.horizon, study.future()).table()
    width = expected.upper_95 - expected.lower_95
    assert table.index.tolist() == expected.index.tolist()
    assert ((table - expected).abs().max(axis=1, skipna=False) < 1e-4 * width).all()
    assert "import lagwise" not in (tmp_path / "forecast.py").read_text()


def test_the_workbook_has_real_dates_and_numbers_and_no_formula():
    study = Study(SCRIPTED["regressors"])

    book = openpyxl.load_workbook(io.BytesIO(workbook(study)))

    assert book.sheetnames == ["Forecast", "Fitted", "Leaderboard", "Settings"]
    assert book["Forecast"]["A2"].value == datetime(2010, 1, 1)
    assert book["Forecast"]["B2"].value == pytest.approx(study.forecast().forecast.iloc[0])
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert NASTY in [cell.value for cell in cells]
    assert "f" not in {cell.data_type for cell in cells}


def test_text_in_a_csv_cannot_become_a_formula():
    table = pd.read_csv(io.StringIO(to_csv(settings_table(Study(SCRIPTED["regressors"])))))

    assert f"'{NASTY}" in table.value.tolist()
    assert (
        to_csv(pd.DataFrame({"@a": ["-5", "-A1"], "b": [-1.5, 2]})) == "'@a,b\n-5,-1.5\n'-A1,2.0\n"
    )


def test_the_report_gives_each_choice_with_its_reason():
    text = report(Study(Analysis(as_source(SALES), d=2))).partition("</main>")[0]

    assert "The swings grow with the level" in text
    assert "Chosen by the analyst. The suggestion was d = " in text
    assert "repeating last year" in text
    assert "src=" not in text


def test_a_series_too_regular_for_sarima_still_gets_a_report():
    study = Study(Analysis(as_source(monthly([42.0] * 40))).automatic())

    assert "The series is constant" in report(study)
