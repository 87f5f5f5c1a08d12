"""Time and peak memory of the search and the final fit, from short series to long ones.

python -m benchmarks.scale
"""

import resource
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from tqdm import tqdm

from lagwise import fit, search
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.search import Search
from lagwise.sarima.spec import Preprocessing


class Case(NamedTuple):
    name: str
    points: int
    period: int
    gap_every: int = 0
    regressors: int = 0


CASES = [
    Case("monthly", 144, 12),
    Case("monthly", 1440, 12),
    Case("monthly", 144, 12, regressors=20),
    Case("monthly", 1440, 12, regressors=20),
    Case("weekly", 520, 52),
    Case("daily", 3650, 7),
    Case("hourly", 4500, 24, gap_every=500),
    Case("hourly", 45000, 24, gap_every=500),
]


def simulated(case: Case) -> tuple[pd.Series, pd.DataFrame | None]:
    """From (1,1,1)(0,1,1), seeded."""
    rng, between = np.random.default_rng(0), np.zeros(case.period - 1)
    ma = np.convolve([1, -0.7], np.r_[1, between, -0.7])
    ar = np.convolve([1, -1.3, 0.3], np.r_[1, between, -1])
    values = lfilter(ma, ar, rng.standard_normal(case.points))
    drivers = rng.standard_normal((case.points + 2 * case.period, case.regressors))
    values += drivers[: case.points].sum(axis=1)
    if case.gap_every:
        values[case.gap_every // 2 :: case.gap_every] = np.nan
    return pd.Series(values), pd.DataFrame(drivers) if case.regressors else None


def measure(case: Case) -> dict[str, object]:
    fit(simulated(CASES[0])[0], (1, 1, 1)).standard_errors.sum()  # imports and compiled code
    series, regressors = simulated(case)
    began = time.perf_counter()
    table = search(series, period=case.period, regressors=regressors)
    searched = time.perf_counter()
    model = fit(series, (1, 1, 1), (0, 1, 1), case.period, regressors=regressors)
    model.forecast(2 * case.period)
    model.standard_errors.sum()
    return case._asdict() | {
        "search s": round(searched - began, 2),
        "fit s": round(time.perf_counter() - searched, 2),
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "models": len(table),
    }


def cancelling(case: Case) -> float:
    """The longest that a search goes on after it is told to stop, of five tries."""
    preprocessing, waits = Preprocessing(d=1, D=1, period=case.period), list[float]()
    for _ in range(5):
        run = Search([Estimator(PreparedSeries(simulated(case)[0], preprocessing))], Ranges().grid)
        thread = threading.Thread(target=run.run)
        thread.start()
        time.sleep(5 + len(waits))
        run.stop.set()
        told = time.perf_counter()
        thread.join()
        waits.append(time.perf_counter() - told)
    return max(waits)


def main() -> None:
    # A fresh process for each case, so that its peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(tqdm(pool.map(measure, CASES), total=len(CASES)))
    print(pd.DataFrame(rows).to_string(index=False))
    print(f"cancelling the last search takes at most {cancelling(CASES[-1]):.2f} s")


if __name__ == "__main__":
    main()
