"""`fit`: from a caller's arguments to one fitted model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core import exog
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.series import regular
from lagwise.core.times import locate, overlaps, time_key
from lagwise.core.transform import Transform
from lagwise.core.wording import listed
from lagwise.errors import SpecError
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import MAX_LAGS, Model, Orders, Preprocessing, whole_numbers
from lagwise.sarima.transfer import SHAPES, Transfer, shaped

Order = Sequence[int | Iterable[int]]


def fit(
    series: Any,
    order: Order = (0, 0, 0),
    seasonal: Order = (0, 0, 0),
    period: int | None = None,
    log: bool = False,
    boxcox: float | None = None,
    shift: float = 0,
    constant: bool = False,
    regressors: Any = None,
    *,
    transfer: Mapping[str, Sequence[int]] | None = None,
    interventions: Mapping[str, tuple[str, Any]] | None = None,
) -> FittedModel:
    """Fit one model by exact maximum likelihood; see docs/api.md."""
    series, period = regular(series, period, regressors)
    p, d, q = _parts("order", order, "(p, d, q)")
    P, D, Q = _parts("seasonal", seasonal, "(P, D, Q), with the season length as period")
    orders = Orders(constant=bool(constant))
    for name, given in {"p": p, "q": q, "P": P, "Q": Q}.items():
        orders = _with_order(orders, name, given, period if name.isupper() else 1)
    table = exog.line_up(regressors, series.index)
    transfers = [_transfer(table, *each) for each in _mapping("transfer", transfer).items()]
    for name, given in _mapping("interventions", interventions).items():
        shape, time = _parts(name, given, '(shape, time), such as ("step", "1983-02")', 2)
        transfers.append(shaped(name, shape))
        table = _with_indicator(table, name, SHAPES[shape][0], time, series.index)
    d, D = whole_numbers("The differencing", (d, D))
    filters = tuple(each for each in transfers if not each.is_plain)
    preprocessing = Preprocessing(Transform.of(log, boxcox, shift), d, D, period, filters)
    Model(preprocessing, orders)  # refuses what is no model
    if orders.skipped and orders.reach(period) >= len(series):
        raise SpecError(
            f"The lags reach back {orders.reach(period)} steps, and the series has {len(series)}. "
            f"Use shorter lags. Seasonal ones count seasons unless all are multiples of {period}."
        )
    return FittedModel(Estimator(PreparedSeries(series, preprocessing, table)).fit(orders))


def _parts(name: str, given: Any, form: str, length: int = 3) -> tuple[Any, ...]:
    if not pd.api.types.is_list_like(given) or len(parts := tuple(given)) != length:
        raise SpecError(f"{name} is {given!r}. Give it as {form}.")
    return parts


def _mapping(name: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise SpecError(f"{name} is {given!r}. Give a dict, with an entry for each name.")
    return {str(key): value for key, value in (given or {}).items()}


def _with_order(orders: Orders, name: str, given: Any, spacing: int) -> Orders:
    """A list holds the lags, or a 0 or 1 for each. Seasonal lags count seasons, or steps."""
    lags = whole_numbers(name, given)
    if not isinstance(given, Iterable):
        if not 0 <= lags[0] <= MAX_LAGS:
            raise SpecError(f"{name} is {given}. Use 0 or more, and {MAX_LAGS} at most.")
        return orders.changed(name, lags[0])
    if set(lags) <= {0, 1}:
        lags = tuple(lag for lag, is_used in enumerate(lags, start=1) if is_used)
    elif not any(lag % spacing for lag in lags):
        lags = tuple(lag // spacing for lag in lags)
    if not all(0 < lag <= MAX_LAGS for lag in lags):
        raise SpecError(f"The lags of {name} are {given!r}. Use lags from 1 to {MAX_LAGS}.")
    return orders.with_lags(name, lags)


def _transfer(table: pd.DataFrame, name: str, given: Any) -> Transfer:
    if name not in table:
        known = f"Use {listed(table, 'or')}." if table.shape[1] else "Pass it in regressors."
        raise SpecError(f"There is no regressor called {name} for a transfer function. {known}")
    b, s, r = whole_numbers(name, _parts(f"The transfer function of {name}", given, "(b, s, r)"))
    return Transfer(name, b, s, r)


def _with_indicator(
    table: pd.DataFrame, name: str, kind: str, time: Any, index: pd.Index
) -> pd.DataFrame:
    """A step or a pulse is known for any horizon."""
    if name in table:
        raise SpecError(f"A regressor and an intervention are both called {name}. Rename one.")
    if not overlaps(index, key := time_key(time)):
        raise SpecError(f"{name} is at {key}, outside the series. Give a time within it.")
    rows = np.arange(len(index) + MAX_HORIZON)
    at = locate(index, key)
    if isinstance(index, pd.DatetimeIndex) and index.tz is None and "-" in key:
        at = max(index.searchsorted(pd.Timestamp(key), "right") - 1, 0)  # the period that holds it
    indicator = rows >= at if kind == "step" else rows == at
    return table.reset_index(drop=True).reindex(rows).assign(**{name: indicator})
