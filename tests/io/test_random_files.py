"""Seeded properties: random series in random layouts read back, and damage never crashes."""

import csv
import io
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from lagwise.errors import LagwiseError

DAYS = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%Y%m%d",
    "%d-%b-%y",
]
HOURS = ["%Y-%m-%dT%H:%M:%S", "%d %b %Y %H:%M", "%b %d %Y %I:%M %p", "%Y-%m-%d|%H:%M"]
DATE_LAYOUTS = {
    "15min": HOURS,
    "h": HOURS,
    "D": [*DAYS, "%Y|%m|%d"],
    "B": DAYS,
    "W-MON": [*DAYS, "%G-W%V"],
    "MS": [*DAYS, "%Y-%m", "%b-%y", "%B %Y", "%YM%m", "%Y|%m", "%Y|%B", "%m/%Y"],
    "QS": DAYS,
    "YS": ["%Y", "%Y-%m-%d"],
}
TIME_HEADERS = {"%Y-%m-%d|%H:%M": ["Date", "Time"]}


def random_series(rng):
    step = rng.choice(list(DATE_LAYOUTS))
    start = pd.Timestamp("1960-01-01") + pd.Timedelta(days=rng.randrange(9_000))
    index = pd.date_range(start, periods=rng.randrange(30, 60), freq=step)
    scale = 10 ** rng.randrange(1, 7)
    series = pd.Series([round(rng.uniform(-0.2, 1) * scale, 2) for _ in index], index)
    series.iloc[rng.sample(range(1, len(index) - 1), rng.randrange(4))] = np.nan
    return series, rng.choice(DATE_LAYOUTS[step])


def number_writer(rng):
    marks = str.maketrans(
        dict(zip(",.", rng.choice([("", "."), ("", ","), ",.", ".,", " ,", "'."]), strict=True))
    )
    dress, negative = rng.choice(["{}", "${}", "{} €", "{}%"]), rng.choice(["-{}", "({})"])
    marker = rng.choice(["", "NA", ":", ".", "#N/A"])

    def write(value):
        text = dress.format(f"{abs(value):,.2f}".translate(marks))
        return marker if np.isnan(value) else negative.format(text) if value < 0 else text

    return write


def random_file(rng, series, layout):
    write = number_writer(rng)
    parts = layout.count("|") + 1
    header = TIME_HEADERS.get(layout, ["Date"] if parts == 1 else ["Year", "Month", "Day"][:parts])
    kept = series.dropna() if rng.random() < 0.5 else series
    rows = [[*time.strftime(layout).split("|"), write(value)] for time, value in kept.items()]
    rng.choice([list.reverse, rng.shuffle, len])(rows)
    rows.insert(0, [*header, "Größe"])
    if rng.random() < 0.3:
        rows = [[row[-1], "north" if n else "Region", *row[:-1]] for n, row in enumerate(rows)]
    above = rng.choice([[], [["Monthly report"], []], [["Updated", "2021-03-04"], ["Rows", "12"]]])
    below = rng.choice([[], [[], ["Source: own figures"]]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*above, *rows, *below])
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(120))
def test_a_random_series_in_a_random_layout_reads_back(read, seed):
    rng = random.Random(seed)
    series, layout = random_series(rng)
    found = read(random_file(rng, series, layout)).series

    assert found.index.equals(series.index)
    np.testing.assert_allclose(found, series)


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_file_is_read_or_refused_in_words(read, seed):
    rng = random.Random(seed)
    content = bytearray(random_file(rng, *random_series(rng)))
    del content[rng.choice([len(content), rng.randrange(200)]) :]
    for _ in range(rng.choice([1, 5, 50])):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.randrange(9)] = rng.choice(
            [b"", b"9", b"0", b'"', b"\n", b",", b"-", rng.randbytes(2)]
        )

    with suppress(LagwiseError):
        read(bytes(content))
