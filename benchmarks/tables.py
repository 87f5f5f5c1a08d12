"""`forecast_many` on the table benchmark in ../shared/tables, and on one very large table.

python -m benchmarks.tables [accuracy] [speed] [totals] [pretrained] [large] [--only NAME ...]
"""

import argparse
import importlib
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import lagwise

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT.parent / "shared" / "tables"
EARLIER = "cd2be32"  # release 2.0.0, which fits each series alone
TIMED = ("orange-juice", "pasta-promotions", "stock-outs")
CROSSING = ("trips", "orange-juice")
sys.path.insert(0, str(FOLDER))
scorer: Any = importlib.import_module("tables")


def scores(names: list[str] | None, **options: Any) -> pd.DataFrame:
    tasks = [each for each in scorer.tasks(FOLDER) if each["name"] in (names or [each["name"]])]
    found = {}
    with mock.patch(
        "lagwise.forecast_many", partial(lagwise.forecast_many, **options), create=True
    ):
        for task in tasks:
            before = cpu_seconds()
            own = scorer.score(FOLDER, task, scorer.product)
            ratios = scorer.against_chronos(pd.DataFrame({task["name"]: own}).T, FOLDER)
            found[task["name"]] = (
                own | dict(ratios.add_suffix(" ratio")) | {"CPU s": cpu_seconds() - before}
            )
            print(
                task["name"],
                {name: round(x, 3) for name, x in found[task["name"]].items()},
                flush=True,
            )
    table = pd.DataFrame(found).T
    print("As a ratio to Chronos-2:", scorer.against_chronos(table, FOLDER).round(3).to_dict())
    return table


def cpu_seconds() -> float:
    """Of this process and its workers."""
    return sum(os.times()[:4])


def speed() -> None:
    """The same command on this tree and on the earlier release, one after the other."""
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", EARLIER, "lagwise"], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", earlier], input=archive, check=True)
        for name, tree in (("This tree", ROOT), (EARLIER, earlier)):
            settings = os.environ | {"PYTHONPATH": str(tree), "OPENBLAS_NUM_THREADS": "1"}
            run = partial(subprocess.run, env=settings, cwd=FOLDER, check=True, capture_output=True)
            run(
                [
                    sys.executable,
                    "-c",
                    "import lagwise; lagwise.auto_forecast([1, 3, 2] * 9 + [5], 1)",
                ]
            )
            before = cpu_seconds()
            run([sys.executable, "tables.py", "--only", *TIMED])
            print(f"{name}: {cpu_seconds() - before:.0f} CPU seconds", flush=True)


def totals() -> None:
    """The error of the crossed totals in the last window, reconciled over summed."""
    for task in (each for each in scorer.tasks(FOLDER) if each["name"] in CROSSING):
        window, actual = list(scorer.windows(FOLDER, task))[-1]
        keys, rows = task["keys"], pd.concat([window.past, window.future])
        given = {"by": keys, "time": "time", "value": "value", "regressors": task["drivers"]}
        errors = []
        for option in ("crossed", False):
            made = lagwise.forecast_many(rows, task["horizon"], totals=option, **given)
            both = (
                window.future.assign(actual=actual)
                .dropna(subset="actual")
                .merge(made, on=[*keys, "time"])
            )
            miss = both["mean"] - both["actual"]
            levels = [["time"], *([key, "time"] for key in keys)]
            errors.append([miss.groupby([both[x] for x in by]).sum().abs().mean() for by in levels])
        ratios = dict(
            zip(["all", *keys], np.divide(errors[0], errors[1]).round(3).tolist(), strict=True)
        )
        print(task["name"], ratios, flush=True)


def large(series: int) -> None:
    """Daily series of five years from Parquet, with totals and three backtests."""
    from benchmarks.long_table import write

    with tempfile.TemporaryDirectory() as folder:
        writer = multiprocessing.Process(
            target=write, args=(path := Path(folder) / "sales.parquet", series)
        )
        writer.start()  # so that its memory does not count
        writer.join()
        began = time.perf_counter()
        lagwise.forecast_many(path, 28, by=["store", "item"], totals=True, origins=3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{series:,} series: {time.perf_counter() - began:.0f} s, {peak:.1f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="forecast_many on real tables.")
    parser.add_argument("parts", nargs="*", default=["accuracy"])
    parser.add_argument("--only", nargs="+", help="tasks, for accuracy and pretrained")
    parser.add_argument("--series", type=int, default=30_000, help="for large")
    given = parser.parse_args()
    parts = {
        "accuracy": partial(scores, given.only),
        "pretrained": partial(scores, given.only, pretrained=True),
        "speed": speed,
        "totals": totals,
        "large": partial(large, given.series),
    }
    for part in given.parts:
        parts[part]()  # type: ignore[operator]


if __name__ == "__main__":
    main()
