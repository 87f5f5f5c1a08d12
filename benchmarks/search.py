"""Speed and quality of the 144-model search, beside statsforecast and a statsmodels loop.

python -m benchmarks.search [--skip-statsmodels]
"""

import argparse
import statistics
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.statespace.sarimax import SARIMAX
from tqdm import tqdm

from benchmarks.peer import run_peer
from lagwise import read_series, search

SHARED = Path(__file__).resolve().parents[2] / "shared"
KEY = ["p", "q", "P", "Q"]
Run = tuple[np.ndarray, float]  # each model's log-likelihood, and seconds


def ours(logs: pd.Series, known: pd.DataFrame, threads: int | None) -> Run:
    seconds = []
    for _ in range(11):
        began = time.perf_counter()
        table = search(logs, threads=threads)
        seconds.append(time.perf_counter() - began)
    return known.merge(table, on=KEY).loglik.to_numpy(), statistics.median(seconds)


def statsforecast(logs: pd.Series, known: pd.DataFrame, period: int) -> Run:
    request = {"values": logs.tolist(), "period": period, "orders": known[KEY].values.tolist()}
    answer = run_peer(Path(__file__).with_name("search_peer.py"), request)
    return np.array(answer["loglik"], dtype=float), answer["seconds"]


def statsmodels_loop(logs: pd.Series, known: pd.DataFrame, period: int) -> Run:
    began, found = time.perf_counter(), []
    for p, q, P, Q in tqdm(known[KEY].values.tolist(), "statsmodels"):
        model = SARIMAX(logs.to_numpy(), order=(p, 1, q), seasonal_order=(P, 1, Q, period))
        try:
            with warnings.catch_warnings(action="ignore"):
                found.append(model.fit(disp=False, cov_type="none").llf)
        except (ValueError, np.linalg.LinAlgError):
            found.append(np.nan)
    return np.array(found), time.perf_counter() - began


def scored(run: Run, known: pd.DataFrame) -> dict[str, float]:
    loglik, seconds = run
    orders = known[KEY].to_numpy()
    nested = (orders[:, None] >= orders[None]).all(axis=2)
    return {
        "seconds": round(seconds, 3),
        "at best known": int((loglik > known.best_known - 0.1).sum()),
        "below a nested": int((nested & (loglik[:, None] < loglik[None] - 0.05)).any(axis=1).sum()),
        "failed": int((~np.isfinite(loglik)).sum()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-statsmodels", action="store_true", help="it takes minutes")
    arguments = parser.parse_args()
    for name in ("air-passengers", "uk-gas"):
        reading = read_series(SHARED / "reference-fits" / f"{name}.csv")
        known = pd.read_csv(SHARED / "search-sketch" / f"best-known-{name}.csv")
        logs = np.log(reading.series)
        runs = {
            "lagwise": ours(logs, known, None),
            "lagwise, one thread": ours(logs, known, 1),
            "statsforecast": statsforecast(logs, known, reading.period),
        }
        if not arguments.skip_statsmodels:
            runs["statsmodels loop"] = statsmodels_loop(logs, known, reading.period)
        table = pd.DataFrame.from_dict({k: scored(run, known) for k, run in runs.items()}, "index")
        table["times ours"] = (table.seconds / table.seconds.iloc[0]).round(1)
        print(f"\n{name}\n{table.to_string()}")


if __name__ == "__main__":
    main()
