"""`score`: a backtest's errors (Hyndman and Koehler 2006) and the coverage of its bands."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.wording import listed
from lagwise.errors import SpecError


class _Scales:
    """MASE's denominators, by series and origin. pandas would copy a dict at every step."""

    def __init__(self, keys: Sequence[str], scales: Mapping[tuple[Any, ...], float]) -> None:
        self._keys, self._scales = list(keys), scales

    def __deepcopy__(self, memo: Any) -> "_Scales":
        return self

    def of(self, points: pd.DataFrame) -> np.ndarray:
        if not {*self._keys, "origin"} <= set(points):
            return np.full(len(points), np.nan)
        labels = [*(points[key].astype(str) for key in self._keys), points["origin"]]
        return np.array([self._scales.get(each, np.nan) for each in zip(*labels, strict=True)])


def with_scales(
    points: pd.DataFrame, keys: Sequence[str], scales: Mapping[tuple[Any, ...], float]
) -> pd.DataFrame:
    points.attrs = {"scales": _Scales(keys, scales)}
    return points


def score(backtest: pd.DataFrame, by: str | Sequence[str] | None = "forecaster") -> pd.DataFrame:
    """A row for each group. MASE is over the seasonal naive error before each origin."""
    groups = [by] if isinstance(by, str) else list(by or ())
    columns = getattr(backtest, "columns", ())
    if absent := [name for name in (*groups, "actual", "forecast") if name not in columns]:
        raise SpecError(
            f"The backtest has no column {listed(absent, 'or')}. Pass what cross_validate gives."
        )
    points = backtest.dropna(subset=["actual", "forecast"]).reset_index(drop=True)
    scales, miss = backtest.attrs.get("scales"), points["forecast"] - points["actual"]
    parts = {
        "mae": miss.abs(),
        "rmse": miss**2,
        "mase": miss.abs() / (scales.of(points) if scales else np.nan),
        "wape": miss.abs(),
        "bias": miss,
        "volume": points["actual"].abs(),
    }
    for level in (str(x).removeprefix("lower_") for x in columns if str(x).startswith("lower_")):
        is_held = points["actual"].between(points[f"lower_{level}"], points[f"upper_{level}"])
        parts[f"coverage_{level}"] = is_held
    grouped = pd.DataFrame(parts).groupby(
        [points[name] for name in groups] or np.full(len(points), "all"),
        sort=groups != ["forecaster"],
    )
    table = grouped.mean()
    volume = table.pop("volume").replace(0, np.nan)
    table = table.assign(
        rmse=np.sqrt(table["rmse"]), wape=table["wape"] / volume, bias=table["bias"] / volume
    )
    return table.assign(n=grouped.size())
