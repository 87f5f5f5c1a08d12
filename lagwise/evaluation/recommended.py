"""The recommended forecast: a blend of methods that err in different ways."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from lagwise.evaluation.backtests import Forecaster
from lagwise.evaluation.baselines import THETA, baseline_forecasters
from lagwise.evaluation.own_model import calibrated_outlook
from lagwise.model.estimator import Estimator
from lagwise.model.problem import lenient_problem
from lagwise.model.spec import Family, Orders
from lagwise.outlook import Outlook
from lagwise.series import check_horizon, regular

RECIPE = "The mean of a SARIMA and the Theta method."


class Member(NamedTuple):
    name: str
    detail: str
    forecast: pd.Series


@dataclass(frozen=True, eq=False)
class Recommendation:
    outlook: Outlook
    members: tuple[Member, ...]
    notes: tuple[str, ...] = ()


def recommend(
    series: pd.Series, horizon: int, period: int, regressors: Any = None
) -> Recommendation:
    horizon, D = check_horizon(horizon), int(1 < period < len(series) / 3)
    problem = lenient_problem(series, Family(d=1, D=D, period=period), regressors)
    estimate = Estimator(problem, explore=False).estimate(Orders(q=1, Q=D))
    sarima = calibrated_outlook(estimate, horizon)
    theta = baseline_forecasters(period)[THETA](series, horizon)
    members = (
        Member("SARIMA", estimate.model.label, sarima.table()["forecast"]),
        Member("Theta", "Half the long-run trend", theta.table()["forecast"]),
    )
    return Recommendation(replace(sarima, centre=(sarima.centre + theta.centre) / 2), members)


def recommended_forecaster(period: int, regressors: Any = None) -> Forecaster:
    return lambda past, horizon: recommend(past, horizon, period, regressors).outlook


def auto_forecast(
    series: Any, horizon: int, period: int | None = None, regressors: Any = None
) -> pd.DataFrame:
    series, period = regular(series, period)
    return recommend(series, horizon, period, regressors).outlook.table()
