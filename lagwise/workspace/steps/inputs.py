"""What a SARIMA can have a transfer function of: the file's other columns, and marked events."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lagwise.errors import LagwiseError
from lagwise.regressors import Driver
from lagwise.regressors.naming import driver_names, shock_groups, subject_of
from lagwise.sarima.prewhitening import Prewhitened, prewhitened
from lagwise.sarima.transfer import SHAPES, Transfer, indicator_kind, shaped
from lagwise.stats.cross_correlation import CrossCorrelation
from lagwise.workspace.choices import ModelChoices
from lagwise.workspace.steps.study import Study

MOST_SCREENED = 6


class Input(NamedTuple):
    transfer: Transfer  # which has the regressor's name
    driver: Driver | None  # None for a marked event
    kind: str | None  # "step" or "pulse" for an intervention
    is_used: bool = True

    @property
    def label(self) -> str:
        return subject_of(self.transfer.input)

    @property
    def shapes(self) -> dict[Transfer, str]:
        """Those that an intervention of its kind can take, with their names."""
        own = (shape for shape, (kind, *_) in SHAPES.items() if kind == self.kind)
        return {shaped(self.transfer.input, shape): shape.capitalize() for shape in own}


def inputs(study: Study) -> dict[str, Input]:
    """By the regressor's name, with those in use first."""
    effects = study.choices.effects
    columns = study.data.reading.columns
    chosen = {each.input: each for each in study.transfers}
    idle = tuple(Driver(column) for column in columns if column not in study.choices.driver_lags)
    found = {}
    for name, driver in driver_names(replace(effects, drivers=effects.drivers + idle)).items():
        kind = indicator_kind(columns[driver.column].to_numpy())
        found[name] = Input(chosen.get(name, Transfer(name)), driver, kind, driver not in idle)
    for name, (shock, *_) in shock_groups(effects.shocks, study.frequency).items():
        kind = "step" if shock.kind == "shift" else "pulse"
        found[name] = Input(chosen.get(name, Transfer(name)), None, kind)
    return dict(sorted(found.items(), key=lambda pair: not pair[1].is_used))


def with_transfer(study: Study, transfer: Transfer) -> ModelChoices:
    """Its input is put to use."""
    choices = study.choices
    own = inputs(study)[transfer.input]
    if not own.is_used:
        choices = choices.choosing(drivers=(*choices.effects.drivers, own.driver))
    return choices.with_transfer(transfer)


def with_lag(choices: ModelChoices, driver: Driver) -> ModelChoices:
    """A driver's name has its lag in it, so its transfer function is renamed too."""
    drivers = {each.column: each for each in choices.effects.drivers} | {driver.column: driver}
    effects = replace(choices.effects, drivers=tuple(drivers.values()))
    names = dict(zip(driver_names(choices.effects), driver_names(effects), strict=False))
    transfers = (replace(x, input=names.get(x.input, x.input)) for x in choices.transfers)
    return replace(choices, effects=effects, transfers=tuple(transfers))


def cross_correlations(study: Study, driver: Driver) -> Prewhitened:
    column = study.data.reading.columns[driver.column].shift(driver.lag)
    return prewhitened(study.stage.actual, column, study.own_preprocessing)


def promising(study: Study) -> dict[str, CrossCorrelation]:
    """Of the first few columns that are not in use, those with a lag that stands out."""
    idle = [each.driver for each in inputs(study).values() if each.driver and not each.is_used]
    found = {}
    for driver in idle[:MOST_SCREENED]:
        with suppress(LagwiseError):
            found[driver.column] = cross_correlations(study, driver).correlations
    return {column: each for column, each in found.items() if each.lag is not None}
