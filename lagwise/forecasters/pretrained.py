"""Chronos, a model pretrained on many other series. It needs the `pretrained` extra.

The weights come from huggingface.co or a folder. The series never leaves the machine.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from scipy.interpolate import make_interp_spline

from lagwise.core import mixture
from lagwise.core.distribution import psi_of
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.quiet import quietly
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import SpecError
from lagwise.extras import install_command
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.innovations import require_observations

DEFAULT_WEIGHTS = "amazon/chronos-2"
CONTEXT = 2048  # points
SHARE = 1.0  # in the blend, beside the structural forecast's 1
BATCH = 100  # series and drivers
DOF = 6.0  # of the t that gives its tails
DECILES = [each / 10 for each in range(1, 10)]


def is_installed() -> bool:
    return find_spec("chronos") is not None


def pretrained_members(weights: Any) -> tuple[Member, ...]:
    """None or False for no member, True for the default weights, or their name or folder."""
    if not weights:
        return ()
    method = Pretrained(DEFAULT_WEIGHTS if weights is True else str(weights))
    _pipeline(method.weights)  # an ensemble would leave out a member that cannot load, unsaid
    return (Member(method, SHARE),)


@dataclass(frozen=True)
class Pretrained:
    weights: str = DEFAULT_WEIGHTS
    name: str = "Chronos"
    description: str = "A neural network that was trained on many other series"

    def fit(self, series: TimeSeries) -> "PretrainedFit":
        require_observations(series)
        return PretrainedFit(self.weights, series)


@dataclass(frozen=True, eq=False)
class PretrainedFit(FittedForecaster):
    weights: str
    series: TimeSeries

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Tabulated:
        series = self.series
        drivers = {}
        for name, past in series.drivers.items():
            ahead = np.full(horizon, np.nan)
            if future is not None and name in future:
                ahead[: len(future)] = future[name].to_numpy(float)[:horizon]
            drivers[str(name)] = np.r_[past, ahead]
        table = quantile_tables(self.weights, [(series.array, drivers)], horizon)[0]
        table = table.clip(series.floor)
        index = series.future_index(horizon)
        ties = mixture.psi_correlations(psi_of(np.sqrt(mixture.variance_of(table))))
        return Tabulated(
            index, mixture.SHARES, table, mixture.MASSES @ table, ties, floor=series.floor
        )


def quantile_tables(
    weights: str, series: Sequence[tuple[np.ndarray, Mapping[str, np.ndarray]]], horizon: int
) -> np.ndarray:
    """A table for each series, given by its values and its drivers' with the steps ahead.

    Chronos-2 takes the drivers, and lets the series of a batch learn from each other.
    """
    import torch

    pipeline = _pipeline(weights)
    inputs = list[Any]()
    scales = []
    takes_drivers = type(pipeline).__name__ == "Chronos2Pipeline"
    for values, drivers in series:
        past = values[-CONTEXT:]
        mean, unit = np.nanmean(past), np.nanstd(past) or 1.0  # it works in single precision
        target = torch.tensor((past - mean) / unit).float()
        recent = {name: np.float32(each[-len(past) - horizon :]) for name, each in drivers.items()}
        with_drivers = {
            "target": target,
            "past_covariates": {name: each[:-horizon] for name, each in recent.items()},  # type: ignore[index]
            "future_covariates": {name: each[-horizon:] for name, each in recent.items()},  # type: ignore[index]
        }
        inputs.append(with_drivers if takes_drivers else target)
        scales.append((mean, unit))
    options = {"cross_learning": len(inputs) > 1, "batch_size": BATCH} if takes_drivers else {}
    with quietly():  # about horizons past the one that it was trained on
        found, _ = pipeline.predict_quantiles(inputs, horizon, quantile_levels=DECILES, **options)
    deciles = np.sort([each.double().numpy().reshape(horizon, -1) for each in found])
    # Between and beyond the deciles, quantiles are linear in those of Student's t.
    line = make_interp_spline(special.stdtrit(DOF, DECILES), deciles, k=1, axis=2)
    mean, unit = np.transpose(scales)[..., None, None]
    return mean + unit * line(special.stdtrit(DOF, mixture.SHARES)).swapaxes(1, 2)


@lru_cache(maxsize=1)
def _pipeline(weights: str) -> Any:
    if not is_installed():
        raise SpecError(
            f"The pretrained model is not installed. Run {install_command('pretrained')}."
        )
    from chronos import BaseChronosPipeline

    try:
        return BaseChronosPipeline.from_pretrained(weights, device_map="cpu")
    except (OSError, ValueError) as error:
        raise SpecError(
            f"The weights {weights} could not be loaded ({str(error).splitlines()[0]}). "
            "Check the name and the connection to huggingface.co, or give a folder that holds them."
        ) from None
