"""How strong a season is, and whether it is more than chance."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.series import fill_gaps, never_observed
from lagwise.core.suggestion import Suggestion

STRONG = 0.64
SIGNIFICANT = 1e-4  # strict, as a needless seasonal difference repeats last year's noise
RECENT_SEASONS = 100  # enough to judge by, and a pattern may drift over more


@dataclass(frozen=True)
class SeasonEvidence:
    strength: float = 0.0
    p_value: float = 1.0

    @property
    def strong(self) -> bool:
        return self.strength > STRONG and self.p_value < SIGNIFICANT


def stl(values: np.ndarray, period: int) -> Any:
    """With R's settings: an 11-season window, and smoothers evaluated every tenth of theirs."""
    from statsmodels.tsa.seasonal import STL

    jump = math.ceil(period / 10)
    smoother = STL(
        values, period, seasonal=11, seasonal_deg=0, trend_jump=2 * jump, low_pass_jump=jump
    )
    return smoother.fit(inner_iter=2)


def strength(component: np.ndarray, remainder: np.ndarray) -> float:
    """The share of their joint variance that the component has (Wang et al. 2006)."""
    joint = np.nanvar(component + remainder)
    return max(0.0, float(1 - np.nanvar(remainder) / joint)) if joint > 0 else 0.0


def season_evidence(values: np.ndarray, period: int) -> SeasonEvidence:
    recent = values[-RECENT_SEASONS * period :]
    if period < 2 or np.isfinite(recent).sum() <= 2 * period:
        return SeasonEvidence()
    filled = fill_gaps(recent, period)
    if not np.diff(filled).std() > 1e-12 * np.abs(filled).max():
        return SeasonEvidence()
    parts = stl(filled, period)
    return SeasonEvidence(strength(parts.seasonal, parts.resid), _p_value(recent, period))


def _p_value(values: np.ndarray, period: int) -> float:
    """An F test that the step-to-step change is the same at every position of the season."""
    changes = np.diff(values)
    seen = np.flatnonzero(np.isfinite(changes))
    changes = changes[seen]
    position = seen % period
    sizes = np.bincount(position, minlength=period)
    groups = np.count_nonzero(sizes)
    if groups < 2 or len(seen) <= groups:
        return 1.0
    means = (np.bincount(position, changes, period) / np.maximum(sizes, 1))[position]
    within = np.sum((changes - means) ** 2) / (len(seen) - groups)
    between = np.sum((means - changes.mean()) ** 2) / (groups - 1)
    return float(special.fdtrc(groups - 1, len(seen) - groups, between / within)) if within else 0.0


def suggest_seasonal_difference(series: pd.Series, period: int) -> Suggestion[int]:
    if period < 2:
        return Suggestion(0, "There is no season to take out.")
    if series.count() < 2 * period + 6:
        return Suggestion(
            0,
            f"A seasonal difference needs {2 * period + 6} values, and there are {series.count()}.",
        )
    if never_observed(series, period).any():
        return Suggestion(0, "One position of the season is never observed.")
    evidence = season_evidence(series.to_numpy(), period)
    measured = f"strength {evidence.strength:.2f}"
    if evidence.strong:
        return Suggestion(1, f"The season is strong ({measured}) and significant.")
    if evidence.strength > STRONG:
        return Suggestion(0, f"The season looks strong ({measured}) but could be chance.")
    return Suggestion(0, f"The season is too weak to difference ({measured}, under {STRONG}).")
