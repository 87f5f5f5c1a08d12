"""How long people wait, beside release 1.0.0 in the same run.

python -m benchmarks.waiting [hourly] [daily] [report] [fresh] [tabs] [--alone]
"""

import argparse
import json
from pathlib import Path

import pandas as pd

from benchmarks.release import RELEASE, ROOT, SHARED, run_in

PROBE = Path(__file__).with_name("waiting_probe.py")
PARTS = ("hourly", "daily", "report", "fresh", "tabs")
REPEATS = {"daily": 3, "fresh": 3}  # short times vary most, so they are medians


def main() -> None:
    parser = argparse.ArgumentParser(description="Waiting times, beside release 1.0.0.")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--alone", action="store_true", help="leave 1.0.0 out")
    given = parser.parse_args()
    trees = {"now": ROOT} if given.alone else {"1.0.0": RELEASE, "now": ROOT}
    hourly = SHARED / "real-files" / "pjm-ekpc-hourly.csv"
    for part in given.parts or PARTS:
        runs = [
            pd.DataFrame(
                {
                    name: json.loads(run_in(tree, PROBE, part, hourly))
                    for name, tree in trees.items()
                }
            )
            for _ in range(REPEATS.get(part, 1))
        ]
        table = pd.concat(runs).groupby(level=0, sort=False).median()
        if not given.alone:
            table["times"] = table["1.0.0"] / table["now"]
        print(f"\n{part}\n{table.round(1).to_string()}", flush=True)


if __name__ == "__main__":
    main()
