"""The reader's speed: python -m benchmarks.reading

Ten times the rows may take at most twelve times as long.
"""

import gc
import itertools
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from lagwise.io import ReadChoices, Source, read_panel, read_source

SIZES = (20_000, 200_000)
LARGEST_RATIO = 12
REPEATS = 5

Case = Callable[[int], tuple[str, ReadChoices]]
_fresh_names = map(str, itertools.count())  # A new name keeps the reader's cache out of it.


def amounts(rows: int) -> pd.Series:
    return pd.Series(np.random.default_rng(0).uniform(0, 50_000, rows).round(2))


def hourly(rows: int) -> tuple[str, ReadChoices]:
    times = pd.date_range("2000-01-01", periods=rows, freq="h")
    return amounts(rows).set_axis(times).rename("load").to_csv(), ReadChoices()


def ledger(rows: int) -> tuple[str, ReadChoices]:
    minutes = np.random.default_rng(1).integers(0, 5 * 365 * 1_440, rows)
    times = pd.Timestamp("2015-01-01") + pd.to_timedelta(minutes, "min")
    euros = amounts(rows).map("{:,.2f} €".format).str.translate(str.maketrans(",.", ".,"))
    table = pd.DataFrame({"Datum": times.strftime("%d.%m.%Y %H:%M"), "Betrag": euros})
    return table.to_csv(sep=";", index=False), ReadChoices(aggregate="sum", frequency="weekly")


def long_table(rows: int) -> tuple[str, ReadChoices]:
    days = pd.date_range("2000-01-01", periods=rows // 50)
    index = pd.MultiIndex.from_product([range(1, 51), days], names=["store", "date"])
    text = amounts(rows).set_axis(index).rename("sales").to_csv()
    return text, ReadChoices(where=(("store", "7"),))


def panel(rows: int) -> tuple[str, ReadChoices]:
    months = pd.date_range("2020-01-01", periods=20, freq="MS")
    index = pd.MultiIndex.from_product([range(rows // 20), months], names=["unique_id", "ds"])
    return amounts(rows).set_axis(index).rename("y").to_csv(), ReadChoices()


def seconds(case: Case, rows: int) -> float:
    """The least CPU time of a few readings."""
    text, choices = case(rows)
    timings = []
    for _ in range(REPEATS):
        source = Source(next(_fresh_names), text.encode())
        gc.collect()
        start = time.process_time()
        (read_panel if case is panel else read_source)(source, choices)
        timings.append(time.process_time() - start)
    return min(timings)


def main() -> int:
    print(f"| File | {SIZES[0]:,} rows | {SIZES[1]:,} rows | Ratio |\n|---|---|---|---|")
    ratios = []
    for case in (hourly, ledger, long_table, panel):
        small, large = (seconds(case, rows) for rows in SIZES)
        ratios.append(large / small)
        print(f"| {case.__name__} | {small:.2f} s | {large:.2f} s | {ratios[-1]:.1f} |", flush=True)
    return int(max(ratios) > LARGEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
