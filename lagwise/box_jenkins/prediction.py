"""A SARIMA's forecast for one set of the drivers' values, before any interval is put around it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.box_jenkins.adjusted import AdjustedSeries
from lagwise.core.forecaster import LEVEL, Hindcasts
from lagwise.core.memo import once
from lagwise.core.transform import Transform
from lagwise.forecasters.sarima_predictions import widened_prediction
from lagwise.forecasters.sizes import in_units
from lagwise.forecasters.with_effects import level_of
from lagwise.regressors.drivers.trust import within_reach
from lagwise.regressors.naming import season_component
from lagwise.regressors.structure import Effect
from lagwise.sarima.estimate import Estimate

ABOVE_ZERO = 1e-14  # of the highest value: where a forecast of zero or less lands under the log


@dataclass(frozen=True, eq=False)
class Prediction:
    adjusted: AdjustedSeries
    fitted: Estimate
    future: pd.DataFrame  # the drivers' values, a row for each step

    @property
    def steps(self) -> int:
        return len(self.future)

    @property
    def transform(self) -> Transform:
        return self.fitted.preprocessing.transform

    @once
    def estimate(self) -> Estimate:
        """With the regressors' rows for the steps ahead."""
        problem = self.fitted.problem
        if not problem.n_regressors:
            return self.fitted
        built = self.adjusted.columns(self.future).iloc[-len(problem.series) - self.steps :]
        table = built.reindex(columns=problem.inputs.columns, fill_value=0.0)
        return replace(self.fitted, problem=problem.with_inputs(table))

    @once
    def _regression(self) -> dict[str, np.ndarray]:
        """Each regressor's part, past and ahead. A driver that is no flag counts from its mean."""
        estimate, problem, found = self.estimate, self.estimate.problem, {}
        if not problem.n_regressors:
            return {}
        beta = estimate.solve().beta[int(estimate.orders.constant) :]
        table = problem.regressors.iloc[: len(problem.series) + self.steps].fillna(0.0) * beta
        for name, values in problem.inputs.items():
            part = table[problem.transfer_of(name).omegas].to_numpy().sum(axis=1)
            is_amount = name in self.future and values.nunique() > 2
            found[name] = part - part[: -self.steps].mean() if is_amount else part
        return found

    @once
    def _trusted(self) -> dict[str, np.ndarray]:
        """The same, with the drivers kept within reach of what they were seen to do."""
        parts, problem = self._regression, self.estimate.problem
        own = {x: parts[x] for x in parts if x in self.future and not problem.transfer_of(x).ramp}
        if not own:
            return parts
        seen = np.sum(list(own.values()), axis=0)[: -self.steps][problem.series.notna()]
        return parts | within_reach(own, seen, self.transform.is_log)

    @once
    def own(self) -> Hindcasts:
        """Of the adjusted series, on the SARIMA's scale."""
        centre, deviation = widened_prediction(self.estimate, self.steps)
        for name, part in self._regression.items():
            centre = centre + (self._trusted[name] - part)[-self.steps :]
        return Hindcasts(centre, deviation)

    def on_scale(self, values: np.ndarray) -> np.ndarray:
        """From the SARIMA's scale to the one on which the adjustments add."""
        scale = self.adjusted.scale
        if scale == self.transform:
            return values
        values = self.transform.invert(values)
        if scale.lam is not None:
            least = ABOVE_ZERO * np.nanmax(self.adjusted.given.array) - scale.shift
            values = np.maximum(values, least)
        return scale.apply(values)

    @once
    def effect(self) -> Effect:
        """The adjustments of the steps ahead."""
        parts, variance = self.adjusted.effect(self.future)
        return Effect({name: part[-self.steps :] for name, part in parts.items()}, variance)

    @once
    def centre(self) -> np.ndarray:
        """With the adjustments put back, on their scale."""
        return self.on_scale(self.own.centre) + self.effect.total

    @property
    def point(self) -> np.ndarray:
        """In the series' units, with the expected offset of the latest points."""
        adjusted = self.adjusted
        offset = adjusted.breaks.stories(self.steps).expected_offset
        values = adjusted.scale.invert(self.centre + offset).clip(adjusted.observed.floor)
        return values * (adjusted.chance_of_open(self.future) > 0.5)

    def parts(self, further: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """In the series' units: the level, the season, each regressor and each adjustment."""
        problem, model, steps = self.estimate.problem, self.estimate.model, self.steps
        total = sum(self._trusted.values(), np.zeros(len(problem.series) + steps))
        rest, past = self.own.centre - total[-steps:], problem.filled - total[problem.span]
        period = model.preprocessing.period if model.is_seasonal else 1
        level = level_of(past, rest, period)
        own = {name: part[-steps:] for name, part in self._trusted.items()}
        if period > 1:
            own = {season_component(period, self.adjusted.given.frequency): rest - level, **own}
        found, start = in_units(level, own, self.transform), self.on_scale(self.own.centre)
        added = in_units(start, self.effect.parts | further, self.adjusted.scale)
        del added[LEVEL]
        return found | {name: found.get(name, 0) + part for name, part in added.items()}
