"""`forecast_many` on the table benchmark in ../shared/tables.

python -m benchmarks.tables [accuracy] [totals] [pretrained] [--only NAME ...]
"""

import argparse
import importlib
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import lagwise

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT.parent / "shared" / "tables"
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


def main() -> None:
    parser = argparse.ArgumentParser(description="forecast_many on real tables.")
    parser.add_argument("parts", nargs="*", default=["accuracy"])
    parser.add_argument("--only", nargs="+", help="tasks, for accuracy and pretrained")
    given = parser.parse_args()
    parts = {
        "accuracy": partial(scores, given.only),
        "pretrained": partial(scores, given.only, pretrained=True),
        "totals": totals,
    }
    for part in given.parts:
        parts[part]()  # type: ignore[operator]


if __name__ == "__main__":
    main()
