"""statsforecast's side of the panel benchmark. It runs in the peer's own environment."""

import json
import os
import sys
import time
import warnings

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as on our side

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoARIMA


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    table = pd.concat(
        pd.DataFrame({"unique_id": number, "ds": range(len(values)), "y": values})
        for number, values in enumerate(request["series"])
    )
    engine = StatsForecast([AutoARIMA(season_length=12)], freq=1, n_jobs=request["jobs"])
    started = time.perf_counter()
    made = engine.forecast(df=table, h=request["horizon"], level=[80, 95])
    seconds = time.perf_counter() - started
    forecasts = made["AutoARIMA"].to_numpy().reshape(-1, request["horizon"])
    json.dump({"forecasts": forecasts.tolist(), "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
