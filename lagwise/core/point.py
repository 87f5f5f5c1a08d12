"""The point forecast: the one figure that stands for a distribution in every view of it."""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from lagwise.core.distribution import ForecastDistribution
from lagwise.errors import SpecError

Point = Literal["median", "mean"]
POINTS = get_args(Point)


def check_point(point: str | None) -> None:
    if point is not None and point not in POINTS:
        raise SpecError(f'The point forecast is {point!r}. Use "median" or "mean".')


def point_of(made: ForecastDistribution, point: Point) -> np.ndarray:
    return made.mean if point == "mean" else made.median


def around(centre: np.ndarray, share: float, quantiles: np.ndarray) -> np.ndarray:
    """Quantiles as they are shown about a given centre: an interval is widened to hold it."""
    if share == 0.5:
        return centre
    return np.minimum(quantiles, centre) if share < 0.5 else np.maximum(quantiles, centre)


def forecast_columns(
    final: ForecastDistribution,
    levels: Iterable[float],
    point: Point,
    statistical: ForecastDistribution | None = None,
) -> dict[str, np.ndarray]:
    """`forecast`, the prediction intervals, the forecast before overrides, `median` and `mean`."""
    columns = final.columns(levels)
    forecast = point_of(final, point)
    sides = {"lower": 0.0, "upper": 1.0}
    found = {name: around(forecast, sides.get(name[:5], 0.5), x) for name, x in columns.items()}
    if statistical is not None:
        found["statistical"] = point_of(statistical, point)
    return found | {"median": columns["forecast"], "mean": final.mean}
