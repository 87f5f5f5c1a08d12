"""The past split into level, seasons, holidays, outliers and remainder, which add up."""

import numpy as np
import pandas as pd

from lagwise.core.series import fill_gaps
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.sizes import in_units
from lagwise.forecasters.structural import Structural, StructuralFit
from lagwise.regressors.adjustment import Adjustment
from lagwise.regressors.components import TREND
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.naming import component_of, season_component
from lagwise.stats.seasonal_pattern import seasonal_pattern

OUTLIERS, REMAINDER, ADJUSTED = "Outliers", "Remainder", "Seasonally adjusted"


def seasonal_adjustment(fitted: StructuralFit) -> pd.DataFrame | None:
    """The values, the same net of seasons and calendar effects, and components that add up to them.

    Outliers stay in the adjusted series, but do not bend the seasons. What is older than the
    forecast's history is adjusted stretch by stretch, each by a fit of its own. None for a series
    without a model.
    """
    if fitted.adjustment is None:
        return None
    series, tables = fitted.series, [_split(fitted.adjustment)]
    earlier = Structural(fitted.assumptions)
    while (first := series.index.get_loc(fitted.history.index[0])) and series.array[:first].any():
        # A stretch as long as the last one, which it may overlap.
        fitted = earlier.fit(series[: max(first, len(fitted.history))])
        if not fitted.adjustment or fitted.history.index[0] >= series.index[first]:
            break
        tables.append(_split(fitted.adjustment).loc[: series.index[first - 1]])
    table = pd.concat(tables[::-1]).fillna(0.0).reindex(series.index)
    table = table.loc[:, table.abs().max() > 0].where(
        series.values.notna() & (table[ADJUSTED] != 0)
    )
    return table.assign(Value=series.values)[["Value", *table.columns]]


def _split(adjustment: Adjustment) -> pd.DataFrame:
    model, series = adjustment.model, adjustment.series
    parts: dict[str, np.ndarray] = {}
    if series.period > 1 and (adjustment.leaves_season or model.grid.is_daily):
        # At or below zero, so that the season adds on the transform's scale.
        cleaned = adjustment.adjusted - np.nanmax(adjustment.adjusted)
        name = season_component(series.period, series.frequency)
        parts[name] = seasonal_pattern(cleaned, series.period).offsets
    for name, part in adjustment.effect().parts.items():
        if not name.startswith(DRIVER) and name != TREND:
            shown = component_of(name, series)
            parts[shown] = parts.get(shown, 0) + part
    adjusted = model.transformed - sum(parts.values())
    steady = fill_gaps(adjusted - adjustment.breaks.passing)
    rolling = pd.Series(steady).rolling(
        _width(series), center=True, min_periods=1, win_type="triang"
    )
    level = rolling.mean().to_numpy()
    noise = {REMAINDER: steady - level, OUTLIERS: adjusted - steady}
    columns = {ADJUSTED: model.transform.invert(adjusted)}
    return pd.DataFrame(columns | in_units(level, noise | parts, model.transform), series.index)


def _width(series: TimeSeries) -> int:
    """Of the moving average that draws the level."""
    width = max(series.period if series.period <= 24 else round(series.period / 4), 3) | 1
    return width * (7 if 0 < series.frequency.days < 1 else 1)
