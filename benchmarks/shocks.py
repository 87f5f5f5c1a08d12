"""How often `propose_shocks` finds a planted shock, and how often it cries wolf.

python -m benchmarks.shocks [--runs 100] [--lengths 60 150 600] [--seed 0]
"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from tqdm import tqdm

from lagwise.effects import propose_shocks
from lagwise.regressors import Shock
from lagwise.sarima.spec import Preprocessing

SIZE = 6.0  # in standard deviations of the innovations
_BURN_IN = 200


class Process(NamedTuple):
    preprocessing: Preprocessing
    ar: tuple[float, ...] = (1.0,)  # lag polynomials, from lag 0
    ma: tuple[float, ...] = (1.0,)


def _seasonal(plain: float, seasonal: float) -> tuple[float, ...]:
    return tuple(np.convolve([1.0, plain], [1.0, *[0.0] * 11, seasonal]))


PROCESSES = {
    "white noise": Process(Preprocessing()),
    "AR(1) 0.5": Process(Preprocessing(), ar=(1, -0.5)),
    "AR(1) 0.9": Process(Preprocessing(), ar=(1, -0.9)),
    "AR(2) 1.0, -0.5": Process(Preprocessing(), ar=(1, -1.0, 0.5)),
    "MA(1) 0.6": Process(Preprocessing(), ma=(1, 0.6)),
    "random walk": Process(Preprocessing(d=1)),
    "ARIMA(0,1,1) -0.6": Process(Preprocessing(d=1), ma=(1, -0.6)),
    "ARIMA(1,1,0) 0.5": Process(Preprocessing(d=1), ar=(1, -0.5)),
    "(1,0,0)(1,0,0)12 0.5, 0.6": Process(Preprocessing(period=12), ar=_seasonal(-0.5, -0.6)),
    "(0,1,1)(0,1,1)12 -0.4, -0.6": Process(
        Preprocessing(d=1, D=1, period=12), ma=_seasonal(-0.4, -0.6)
    ),
}


def simulate(process: Process, n: int, rng: np.random.Generator) -> pd.Series:
    ar = np.convolve(process.ar, process.preprocessing.polynomial)
    return pd.Series(lfilter(process.ma, ar, rng.standard_normal(n + _BURN_IN))[_BURN_IN:])


def trial(process: Process, n: int, rng: np.random.Generator) -> dict[str, bool]:
    """One series as it is, with a spike and with a shift. Only the right kind and date count."""
    clean = simulate(process, n, rng)
    at, size = int(rng.integers(n // 10, n - n // 10)), SIZE * rng.choice([-1, 1])

    def finds(kind: str, touched: np.ndarray) -> bool:
        proposals = propose_shocks(clean + size * touched, process.preprocessing)
        return Shock(kind, str(at)) in [proposal.shock for proposal in proposals]

    return {
        "spikes found": finds("one-off", np.arange(n) == at),
        "shifts found": finds("shift", np.arange(n) >= at),
        "false alarms": bool(propose_shocks(clean, process.preprocessing)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="for each process and length")
    parser.add_argument("--lengths", type=int, nargs="+", default=[60, 150, 600])
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    cases = [(name, n) for name in PROCESSES for n in given.lengths for _ in range(given.runs)]
    outcomes = [trial(PROCESSES[name], n, rng) for name, n in tqdm(cases, disable=None)]
    table = 100 * pd.DataFrame(outcomes, pd.MultiIndex.from_tuples(cases, names=["process", "n"]))
    rates = table.groupby(["process", "n"], sort=False).mean().unstack(sort=False)
    rates.loc["all"] = rates.mean()
    print(rates.round(1).to_string())


if __name__ == "__main__":
    main()
