"""statsforecast's side of the M3 benchmark. It runs in the peer's own environment."""

import json
import sys
import time
import warnings
from typing import Any

import numpy as np
from statsforecast import models

COLUMNS = {
    "forecast": "mean",
    "lower_80": "lo-80",
    "upper_80": "hi-80",
    "lower_95": "lo-95",
    "upper_95": "hi-95",
}


def forecast(method: str, task: dict[str, Any]) -> dict[str, Any]:
    model = getattr(models, method)(season_length=task["period"])
    started = time.process_time()
    result = model.forecast(np.array(task["values"]), task["horizon"], level=[80, 95])
    seconds = time.process_time() - started
    table = {ours: np.asarray(result[theirs]).tolist() for ours, theirs in COLUMNS.items()}
    return {"table": table, "seconds": seconds}


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    method, tasks = request["method"], request["tasks"]
    forecast(method, tasks[0])  # start-up is not timed, on either side
    json.dump({"results": [forecast(method, task) for task in tasks]}, sys.stdout)


if __name__ == "__main__":
    main()
