"""The field benchmark of ../shared/field, by its own scorer.

python -m benchmarks.field [recommended] [no-country] [five-steps] [pretrained] [--only TASK ...]

`five-steps` scores the SARIMA that four times Next gives.
"""

import argparse
import runpy
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lagwise import auto_forecast
from lagwise.io import ReadChoices, Source
from lagwise.kernel.warm_up import compile_kernel
from lagwise.regressors import Calendar, Driver, Effects
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "field"
FIVE_STEPS_TARGET = 0.60
COLUMNS = ["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]


def _place(case: Any) -> dict[str, Any]:
    return {key: case.task[key] for key in ("country", "subdivision") if key in case.task}


def recommended(case: Any, with_country: bool = True, pretrained: bool = False) -> np.ndarray:
    place = _place(case) if with_country else {}
    horizon = len(case.actual)
    table = auto_forecast(case.past, horizon, None, case.drivers, pretrained=pretrained, **place)
    return table[COLUMNS].to_numpy()


def five_steps(case: Any) -> np.ndarray:
    """From an uploaded file, with the country and the driver ticked and nothing else touched."""
    table = pd.concat([case.past.rename("value"), case.drivers], axis=1, sort=True)
    source = Source("series.csv", table.rename_axis("time").to_csv().encode())
    drivers = tuple(map(Driver, table.columns[1:]))
    effects = Effects(drivers, Calendar(**_place(case)))
    choices = ReadChoices(value="value", keep_partial=True, absent="gap")
    # A gap at the end is no part of the uploaded series, and is forecast across.
    gap = len(case.past.loc[case.past.last_valid_index() :]) - 1
    analysis = Analysis.of(source, choices, effects=effects, horizon=gap + len(case.actual))
    return SeriesForecast(analysis).forecast()[COLUMNS].to_numpy()[gap:]


PARTS = {
    "recommended": recommended,
    "no-country": partial(recommended, with_country=False),
    "five-steps": five_steps,
    "pretrained": partial(recommended, pretrained=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="lagwise on the field benchmark.")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--only", nargs="+", default=[])
    given = parser.parse_args()
    field = runpy.run_path(str(FOLDER / "field.py"))
    tasks = [
        each for each in field["tasks"](FOLDER) if each["name"] in (given.only or [each["name"]])
    ]
    compile_kernel()
    for part in given.parts or ["recommended", "no-country"]:
        print(f"\n{part}", flush=True)
        scores = {each["name"]: field["score"](FOLDER, each, PARTS[part]) for each in tasks}
        table = pd.DataFrame(scores).T
        table.loc["all"] = field["overall"](table)
        print(table.round(3).to_string(), flush=True)
        if part == "five-steps" and not given.only and table["error"]["all"] > FIVE_STEPS_TARGET:
            sys.exit(f"The five steps' error is above their target of {FIVE_STEPS_TARGET}.")


if __name__ == "__main__":
    main()
