"""statsforecast's side of `benchmarks.search`."""

import json
import sys
import time
import warnings

import numpy as np
from statsforecast.models import ARIMA
from tqdm import tqdm


def loglik(values: np.ndarray, orders: list[int], period: int) -> float | None:
    p, q, P, Q = orders
    try:
        model = ARIMA((p, 1, q), period, (P, 1, Q), include_mean=False).fit(values)
    except (ValueError, RuntimeError, np.linalg.LinAlgError):
        return None
    return float(model.model_["loglik"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    values, period = np.array(request["values"]), request["period"]
    loglik(values, [1, 1, 1, 1], period)  # its start-up is not timed, as ours is not
    began = time.perf_counter()
    found = [loglik(values, each, period) for each in tqdm(request["orders"], "statsforecast")]
    json.dump({"loglik": found, "seconds": time.perf_counter() - began}, sys.stdout)
