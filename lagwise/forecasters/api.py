"""`auto_forecast` and `cross_validate`, as `docs/api.md` describes them."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lagwise.core import exog
from lagwise.core.distribution import LEVELS
from lagwise.core.forecaster import Forecaster
from lagwise.core.times import locate_end
from lagwise.core.timeseries import TimeSeries, time_series
from lagwise.errors import SpecError, TooShortError
from lagwise.evaluation.backtest import backtest
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.forecasters import policy
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.seasons import with_season
from lagwise.regressors.shock_terms import event_shocks
from lagwise.regressors.structure_terms import place_choice


def auto_forecast(
    series: Any,
    horizon: int,
    period: int | None = None,
    regressors: Any = None,
    *,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    levels: Iterable[float] = LEVELS,
    pretrained: bool | str = False,
) -> pd.DataFrame:
    """The recommended forecast with its bands. `.attrs` holds its `notes` and its `mean`."""
    data, future = _checked(series, period, regressors)
    fitted = recommended_for(data, country, subdivision, events, pretrained).fit(data)
    made = fitted.forecast(horizon, future)
    table = made.table(levels)
    table.attrs = {
        "notes": fitted.notes(horizon, future),
        "mean": tuple(made.mean.tolist()),
    }
    return table


def cross_validate(
    series: Any,
    horizon: int,
    *,
    origins: int | Iterable[Any] | None = None,
    span: int | None = None,
    period: int | None = None,
    regressors: Any = None,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    levels: Iterable[float] = LEVELS,
    pretrained: bool | str = False,
) -> pd.DataFrame:
    """The recommended forecast and each method alone, from past origins, beside what happened."""
    data, _ = _checked(series, period, regressors)
    if isinstance(origins, Iterable):
        times = [origins] if isinstance(origins, str) else origins
        cuts = tuple(sorted({locate_end(data.index, time) + 1 for time in times}))
        if not cuts or cuts[-1] >= len(data):
            raise SpecError("An origin leaves nothing to forecast. Give times before the last one.")
    else:
        cuts = choose_origins(with_season(data), horizon, origins, span)
    if not cuts:
        raise TooShortError(
            "The series is too short to forecast from inside it. Load a longer one."
        )
    recommended = recommended_for(data, country, subdivision, events, pretrained)
    tables = [
        backtest(each, data, cuts, horizon, levels).points.assign(forecaster=each.name)
        for each in (recommended, *alternatives(recommended))
    ]
    table = pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)
    return table[["forecaster", *table.columns.drop(["forecaster", "step"]), "step"]]


def recommended_for(
    series: TimeSeries,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    pretrained: bool | str = False,
) -> Recommended:
    """The forecaster that a caller's arguments stand for."""
    if country and not series.frequency.days:
        raise SpecError("The series has no dates, so it has no holidays. Index it by date.")
    shocks = () if events is None else event_shocks(events, series.index, series.frequency)
    assumptions = Assumptions(place_choice(country, subdivision), shocks)
    return Recommended(assumptions, pretrained_members(pretrained))


def alternatives(recommended: Recommended) -> list[Forecaster]:
    """Each method alone, on the series as it is: what the recommended forecast has to beat."""
    return [policy.Alone(member.method) for member in (*policy.MEMBERS, *recommended.extra)]


def _checked(series: Any, period: int | None, regressors: Any) -> tuple[TimeSeries, pd.DataFrame]:
    """As in `fit`, a constant or collinear regressor is refused by name."""
    data, future = time_series(series, period, regressors)
    exog.require_useful(data.drivers, data.values)
    return data, future
