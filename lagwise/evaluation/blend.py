"""SARIMA averages and smoothing methods combined, for plain values that end on an observation."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.evaluation.bands import Trial, calibrated_scale, errors_from, trial_cuts
from lagwise.evaluation.sarima_average import Average, averages, error_with_log
from lagwise.evaluation.smoothing import smoothed_forecasts

SHARES = np.array([0.5, 0.25, 0.25])  # of SARIMA, Theta and the damped trend
TRIALS, LONG_TRIALS = 8, 16
PLENTY = 200  # points, from which past errors are taken at face value
LUCK = 3.0  # with fewer, a method may err this many times as much as the best by chance
CLEARLY_WORSE = 1.2  # the log is left out if it makes errors this many times larger
FADED = 0.5  # of a series' root mean square
RUNAWAY = 3.0  # growth in logs compounds: it stops at this multiple of the peak or the others
SHARPNESS = 4  # a method with 19% more error than the best keeps half its share


class Part(NamedTuple):
    name: str
    detail: str
    path: np.ndarray


class Blend(NamedTuple):
    centre: np.ndarray
    scale: np.ndarray
    psi: np.ndarray
    parts: list[Part]
    notes: tuple[str, ...] = ()

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Blend":
        """With the centre and each member's path changed."""
        parts = [part._replace(path=change(part.path)) for part in self.parts]
        return self._replace(centre=change(self.centre), parts=parts)


