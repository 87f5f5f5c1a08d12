"""statsforecast's side of `throughput.py`. It runs in the peer's own environment."""

import json
import os
import sys
import warnings

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as on our side

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    table = pd.read_csv(request["path"], parse_dates=["ds"])
    engine = StatsForecast([AutoETS(season_length=12)], freq="MS")
    engine.forecast(df=table, h=request["horizon"], level=[80, 95])
    engine.cross_validation(request["horizon"], table, n_windows=request["origins"])
    json.dump({}, sys.stdout)


if __name__ == "__main__":
    main()
