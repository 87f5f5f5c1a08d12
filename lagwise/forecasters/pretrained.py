"""Chronos, a model pretrained on many other series. It needs the `pretrained` extra.

The weights come from huggingface.co or a folder. The series never leaves the machine.
"""

from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.distribution import LocationScale, psi_of
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.quiet import quietly
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.errors import SpecError
from lagwise.extras import install_command
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.innovations import require_observations

DEFAULT_WEIGHTS = "amazon/chronos-2"
CONTEXT = 2048  # points
SHARE = 1.0  # in the ensemble, beside the policy's weights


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

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        import torch

        series, values = self.series, self.series.array[-CONTEXT:]
        mean, unit = np.nanmean(values), np.nanstd(values) or 1.0  # it works in single precision
        pipeline, past = _pipeline(self.weights), torch.tensor((values - mean) / unit).float()
        with quietly():  # about horizons past the one that it was trained on
            found, _ = pipeline.predict_quantiles([past], horizon, quantile_levels=[0.1, 0.5, 0.9])
        low, centre, high = mean + unit * found[0].double().numpy().reshape(horizon, 3).T
        deviation = np.abs(high - low) / (2 * special.ndtri(0.9))
        index, psi = series.future_index(horizon), psi_of(deviation)
        return LocationScale(index, Transform(), centre, deviation, psi, floor=series.floor)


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
