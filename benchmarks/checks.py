"""How often `check` flags ordinary values, and values that are cut by an eighth or by half."""

import argparse

import pandas as pd

from benchmarks import corpus
from lagwise import auto_fit
from lagwise.core.timeseries import time_series
from lagwise.evaluation.surprises import against, points_in

SHARES = {"as they were": 1, "cut by an eighth": 7 / 8, "cut by half": 1 / 2}


def flags(values: pd.Series, known: int) -> dict[str, bool]:
    """For the usual span after the first `known` values. One forecast serves every cut."""
    frequency = time_series(values.iloc[:known])[0].frequency
    actual = values.to_numpy()[known:][: points_in(None, frequency, len(values))]
    made = auto_fit(values.iloc[:known]).distribution(len(actual))
    return {
        name: bool(against(made, actual * share, frequency)["unusual"].any())
        for name, share in SHARES.items()
    }


def victoria() -> pd.DataFrame:
    path = corpus.FOLDER.parent / "field" / "victoria-load.csv"
    load = pd.read_csv(path, index_col=0, parse_dates=True)["Demand"]
    days = pd.date_range("2014-01-01", "2014-12-30")
    found = pd.DataFrame([flags(load, int(load.index.searchsorted(day))) for day in days])
    is_winter = days.month.isin([6, 7, 8]) & (days.day_of_week < 5)
    return pd.DataFrame({"all days": found.mean(), "winter weekdays": found[is_winter].mean()}).T


def on_corpus(sample: int | None) -> pd.DataFrame:
    cases, rows = corpus.cases(sample), []
    for _, case in cases.iterrows():
        times = pd.date_range(case["start"], periods=len(case["values"]), freq=case["frequency"])
        rows.append(flags(pd.Series(case["values"], times), len(times) - case["horizon"]))
    found = pd.DataFrame(rows, cases["kind"])
    return pd.concat([found.groupby("kind").mean(), found.mean().to_frame("all").T])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="cases of each kind; default: all")
    print(on_corpus(parser.parse_args().sample).round(3), flush=True)
    print(victoria().round(3))


if __name__ == "__main__":
    main()
