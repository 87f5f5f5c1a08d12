"""The corpus of ../shared/corpus, by its own scorer, against the targets.

python -m benchmarks.corpus [recommended] [five-steps] [--sample N] [--worst N]
"""

import argparse
import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "corpus"
MOST_ERROR = {"recommended": 0.93, "five-steps": 0.99}  # as a ratio to Chronos-2's


@cache
def scorer() -> dict[str, Any]:
    return runpy.run_path(str(FOLDER / "corpus.py"))


def cases(sample: int | None = None) -> pd.DataFrame:
    """All, or a seeded sample of that many of each kind."""
    table = scorer()["cases"](FOLDER)
    return table.groupby("kind", sort=False).sample(sample, random_state=0) if sample else table


def losses(part: str, table: pd.DataFrame) -> pd.DataFrame:
    return scorer()["run"](table, scorer()[part.replace("-", "_")])


def summary(table: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """By kind and over all cases, as ratios to Chronos-2."""
    return scorer()["summary"](table, own, scorer()["peers"](FOLDER)["Chronos-2"])


def main() -> None:
    parser = argparse.ArgumentParser(description="lagwise on the corpus.")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(MOST_ERROR)}")
    parser.add_argument("--sample", type=int, help="cases of each kind")
    parser.add_argument("--worst", type=int, default=0, help="list the N worst cases")
    given = parser.parse_args()
    table, missed = cases(given.sample), []
    for part in given.parts or MOST_ERROR:
        own = losses(part, table)
        found = summary(table, own)
        print(f"{part}, {own['cpu_seconds'].sum():.0f} CPU seconds\n{found.round(3).to_string()}\n")
        if given.worst:
            ratio = own["error"] / scorer()["peers"](FOLDER)["Chronos-2"]["error"]
            worst = table[["kind", "source", "series"]].assign(ratio=ratio)
            print(worst.nlargest(given.worst, "ratio").round(1).to_string(), end="\n\n")
        if not given.sample and found["error"]["all"] > MOST_ERROR[part]:
            missed.append(f"The error of {part} is above {MOST_ERROR[part]}.")
    sys.exit(" ".join(missed) or None)


if __name__ == "__main__":
    main()
