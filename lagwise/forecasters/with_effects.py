"""Takes the effects out of a series, has an ensemble forecast the rest, and puts them back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import LocationScale
from lagwise.core.memo import once
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import RegressorError
from lagwise.forecasters.ensemble import Ensemble, EnsembleFit
from lagwise.forecasters.exact import DegenerateFit, degenerate_fit
from lagwise.regressors.adjustment import Adjustment, Assumptions, adjust
from lagwise.regressors.structure import is_small_count

ABSURD = 50.0  # as an effect on the log
FADED = 0.5  # of a series' root mean square
RUNAWAY = 3.0  # growth in logs compounds: it stops at this multiple of the peak
# Times an effect's variance: the past is fitted that much too well and the future missed by as
# much, and the noise of neighbouring points is alike, so that they tell half of what they seem to.
DOUBT = 4.0
TIMES_AT_CEILING = 3


@dataclass(frozen=True)
class WithEffects:
    inner: Ensemble
    assumptions: Assumptions = Assumptions()
    name: str = "Ensemble with effects"

    def fit(self, series: TimeSeries) -> "WithEffectsFit":
        return WithEffectsFit(self.inner, adjust(series, self.assumptions))


@dataclass(frozen=True, eq=False)
class WithEffectsFit:
    inner: Ensemble
    adjustment: Adjustment

    @once
    def _in_units(self) -> bool:
        """Whether the members get the exponential of a logged series, and so choose for themselves.

        Not for days, where effects are large and multiply, nor for a series that has faded: trends
        measured in units would dwarf what is left of it.
        """
        model, period = self.adjustment.model, self.adjustment.series.period
        if model.grid.is_daily or not model.transform.is_log:
            return False
        values = np.exp(self.adjustment.adjusted - self._top)
        values = values[~np.isnan(values)]
        return bool(values[-max(period, 3) :].mean() >= FADED * np.sqrt(np.mean(values**2)))

    @once
    def _top(self) -> float:
        """Taken off the values, so that no member takes a log that is not called for."""
        model = self.adjustment.model
        is_settled = model.transform.is_log or model.grid.is_daily
        return float(np.nanmax(self.adjustment.adjusted)) if is_settled else 0.0

    @once
    def rest_series(self) -> TimeSeries:
        adjustment, values = self.adjustment, self.adjustment.adjusted - self._top
        series = adjustment.series.with_values(np.exp(values) if self._in_units else values)
        has_season = adjustment.model.leaves_season or adjustment.model.grid.is_daily
        return series if has_season else replace(series, chosen_period=1)

    @once
    def rest(self) -> EnsembleFit | DegenerateFit:
        return degenerate_fit(self.rest_series) or self.inner.fit(self.rest_series)

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        """Every driver's future must be known."""
        future = pd.DataFrame(index=range(horizon)) if future is None else future
        return self.restored(self.rest.forecast(horizon), future)

    def restored(self, made: LocationScale, future: pd.DataFrame) -> LocationScale:
        """A forecast of the adjusted series, as one of the series itself."""
        return self._bounded(self.unbounded(made, future))

    def unbounded(self, made: LocationScale, future: pd.DataFrame) -> LocationScale:
        adjustment, ending = self.adjustment, self.adjustment.ending
        parts, variance = adjustment.effect(future)
        effect = sum((part[-len(future) :] for part in parts.values()), np.zeros(len(future)))
        if adjustment.model.transform.is_log and np.abs(effect).max() > ABSURD:
            raise RegressorError(
                "Some future values of the drivers are so far from the past ones that their "
                "effect is absurd. Check them, and their units."
            )
        effect += self._top
        odd = ending.size if np.isfinite(ending.size) else 0.0
        made = replace(made, floor=adjustment.series.floor)
        if self._in_units:
            centre = np.maximum(made.centre, 0) * np.exp(effect)
            scale = np.hypot(made.scale * np.exp(effect), centre * np.sqrt(DOUBT * variance))
            return replace(made, centre=centre, scale=scale, lean=centre * np.expm1(odd))
        transform = adjustment.model.transform
        centre = np.minimum(made.centre, np.log(RUNAWAY) if transform.is_log else np.inf) + effect
        scale = np.sqrt(made.scale**2 + DOUBT * variance)
        if transform.is_log:
            scale = np.minimum(scale, np.log(RUNAWAY))
        return replace(made, transform=transform, centre=centre, scale=scale, lean=odd)

    def _bounded(self, made: LocationScale) -> LocationScale:
        """With closures at zero, and under a ceiling that the series keeps reaching."""
        series, ending = self.adjustment.series, self.adjustment.ending
        ceiling = np.where(self.adjustment.closures(len(made.index)).ahead, 0, ceiling_of(series))
        made = replace(made, ceiling=ceiling, whole=is_small_count(series.array))
        if not np.isinf(ending.size):
            return made
        zero = made.transform.apply(np.array(1e-12 * np.nanmax(series.array)))
        if ending.is_closed:
            nothing = np.zeros_like(made.scale)
            return replace(made, centre=zero + nothing, scale=nothing, lean=made.centre - zero)
        return replace(made, lean=zero - made.centre)


def ceiling_of(series: TimeSeries) -> float:
    """The highest value, if the series has run into it time and again; otherwise infinity."""
    values = series.array[~np.isnan(series.array)]
    levels, counts = np.unique(values, return_counts=True)
    arrivals = np.sum(np.diff((values == levels[-1]) * 1, prepend=0) == 1)
    is_pile = len(levels) > 5 and counts[-1] > max(2 * counts[-4:-1].max(), 4)
    return float(levels[-1]) if is_pile and arrivals >= TIMES_AT_CEILING else np.inf
