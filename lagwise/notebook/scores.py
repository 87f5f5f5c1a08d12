"""`score`: a backtest's errors and the coverage of its prediction intervals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.wording import listed
from lagwise.errors import SpecError
from lagwise.evaluation.metrics import accuracy_by, is_covered


class _Scales(dict[str, Any]):
    """MASE's denominators, as JSON for `to_parquet`. pandas would copy a dict at every step."""

    def __deepcopy__(self, memo: Any) -> "_Scales":
        return self


def with_scales(
    points: pd.DataFrame, keys: Sequence[str], scales: Mapping[tuple[Any, ...], float]
) -> pd.DataFrame:
    """`scales` are by the keys and the origin."""
    labelled = {_label(each): scale for each, scale in scales.items()}
    points.attrs = {"scales": _Scales(keys=list(keys), values=labelled)}
    return points


def _label(parts: Iterable[Any]) -> str:
    return "\t".join(map(str, parts))


def _scales_of(points: pd.DataFrame, scales: Mapping[str, Any] | None) -> Any:
    if not (scales and {*scales["keys"], "origin"} <= set(points)):
        return np.nan
    labels = map(_label, points[[*scales["keys"], "origin"]].itertuples(index=False))
    return np.array([scales["values"].get(each, np.nan) for each in labels])


def score(backtest: pd.DataFrame, by: str | Sequence[str] | None = "forecaster") -> pd.DataFrame:
    """A row for each group. MASE is over the seasonal naive error before each origin."""
    groups = [by] if isinstance(by, str) else list(by or ())
    columns = getattr(backtest, "columns", ())
    if absent := [name for name in (*groups, "actual", "forecast") if name not in columns]:
        raise SpecError(
            f"The backtest has no column {listed(absent, 'or')}. Pass what cross_validate gives."
        )
    points = backtest.dropna(subset=["actual", "forecast"]).reset_index(drop=True)
    table = accuracy_by(points, groups, scale=_scales_of(points, backtest.attrs.get("scales")))
    labels = [points[name] for name in groups] or np.full(len(points), "all")
    levels = (str(x).removeprefix("lower_") for x in columns if str(x).startswith("lower_"))
    coverage = {f"coverage_{x}": is_covered(points, x).groupby(labels).mean() for x in levels}
    table = table[["mae", "rmse", "mase", "wape", "bias"]].assign(**coverage, n=table["n"])
    return table.loc[points["forecaster"].unique()] if groups == ["forecaster"] else table
