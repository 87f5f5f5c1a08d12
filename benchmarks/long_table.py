"""Time and memory to read a long Parquet table: python -m benchmarks.long_table [SERIES]"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from lagwise.io import MAX_PANEL_BYTES, ReadChoices, read_panel
from lagwise.panel.collection import Collection

DAYS = pd.date_range("2020-01-01", "2024-12-31")


def write(path: Path, count: int) -> None:
    rng, owners = np.random.default_rng(0), np.arange(count).repeat(len(DAYS))
    table = {
        "store": pd.Categorical.from_codes(owners // 300, [f"Store {n}" for n in range(count)]),
        "item": pd.Categorical.from_codes(owners % 300, [f"Item {n}" for n in range(300)]),
        "date": np.tile(DAYS, count),
        "units": rng.poisson(rng.lognormal(1, 1, count)[owners]),
    }
    pd.DataFrame(table).to_parquet(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path, count = Path(folder) / "long.parquet", int(sys.argv[1]) if sys.argv[1:] else 30_000
        writer = multiprocessing.Process(target=write, args=(path, count))
        writer.start()
        writer.join()
        began = time.perf_counter()
        found = Collection(read_panel(path, ReadChoices(), limit=MAX_PANEL_BYTES))
        seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF)
        print(f"{len(found.spans):,} series: {seconds:.0f} s, {peak.ru_maxrss / 2**20:.1f} GB")
