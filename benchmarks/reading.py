"""The reader's speed: python -m benchmarks.reading [FOLDER OF AN EARLIER RELEASE]

Ten times the rows may take at most twelve times as long. With a folder, 45,000 hourly points are
also read by both releases in turn.
"""

import gc
import itertools
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from lagwise.io import ReadChoices, Source, read_panel, read_source

SIZES = (20_000, 200_000)
LARGEST_RATIO = 12
REPEATS = 5
ROOT = Path(__file__).resolve().parents[1]
HOURLY = ROOT.parent / "shared" / "real-files" / "pjm-ekpc-hourly.csv"
FRESH_PROCESS = """
import importlib, pathlib, sys, time, pandas
content, times = pathlib.Path(sys.argv[1]).read_bytes(), [time.process_time()]
reader = importlib.import_module(sys.argv[2])
for name in "ab":
    times.append(time.process_time())
    reader.read_source(reader.Source(name, content))
print(*pandas.Series([*times, time.process_time()]).diff()[1:])
"""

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


def compare(earlier: Path) -> None:
    """The least CPU time in fresh processes that have imported pandas."""
    runs: dict[Path, list[list[float]]] = {earlier: [], ROOT: []}
    for folder in [earlier, ROOT] * REPEATS:
        package = "lagwise.io" if (folder / "lagwise" / "io").is_dir() else "lagwise.reading"
        command = [sys.executable, "-c", FRESH_PROCESS, str(HOURLY), package]
        runs[folder].append(list(map(float, subprocess.check_output(command, cwd=folder).split())))
    print(f"| {HOURLY.name} | Earlier | Now | Ratio |\n|---|---|---|---|")
    stages = ("Import", "First reading", "Later reading")
    for stage, old, new in zip(stages, *(np.min(r, axis=0) for r in runs.values()), strict=True):
        print(f"| {stage} | {old:.3f} s | {new:.3f} s | {old / new:.1f} |")
    print()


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
    for folder in sys.argv[1:]:
        compare(Path(folder))
    print(f"| File | {SIZES[0]:,} rows | {SIZES[1]:,} rows | Ratio |\n|---|---|---|---|")
    ratios = []
    for case in (hourly, ledger, long_table, panel):
        small, large = (seconds(case, rows) for rows in SIZES)
        ratios.append(large / small)
        print(f"| {case.__name__} | {small:.2f} s | {large:.2f} s | {ratios[-1]:.1f} |", flush=True)
    return int(max(ratios) > LARGEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
