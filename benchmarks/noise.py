"""How often the recommended forecast finds a break, a holiday or a sharp effect in mere noise.

python -m benchmarks.noise [--count N]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lagwise.core.timeseries import time_series
from lagwise.forecasters.structural import Structural

LENGTHS = {"MS": (30, 150), "W": (110, 260), "D": (200, 1300)}
PROCESSES = {"noise": 0.0, "AR(1)": 0.6, "random walk": 1.0}


def has_finding(frequency: str, persistence: float, rng: np.random.Generator) -> bool:
    """A note names every finding. An effect of two deviations counts too, named or not."""
    n = int(rng.integers(*LENGTHS[frequency]))
    values = lfilter([1], [1, -persistence], rng.standard_normal(n))
    start = pd.Timestamp("2005") + pd.Timedelta(days=int(rng.integers(3000)))
    series = pd.Series(200 + values, pd.date_range(start, periods=n, freq=frequency))
    fitted = Structural().fit(time_series(series)[0])
    effects = fitted.components(365 if frequency == "D" else 52).iloc[:, 1:].sum(axis=1)
    return bool(fitted.notes(1) or effects.diff().abs().max() > 2 * values.std())


def main() -> None:
    parser = argparse.ArgumentParser(description="Findings in noise.")
    parser.add_argument("--count", type=int, default=100, help="of each frequency and process")
    count, rng = parser.parse_args().count, np.random.default_rng(0)
    found = {
        name: {
            x: np.mean([has_finding(x, persistence, rng) for _ in range(count)]) for x in LENGTHS
        }
        for name, persistence in PROCESSES.items()
    }
    print(pd.DataFrame(found), f"All: {pd.DataFrame(found).mean(axis=None):.3f}", sep="\n")


if __name__ == "__main__":
    main()
