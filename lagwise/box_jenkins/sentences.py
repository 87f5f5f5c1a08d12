"""A fitted model's effects as sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from lagwise.box_jenkins.units import Units
from lagwise.core.findings import Z_95
from lagwise.core.frequency import Frequency
from lagwise.core.wording import counted, number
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
    if not fitted.estimate.problem.n_regressors and not effects:
        return []
    teller = _Teller(fitted, frequency)
    return [
        *(teller.driver(name, driver) for name, driver in driver_names(effects).items()),
        *(teller.shock(*each) for each in shock_groups(effects.shocks, frequency).items()),
        *teller.calendar(),
        *(teller.season(season.length, waves(effects.seasons)) for season in effects.seasons),
    ]


class _Teller:
    def __init__(self, fitted: FittedModel, frequency: Frequency) -> None:
        estimate = fitted.estimate
        self.fitted, self.problem, self.frequency = fitted, estimate.problem, frequency
        self.units = Units.of(self.problem)
        names, solution = self.problem.names(estimate.orders.constant), estimate.solve()
        self.beta = pd.Series(solution.beta, names, dtype=float)
        self.covariance = pd.DataFrame(solution.beta_covariance, names, names)
        self.errors = fitted.standard_errors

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
        if shock.label:
            subject = f"{shock.label} ({'from ' if shock.kind == 'shift' else ''}{time})"
        else:
            subject = (
                f"The shift from {time}" if shock.kind == "shift" else f"The one-off of {time}"
            )
        return self._sentence(name, subject) if name in self.beta else _left_out(name, subject)

    def calendar(self) -> list[EffectSize]:
        found = []
        for name in self.beta.index:
            if name in _CALENDAR_SUBJECTS:
                subject = _CALENDAR_SUBJECTS[name].format(unit=self.frequency.unit)
                found.append(self._sentence(name, subject))
            elif name.startswith(HOLIDAY):
                holiday = name.removeprefix(HOLIDAY)
                found.append(self._sentence(name, holiday[0].upper() + holiday[1:]))
        return found

    def season(self, length: float, all_waves: list[Wave]) -> EffectSize:
        name = season_name(length, self.frequency)
        own = [wave for wave in all_waves if wave.length == length and wave.name in self.beta]
        if not own:
            return _left_out(name, f"The {name}")
        columns = [wave.name for wave in own]
        beta = self.beta[columns].to_numpy()
        wald = beta @ np.linalg.pinv(self.covariance.loc[columns, columns]) @ beta
        significant = bool(special.chdtrc(len(own), wald) < 0.05)
        steps = np.linspace(0, length, 1000) if length % 1 else np.arange(length)
        pattern = np.column_stack([wave.at(steps) for wave in own]) @ beta
        units = self.units
        sentence = (
            f"The {name} swings from {units.signed(pattern.min())} to "
            f"{units.signed(pattern.max())}{units.proviso}"
            f"{'' if significant else ', which could be chance'}."
        )
        return EffectSize(name, sentence, significant)

    def _sentence(self, name: str, subject: str, when: str = "", step: float = 1.0) -> EffectSize:
        effect, error, units = step * self.beta[name], step * self.errors[name], self.units
        if not (transfer := self.problem.transfer_of(name)).is_plain:
            is_pulse = indicator_kind(self.problem.input_values(name)) == "pulse"
            when = (
                " at first"
                if is_pulse
                else " for each step"
                if transfer.ramp
                else " in the long run"
            )
            if not is_pulse and (gain := self.fitted.response(name).gain):
                effect, error = step * gain[0], step * (gain.upper - gain.lower) / (2 * Z_95)
        if abs(effect) > Z_95 * error:
            verb = "raised" if effect > 0 else "lowered"
            size = units.size_with_range(effect, error)
            sentence = f"{subject} {verb} the level{when} by {size}{units.proviso}."
            return EffectSize(name, sentence, True)
        low, high = units.signed(effect - Z_95 * error), units.signed(effect + Z_95 * error)
        sentence = (
            f"{subject} had no clear effect{when}: {units.signed(effect)} "
            f"({low} to {high}){units.proviso}."
        )
        return EffectSize(name, sentence, False)


def _left_out(name: str, subject: str) -> EffectSize:
    reason = "it does not vary here, or differencing and the other effects already account for it"
    return EffectSize(name, f"{subject} is left out of the model: {reason}.", False)
