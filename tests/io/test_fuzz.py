"""Seeded hostile input for the reader, run in a process whose CPU time and memory are capped.

Every input must be read or refused with a LagwiseError. The caps catch stalls, not slowness.
"""

import io
import multiprocessing
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import xlsxwriter

from lagwise.errors import LagwiseError, LimitError
from lagwise.io import ReadChoices, Source, parse_number, parse_times, read_panel, read_source

resource = pytest.importorskip("resource")

CPU_SECONDS = 40
MEGABYTES = 700
WORDS = """0 1 7 12 24 31 00 99 2020 0001 9999 20200131 1e308 1e999 -999 1600000000 45000 ٣ ² 元
Jan mars Mon Q W H R T Z am pm to bis UTC kg € $ % K NA Total yes 年 令和"""
PIECES = [*WORDS.split(), *"-/.,:+()[]*'\" \t\n;|#"]
HEADERS = ["date", "year", "month", "day", "hour", "time", "week", "id", "store", "value", "y", ""]
CHOICES = [
    *[{}] * 4,
    *({"aggregate": "sum", "frequency": name} for name in (None, "daily", "monthly", "hourly")),
    *({"value": n, "aggregate": how} for n in (2, 3) for how in (None, "mean", "sum")),
    *({"time": 1}, {"time": 2}, {"no_dates": True}, {"header_row": 0}, {"header_row": 2}),
    *({"across": False}, {"separator": " "}, {"decimal": ","}, {"where": {1: "1"}}),
    *({"century": 1800}, {"date_order": "year-week"}, {"keep_far_dates": True}),
]


def noise(rng):
    return "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 2, 3, 5, 8])))


def column(rng, height):
    """Cells in one of the forms that the reader knows, a few of them spoilt."""
    form = rng.choice(
        [
            *[
                "{y}-{m:02}-{d:02}",
                "{d}/{m}/{y}",
                "{y}-{m}",
                "{y} Q{k}",
                "{y}",
                "{m}",
                "{d}",
                "{k}",
            ],
            *["{n}", "{n}.5", '"{n},250"', "{d}:30", "2020-01-01 {d}:00+0{k}:00", "shop {k}", ""],
            noise(rng) + "{d}" + noise(rng),
        ]
    )
    pace, spoilt = rng.choice([1, 1, 2, 3]), rng.choice([0, 0, 0.05, 0.5])
    for row in range(height):
        n = row // pace
        parts = {"y": 2000 + n // 12, "m": n % 12 + 1, "d": n % 28 + 1, "k": row % pace + 1}
        yield noise(rng) if rng.random() < spoilt else form.format(n=rng.randrange(99), **parts)


def attempt(content, **choices):
    source = Source("data", content.encode() if isinstance(content, str) else content)
    for read in (read_source, read_panel):
        with suppress(LagwiseError):
            read(source, ReadChoices(**choices))


def random_tables(seeds=range(400)):
    for seed in seeds:
        print("seed", seed, flush=True)
        rng = random.Random(seed)
        height = rng.choice([1, 2, 3, 8, 30, 60])
        columns = [[rng.choice(HEADERS), *column(rng, height)] for _ in range(rng.randrange(1, 5))]
        rows = columns if rng.random() < 0.15 else zip(*columns, strict=True)
        attempt("\n".join(map(rng.choice(",;\t").join, rows)), **rng.choice(CHOICES))


def long_cells():
    rng = random.Random(0)
    for cell in [
        "1 " * 20_000 + ",5",
        *(noise(rng).replace(";", "9") * 9_000 + "x" for _ in range(30)),
    ]:
        attempt(f"date;value\n2020-01;1\n{cell};2\n2020-03;{cell}\n2020-04;3\n")
        attempt(f"{cell};{cell}\n2020-01;1\n2020-02;2\n")
        for parse, text in ((parse_number, cell), (parse_times, [cell])):
            with suppress(LagwiseError):
                parse(text)


def too_many_cells():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for _ in range(10):
            sheet = book.add_worksheet()
            sheet.write("A1", 1)
            sheet.write(9_000, 1_000, 1)
    row = b"," * 10 + b"1\n"
    texts = (row * 1_000_000, b'"a"' + row * 1_000_000, b"1\n" * 10_400_000, b"1," * 10_000_000)
    for content in (file.getvalue(), *texts):
        with pytest.raises(LimitError):
            read_source(Source("data", content))


@pytest.mark.parametrize("job", ["random_tables", "long_cells", "too_many_cells"])
def test_hostile_input_is_read_or_refused_within_the_caps(job):
    command = [sys.executable, "-m", "tests.io.test_fuzz", job]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout[-20:] + done.stderr


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    # A process starts with its parent's peak, so the job runs in a child of this small one.
    job = multiprocessing.get_context("spawn").Process(target=globals()[sys.argv[1]])
    job.start()
    job.join()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    assert job.exitcode == 0, job.exitcode
    assert peak >> (20 if sys.platform == "darwin" else 10) < MEGABYTES, peak
