"""Series that leave a model nothing to estimate: exact patterns, and very short ones."""

import numpy as np

from lagwise.core.series import difference
from lagwise.core.wording import counted
from lagwise.errors import TooShortError
from lagwise.evaluation.bands import estimation_factor
from lagwise.evaluation.blend import Blend, Part
from lagwise.sarima.estimate import continued
from lagwise.sarima.spec import Preprocessing

FEWEST = 3
FEWEST_TO_MODEL = 8


def plain_forecast(values: np.ndarray, period: int, horizon: int) -> Blend | None:
    """None for a series that needs a model. The values end on an observation."""
    seen = values[~np.isnan(values)]
    if len(seen) < FEWEST:
        raise TooShortError(
            f"There are too few observations to forecast: {len(seen)}. It takes at least "
            f"{FEWEST}. Load a longer series."
        )
    if np.ptp(seen) == 0:
        note = "The series is constant, so the forecast repeats it and the bands have no width."
        return _alone("Constant", np.full(horizon, seen[0]), np.zeros(horizon), note)
    if len(seen) < FEWEST_TO_MODEL:
        return _last_value(seen, horizon)
    return _exact_pattern(values, 1, horizon) or _exact_pattern(values, period, horizon)


def _last_value(seen: np.ndarray, horizon: int) -> Blend:
    step = np.sqrt(np.mean(np.diff(seen) ** 2)) * estimation_factor(len(seen) - 1, 1)
    steps = np.arange(1, horizon + 1)
    note = (
        f"{counted(len(seen), 'observation')} are too few for a model, so the forecast repeats "
        "the last one. Take its bands as a rough guide."
    )
    scale = step * np.sqrt(steps * (1 + steps / len(seen)))
    return _alone("Last value", np.full(horizon, seen[-1]), scale, note)


def _exact_pattern(values: np.ndarray, lag: int, horizon: int) -> Blend | None:
    """A straight line, with a fixed season on it if the lag is one."""
    preprocessing = Preprocessing(D=1, period=lag) if lag > 1 else Preprocessing(d=1)
    changes = difference(values, preprocessing.d, preprocessing.D, lag)
    changes = changes[~np.isnan(changes)]
    if len(changes) < max(lag, FEWEST) or np.isnan(values[-lag:]).any():
        return None
    if np.ptp(changes) > 1e-12 * np.nanmax(np.abs(values)):
        return None
    path = continued(values, preprocessing.polynomial, np.full(horizon, changes.mean()))
    note = (
        "The series has no random variation, so the forecast continues its pattern and the "
        "bands have no width."
    )
    return _alone("Exact pattern", path, np.zeros(horizon), note)


def _alone(name: str, path: np.ndarray, scale: np.ndarray, note: str) -> Blend:
    return Blend(path, scale, np.ones(len(path)), [Part(name, "The only member.", path)], (note,))
