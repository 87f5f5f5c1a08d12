"""Day-ahead forecasts of an hourly series with a daily and a weekly season, against one season.

python -m benchmarks.two_seasons ../shared/real-files/pjm-ekpc-hourly.csv [--origins 60]
"""

import argparse
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from lagwise.core.frequency import FREQUENCIES
from lagwise.core.transform import Transform
from lagwise.evaluation import Forecaster, backtest, baseline_forecasters, model_forecaster
from lagwise.evaluation.baselines import SEASONAL_NAIVE
from lagwise.io import read_series
from lagwise.regressors import Effects, choose_harmonics, design, reference_estimate
from lagwise.sarima.spec import Preprocessing

DAY, WEEK, YEAR = 24, 168, 365 * 24
PREPROCESSING = Preprocessing(Transform(0.0), d=0, D=1, period=DAY)
DEFAULT_FILE = Path(__file__).resolve().parents[2] / "shared/real-files/pjm-ekpc-hourly.csv"


def contenders(series: pd.Series, first_origin: int) -> dict[str, Forecaster]:
    """Orders and harmonics are chosen on what precedes every origin."""
    known = series.iloc[:first_origin]
    week = choose_harmonics(known, PREPROCESSING, None, WEEK)
    terms = design(Effects(seasons=(week,)), series, FREQUENCIES["hourly"], pd.DataFrame(), 0)
    one, two = (
        reference_estimate(known, PREPROCESSING),
        reference_estimate(known, PREPROCESSING, terms),
    )
    return {
        "the same hour yesterday": baseline_forecasters(DAY)[SEASONAL_NAIVE],
        "the same hour last week": baseline_forecasters(WEEK)[SEASONAL_NAIVE],
        one.model.label: model_forecaster(one, None, False),
        f"{two.model.label} + {week.harmonics} weekly harmonics": model_forecaster(
            two, terms, False
        ),
    }


def midnights(series: pd.Series, count: int) -> list[int]:
    """Spread over the last year, at a stride that visits every day of the week."""
    last = len(series) - DAY - series.index[-DAY].hour
    days = max(364 // count, 1)
    stride = DAY * (days - (days % 7 == 0))
    return list(range(last, 0, -stride)[:count])[::-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=DEFAULT_FILE, help="an hourly series")
    parser.add_argument("--origins", type=int, default=60)
    given = parser.parse_args()
    series = read_series(given.file).series.iloc[-2 * YEAR :]
    origins = midnights(series, given.origins)
    tests = {
        name: backtest(series, forecaster, origins, DAY, DAY)
        for name, forecaster in tqdm(contenders(series, origins[0]).items(), disable=None)
    }
    daily = pd.DataFrame(
        {name: t.absolute_errors.groupby(t.points["origin"]).mean() for name, t in tests.items()}
    )
    table = pd.DataFrame(
        {
            "days": daily.count(),
            "MAE": daily.mean(),
            "RMSE": {name: test.accuracy.rmse for name, test in tests.items()},
            "days lost to the last": daily.gt(daily.iloc[:, -1], axis=0).sum(),
        }
    )
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
