"""What each rule earns: the scores with one switched off at a time.

python -m benchmarks.ablation [--on corpus field m3 situations tables] [--only WORD ...]
python -m benchmarks.ablation --five-steps [--only WORD ...]

Each figure is a ratio to that with every rule on, so a rule above 1 earns its place.
"""

import argparse
import importlib
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks import corpus, m3, situations, tables
from lagwise.regressors.breaks.posterior import Breaks
from lagwise.stats.level_regression import Block

FIELD = Path(__file__).resolve().parents[2] / "shared" / "field"
sys.path.insert(0, str(FIELD))
field: Any = importlib.import_module("field")


def no_columns(days: np.ndarray, *_: Any) -> Block:
    return Block("Calendar", np.zeros((len(days), 0)))


# What is replaced, under `lagwise`, and by what.
RULES: dict[str, tuple[str, Any]] = {
    "breaks": ("regressors.adjustment.find_breaks", lambda values, *_: Breaks.none(len(values))),
    "refit after breaks": ("regressors.adjustment.NEGLIGIBLE", np.inf),
    "aftershocks": ("regressors.breaks.posterior.AFTERSHOCKS", 0.0),
    "local spread": ("regressors.breaks.posterior.NEARBY", 10**6),
    "recurring dates": ("regressors.calendar.recurrence.FAMILIES", ()),
    "changed season": ("regressors.calendar.recurrence.season_changes", lambda *_: ()),
    "days of the month": ("regressors.terms.month_day_block", no_columns),
    "weeks of the month": ("regressors.terms.month_wave_block", no_columns),
    "trading days": ("regressors.terms.trading_day_block", no_columns),
    "turn of the year": ("regressors.terms.year_end_block", no_columns),
    "nonlinear drivers": ("regressors.terms.MOST_BENT", 0),
    "steady growth": ("regressors.structure.STEADY", 1e9),
    "growth that slows": ("regressors.structure.trend_kept_up", lambda *_: 1.0),
    "a year that repeats": ("regressors.structure.season_repeated", lambda *_: 1.0),
    "cycles off the calendar": ("regressors.adjustment.FEWEST_FOR_CYCLES", np.inf),
    "benefit of the log": ("regressors.structure.LOG_BENEFIT", 0.0),
    "faded series": ("forecasters.with_effects.FADED", 0.0),
    "variance of effects": ("forecasters.with_effects.VARIANCE_INFLATION", 1.0),
    "overdone SARIMA left out": ("forecasters.sarima_average.CLEARLY_WORSE", np.inf),
    "weights from the errors": ("forecasters.ensemble.MOST_SIGHTINGS", 0),
    "skew": ("evaluation.calibration.SKEW", 1.0),
    "hindsight": ("evaluation.calibration.HINDSIGHT", 1.0),
    "shape of the errors": ("evaluation.calibration.SHAPE_WORTH", np.inf),
}
FIVE_STEP_RULES: dict[str, tuple[str, Any]] = {
    "transforms": ("box_jenkins.identification.TRANSFORM_SAVING", 1.0),
    "margin for a transform": ("box_jenkins.identification.TRANSFORM_SAVING", 0.0),
    "margin for d = 0": ("box_jenkins.identification.STATIONARY_EVIDENCE", 0.0),
    "margin for a term": ("sarima.selection.TERM_MARGIN", 0.0),
    "margin for a drift": ("sarima.selection.DRIFT_MARGIN", 0.0),
    "agreement": ("sarima.selection.MOST_COMPARED", 1),
}


def on_corpus(part: str, kinds: str = "") -> dict[str, float]:
    """`kinds` is a pattern for the kinds of data."""
    table = corpus.cases().loc[lambda each: each["kind"].str.contains(kinds)]
    found = corpus.summary(table, corpus.losses(part, table)).loc["all"]
    return {"corpus": found["error"], "corpus bands": found["quantile_loss"]}


def on_field() -> dict[str, float]:
    found = [field.score(FIELD, task, field.product(True)) for task in field.tasks(FIELD)]
    overall = field.overall(pd.DataFrame(found))
    return {"field": overall["error"], "field bands": overall["quantile_loss"]}


def on_m3(sample: list[m3.Task]) -> dict[str, float]:
    found = pd.DataFrame(map(m3.recommended, sample))
    return {"M3": found["sMAPE"].mean(), "M3 bands": found["MSIS 95"].mean()}


def on_situations() -> dict[str, float]:
    trials = [situations.trial(kind, seed) for kind in situations.KINDS for seed in range(6)]
    return {"situations": situations.summary(pd.DataFrame(trials))["error"]}


def on_tables() -> dict[str, float]:
    with ThreadPoolExecutor(1) as here:  # other processes would have every rule on
        found = tables.scores(["trips", "orange-juice", "tills-daily"], executor=here)
    return {"tables": float(np.exp(np.log(found["SQL"]).mean()))}


def main() -> None:
    parser = argparse.ArgumentParser(description="Each rule switched off in turn.")
    parser.add_argument(
        "--on", nargs="+", default=["corpus", "field", "m3", "situations", "tables"]
    )
    parser.add_argument("--five-steps", action="store_true", help="the SARIMA's rules instead")
    parser.add_argument("--only", nargs="+", default=[""], help="words in the rules' names")
    given = parser.parse_args()
    sets: dict[str, Callable[[], dict[str, float]]] = {
        "corpus": partial(on_corpus, "recommended"),
        "five-steps": partial(on_corpus, "five-steps", "yearly|quarterly|monthly"),
        "field": on_field,
        "m3": partial(on_m3, m3.tasks()[::10]),
        "situations": on_situations,
        "tables": on_tables,
    }
    on, rules = (["five-steps"], FIVE_STEP_RULES) if given.five_steps else (given.on, RULES)

    def measured() -> pd.Series:
        return pd.Series({name: x for each in on for name, x in sets[each]().items()})

    whole = measured()
    print(f"{'every rule':24}", whole.round(3).to_dict(), flush=True)
    for name, (target, replacement) in rules.items():
        if any(word in name for word in given.only):
            with mock.patch(f"lagwise.{target}", replacement):
                print(f"{name:24}", (measured() / whole).round(3).to_dict(), flush=True)


if __name__ == "__main__":
    main()
