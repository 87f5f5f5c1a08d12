"""The app, the command line and the API give one recommended forecast."""

import io

import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast, cross_validate, read_series
from lagwise.cli import main
from lagwise.io import Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from tests.simulate import arma, seasonal_sales, shop


def waves(n, freq, *lengths):
    steps = np.arange(n)
    values = 100 + arma(0, n, [0.6]) + sum(9 * np.sin(2 * np.pi * steps / each) for each in lengths)
    return pd.Series(values, pd.date_range("2021-01-04", periods=n, freq=freq))


SERIES = {
    "hourly": waves(24 * 40, "h", 24, 168),
    "daily": shop(800)[0],
    "weekly": waves(143, "7D", 52.18),
    "monthly": seasonal_sales(),
    "undated": waves(150, "D", 10).reset_index(drop=True),
}


@pytest.fixture(params=SERIES)
def path(request, tmp_path):
    series = SERIES[request.param].rename("sales").rename_axis("time")
    series.to_csv(tmp_path / "sales.csv", index=request.param != "undated")
    return tmp_path / "sales.csv"


def test_all_three_agree(path, capsys):
    api = auto_forecast(read_series(path).series, 13)
    app = (
        SeriesForecast(Analysis.of(Source.from_path(path), horizon=13).automatic())
        .forecast()
        .iloc[:, :5]
    )
    assert main(["forecast", str(path), "--horizon", "13"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="time")

    np.testing.assert_allclose(app, api, rtol=1e-12)
    np.testing.assert_allclose(printed[api.columns], api, rtol=1e-12)


def test_the_apps_backtest_is_cross_validates_and_sees_nothing_after_an_origin(path):
    def study():
        return SeriesForecast(Analysis.of(Source.from_path(path), horizon=6, origins=2).automatic())

    before, series = study().backtest(study().forecaster).points[:6], read_series(path).series
    listed = cross_validate(series, 6, origins=2)
    table, cut = pd.read_csv(path), series.index.get_loc(before["origin"].iloc[0]) + 1
    table.loc[cut:, "sales"] *= np.random.default_rng(0).uniform(0.5, 3, len(table) - cut)
    table.to_csv(path, index=False)

    assert listed["forecast"][:6].tolist() == before["forecast"].tolist()
    after = study().study.forecasts.backtest(study().forecaster, (cut,), 6).points
    np.testing.assert_allclose(after.iloc[:, 4:], before.iloc[:, 4:], rtol=1e-9)