class _Forecasts(NamedTuple):
    by_preprocessing: dict[Average, np.ndarray]
    by_method: np.ndarray  # one row for each of SHARES
    relative: np.ndarray  # the log families' part of the variance, as a share of the squared level
    absolute: np.ndarray  # the other families' part

    def blended(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre and its deviation, from the families' mean variance and the disagreement."""
        centre = shares @ self.by_method
        disagreement = shares @ (self.by_method - centre) ** 2 / 2
        return centre, np.sqrt(self.absolute + self.relative * centre**2 + disagreement)


def blend(values: np.ndarray, period: int, horizon: int) -> Blend:
    """Made with the largest size at 1, so that not even the mean of the logs depends on units."""
    unit = np.nanmax(np.abs(values))
    found = _choose_scale(values / unit, period, horizon)
    return found.mapped(lambda path: unit * path)._replace(scale=unit * found.scale)


def _choose_scale(values: np.ndarray, period: int, horizon: int) -> Blend:
    sarimas = averages(values, period)
    with_log = _error_with_log(sarimas)
    if with_log < 1 and _has_faded(values, period):
        return _blend_of_logs(np.log(values), period, horizon)
    if with_log > CLEARLY_WORSE:
        sarimas = [each for each in sarimas if not each.preprocessing.transform.is_log]
    return _blend(sarimas, values, period, horizon)


def _blend_of_logs(logs: np.ndarray, period: int, horizon: int) -> Blend:
    """None of the logs is above zero, so no member takes a second log."""
    found = _blend(averages(logs, period), logs, period, horizon)
    found = found.mapped(lambda path: np.exp(np.minimum(path, np.log(RUNAWAY))))
    note = "The series has fallen far below its usual level, so every member works on its log."
    return found._replace(scale=found.centre * found.scale, notes=(note,))


def _error_with_log(sarimas: Sequence[Average]) -> float:
    on_changes = {
        each.preprocessing.transform.is_log: each.best for each in sarimas if each.preprocessing.d
    }
    return error_with_log(on_changes[False], on_changes[True]) if len(on_changes) == 2 else 1.0


def _has_faded(values: np.ndarray, period: int) -> bool:
    """Trends and errors measured in units would then dwarf what is left of the series."""
    return bool(np.nanmean(values[-max(period, 3) :]) < FADED * np.sqrt(np.nanmean(values**2)))


def _blend(sarimas: Sequence[Average], values: np.ndarray, period: int, horizon: int) -> Blend:
    ahead = _forecasts(sarimas, values, period, horizon)
    past = _past_forecasts(sarimas, values, period, horizon)
    shares = _shares(values, past)
    centre, deviation = ahead.blended(shares)
    trials = [Trial(cut, *forecasts.blended(shares)) for cut, forecasts in past.items()]
    scale = calibrated_scale(deviation, values, trials)
    psi = min(sarimas, key=lambda each: each.preprocessing.d).best.psi(horizon)
    return Blend(centre, scale, psi, _parts(ahead, shares))


def _forecasts(
    sarimas: Sequence[Average], values: np.ndarray, period: int, horizon: int
) -> _Forecasts:
    by_preprocessing, variances = {}, np.zeros((2, horizon))
    for average in dict.fromkeys(sarimas):
        centre, deviation = average.predict(horizon)
        transform = average.preprocessing.transform
        by_preprocessing[average] = transform.invert(centre)
        variances[int(transform.is_log)] += deviation**2 * sarimas.count(average) / len(sarimas)
    by_preprocessing = _reined_in(by_preprocessing, float(np.nanmax(values)))
    median = np.median([by_preprocessing[average] for average in sarimas], axis=0)
    by_method = np.array([median, *smoothed_forecasts(values, period, horizon)])
    return _Forecasts(by_preprocessing, by_method, relative=variances[1], absolute=variances[0])


def _reined_in(paths: dict[Average, np.ndarray], peak: float) -> dict[Average, np.ndarray]:
    in_units = {
        each: path for each, path in paths.items() if not each.preprocessing.transform.is_log
    }
    ceiling = RUNAWAY * np.max(list(in_units.values()), axis=0, initial=peak)
    return {each: in_units.get(each, np.minimum(path, ceiling)) for each, path in paths.items()}


def _past_forecasts(
    sarimas: Sequence[Average], values: np.ndarray, period: int, horizon: int
) -> dict[int, _Forecasts]:
    found = {}
    for cut in trial_cuts(values, period, LONG_TRIALS if len(values) >= PLENTY else TRIALS):
        with suppress(LagwiseError):  # an early stretch may be too short or flat
            refitted = {each: each.refitted(values[:cut]) for each in dict.fromkeys(sarimas)}
            earlier = [refitted[each] for each in sarimas]
            found[cut] = _forecasts(earlier, values[:cut], period, horizon)
    return found


def _shares(values: np.ndarray, past: dict[int, _Forecasts]) -> np.ndarray:
    """A method loses weight by as much as its past errors exceed the best one's beyond luck."""
    if not past:
        return SHARES
    errors = [
        [errors_from(values, cut, row) for row in each.by_method] for cut, each in past.items()
    ]
    totals = np.nansum(np.abs(errors), axis=(0, 2))
    if not totals.all():
        return SHARES
    luck = LUCK if len(values) < PLENTY else 1.0
    shares = SHARES * np.minimum(luck * totals.min() / totals, 1) ** SHARPNESS
    return shares / shares.sum()


def _parts(ahead: _Forecasts, shares: np.ndarray) -> list[Part]:
    parts = [
        Part(
            _preprocessing_name(average),
            f"{counted(len(average.estimates), 'model')} weighted by AICc, led by "
            f"{average.best.model.label}. The SARIMA median makes {shares[0]:.0%} of the blend.",
            path,
        )
        for average, path in ahead.by_preprocessing.items()
    ]
    smoothers = {
        "Theta": "The smoothed level with half the long-run trend",
        "Damped trend": "The smoothed level with a trend that fades",
    }
    return parts + [
        Part(name, f"{detail}; {share:.0%} of the blend.", path)
        for (name, detail), share, path in zip(
            smoothers.items(), shares[1:], ahead.by_method[1:], strict=True
        )
    ]


def _preprocessing_name(average: Average) -> str:
    preprocessing = average.preprocessing
    subject = "changes" if preprocessing.d else "levels"
    return f"SARIMA on {'log ' if preprocessing.transform.is_log else ''}{subject}"
