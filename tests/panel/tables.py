"""Seeded tables of series, and tasks that workers can import."""

import os
import time

import pandas as pd

from lagwise.io import Source
from tests.simulate import seasonal_sales

KEYS = ["region", "store"]


def long(parts):
    return pd.concat(parts, names=[*KEYS, "month"]).rename("sales").reset_index()


def stores(n=48, **more):
    """Two regions of two stores. Any more are in the South."""
    names = [("North", "Ayr"), ("North", "Oban"), ("South", "Bath"), ("South", "Deal")]
    parts = {key: seasonal_sales(seed, n) * (1 + seed) for seed, key in enumerate(names)}
    return long(parts | {("South", name): series for name, series in more.items()})


def as_file(table, name="stores.csv"):
    return Source(name, table.to_csv(index=False).encode())


def assert_adds_up(made, column="forecast"):
    series = made[made.store != "(all)"]
    for (region, month), total in (
        made[made.store == "(all)"].set_index(["region", "time"])[column].items()
    ):
        members = series[(series.time == month) & ((series.region == region) | (region == "(all)"))]
        assert abs(members[column].sum() - total) <= 1e-12 * members[column].abs().sum()


def square(number):
    """Three is fatal to its process, and four raises."""
    if number == 3:
        time.sleep(0.1)
        os._exit(1)
    print("not an answer")
    return number**2 if number != 4 else 1 / 0
