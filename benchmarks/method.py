"""Times subset lags and transfer functions on 150 points: python -m benchmarks.method."""

import timeit
import warnings
from typing import Any

import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from lagwise import fit
from tests.simulate import arma

LAGS = [1, 2, 4, 10, 11]
cycles = arma(0, 150, [1.1, -0.35, 0, -0.12, 0, 0, 0, 0, 0, 0.35, -0.39])
lead = np.cumsum(arma(1, 150, ma=[-0.45]))
sales = lfilter([0, 0, 0, 4.7], [1, -0.73], lead) + np.cumsum(arma(2, 150, ma=[-0.6]))
inputs: dict[str, Any] = {"regressors": {"lead": lead}, "transfer": {"lead": (3, 0, 1)}}
FITS = {
    "Subset AR, lagwise": lambda: fit(cycles, (LAGS, 0, 0), constant=True),
    "Subset AR, statsmodels": lambda: SARIMAX(cycles, order=(LAGS, 0, 0), trend="c").fit(disp=0),
    "Transfer function, lagwise": lambda: fit(sales, (0, 1, 1), constant=True, **inputs),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, run in FITS.items():
        print(f"{name}: {1000 * min(timeit.repeat(run, number=1, repeat=7)):.0f} ms")
