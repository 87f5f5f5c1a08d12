"""Whether a series is stationary by ADF and KPSS together, and whether it is over-differenced."""

from typing import NamedTuple

import numpy as np

from lagwise.core.series import difference
from lagwise.errors import DataError
from lagwise.stats.unit_roots import FEWEST, unit_root_tests

STATIONARY, NON_STATIONARY = "Stationary", "Non-stationary"
DISAGREEMENT, UNTESTED = "Tests disagree", "Cannot be tested"

# By whether ADF finds it stationary, and whether KPSS does.
_VERDICTS = {
    (True, True): (
        STATIONARY,
        "ADF and KPSS agree that the series is stationary: ready for the next step.",
    ),
    (False, False): (NON_STATIONARY, "ADF and KPSS agree that the series is still non-stationary."),
    (True, False): (
        DISAGREEMENT,
        "The tests disagree: ADF says stationary, but KPSS sees the level move.",
    ),
    (False, True): (
        DISAGREEMENT,
        "The tests disagree: KPSS says stationary, but ADF cannot rule out a unit root.",
    ),
}


class Stationarity(NamedTuple):
    verdict: str
    reading: str
    adf_text: str = "–"  # the p-values
    kpss_text: str = "–"


def stationarity(values: np.ndarray) -> Stationarity:
    try:
        adf, _, kpss = unit_root_tests(values)
    except DataError:
        return Stationarity(UNTESTED, "The series is too short or too regular for the tests.")
    verdict, reading = _VERDICTS[adf.finds_stationary, kpss.finds_stationary]
    return Stationarity(verdict, reading, adf.p_text, kpss.p_text)


def over_differencing(values: np.ndarray, d: int, D: int, period: int) -> str | None:
    """A warning if the last difference of either kind added variance instead of removing it."""
    result = difference(values, d, D, period)
    for name, order, fewer in (("d", d, (d - 1, D)), ("D", D, (d, D - 1))):
        if order and len(result) > FEWEST:
            before = difference(values, *fewer, period).var()
            # Differencing white noise doubles its variance; a needed difference lowers it.
            if result.var() > 1.5 * before > 0:
                return (
                    f"This looks over-differenced: {name} = {order} leaves "
                    f"{result.var() / before:.1f} times the variance of {name} = {order - 1}. "
                    f"Try {name} = {order - 1}."
                )
    return None
