"""A fitted model's effects as sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from lagwise.box_jenkins.units import Units
from lagwise.core.findings import Z_95
from lagwise.core.frequency import Frequency
from lagwise.core.wording import capitalised, counted, number
from lagwise.regressors.calendar.columns import HOLIDAY, column_name
from lagwise.regressors.measures import round_step
from lagwise.regressors.naming import driver_names, shock_groups, shock_time
from lagwise.regressors.seasons.fourier import Wave, season_name, waves
from lagwise.regressors.spec import Driver, Effects, Shock
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.transfer import indicator_kind

_CALENDAR_SUBJECTS = {
    column_name("easter"): "Easter week",
    column_name("month_length"): "One more day in the {unit}",
    column_name("trading_days"): "A weekday in place of a weekend day",
}


@dataclass(frozen=True)
class EffectSize:
    name: str
    sentence: str
    significant: bool  # at the 5% level


def describe(fitted: FittedModel, effects: Effects, frequency: Frequency) -> list[EffectSize]:
    """Drivers, shocks, calendar effects and seasons, in that order, with 95% ranges."""
    sentences = _Sentences(fitted, frequency)
    return [
        *(sentences.driver(*each) for each in driver_names(effects).items()),
        *(sentences.shock(*each) for each in shock_groups(effects.shocks, frequency).items()),
        *sentences.calendar(),
        *(sentences.season(season.length, waves(effects.seasons)) for season in effects.seasons),
    ]


class _Sentences:
    def __init__(self, fitted: FittedModel, frequency: Frequency) -> None:
        self.fitted = fitted
        self.problem = fitted.estimate.problem
        self.frequency = frequency
        self.units = Units(self.problem)
        self.beta, self.covariance = fitted.estimate.regression_coefficients()

    def driver(self, name: str, driver: Driver) -> EffectSize:
        if name not in self.beta:
            return _left_out(name, name)
        values = self.problem.inputs[name].iloc[: len(self.problem.series)].dropna()
        when = f" {counted(driver.lag, self.frequency.unit)} later" if driver.lag else ""
        if values.isin((0, 1)).all():
            return self._sentence(name, driver.column, when)
        step = round_step(values)
        return self._sentence(name, f"A rise of {number(step)} in {driver.column}", when, step)

    def shock(self, name: str, group: list[Shock]) -> EffectSize:
        shock = group[0]
        time = counted(len(group), "date") if group[1:] else shock_time(shock, self.frequency)
        if shock.kind == "shift":
            subject = f"{shock.label} (from {time})" if shock.label else f"The shift from {time}"
        else:
            subject = f"{shock.label} ({time})" if shock.label else f"The one-off of {time}"
        return self._sentence(name, subject) if name in self.beta else _left_out(name, subject)

    def calendar(self) -> Iterator[EffectSize]:
        for name in self.beta.index:
            if name in _CALENDAR_SUBJECTS:
                yield self._sentence(
                    name, _CALENDAR_SUBJECTS[name].format(unit=self.frequency.unit)
                )
            elif name.startswith(HOLIDAY):
                holiday = name.removeprefix(HOLIDAY)
                yield self._sentence(name, capitalised(holiday))

    def season(self, length: float, all_waves: list[Wave]) -> EffectSize:
        name = season_name(length, self.frequency)
        units = self.units
        own = [wave for wave in all_waves if wave.length == length and wave.name in self.beta]
        if not own:
            return _left_out(name, f"The {name}")
        columns = [wave.name for wave in own]
        beta = self.beta[columns].to_numpy()
        wald = beta @ np.linalg.pinv(self.covariance.loc[columns, columns]) @ beta
        significant = bool(special.chdtrc(len(own), wald) < 0.05)
        steps = np.linspace(0, length, 1000) if length % 1 else np.arange(length)
        pattern = beta @ [wave.at(steps) for wave in own]
        sentence = (
            f"The {name} swings from {units.signed(pattern.min())} to "
            f"{units.signed(pattern.max())}{units.proviso}"
            f"{'' if significant else ', which could be chance'}."
        )
        return EffectSize(name, sentence, significant)

    def _sentence(self, name: str, subject: str, when: str = "", step: float = 1.0) -> EffectSize:
        effect = self.beta[name]
        reach = Z_95 * self.fitted.standard_errors[name]
        if not self.problem.transfer_of(name).is_plain:
            if indicator_kind(self.problem.input_values(name)) == "pulse":
                when = " at first"
            elif gain := self.fitted.response(name).gain:
                when = " in the long run"
                effect = gain.estimate
                reach = gain.upper - gain.estimate
            else:  # a ramp
                when = " for each step"
        effect = step * effect
        reach = step * reach
        units = self.units
        if abs(effect) > reach:
            verb = "raised" if effect > 0 else "lowered"
            sentence = f"{subject} {verb} the level{when} by {units.with_range(effect, reach)}."
            return EffectSize(name, sentence, True)
        sentence = (
            f"{subject} had no clear effect{when}: {units.signed(effect)} "
            f"({units.signed(effect - reach)} to {units.signed(effect + reach)}){units.proviso}."
        )
        return EffectSize(name, sentence, False)


def _left_out(name: str, subject: str) -> EffectSize:
    reason = "it does not vary here, or differencing and the other effects already account for it"
    return EffectSize(name, f"{subject} is left out of the model: {reason}.", False)
