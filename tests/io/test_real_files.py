import json
from pathlib import Path

import pandas as pd
import pytest

from lagwise.io import AmbiguousError, read_series

EXPECTED = Path(__file__).resolve().parents[3] / "shared" / "real-files" / "expected.json"
CASES = json.loads(EXPECTED.read_text("utf-8")) if EXPECTED.exists() else []


def by_file(cases):
    return pytest.mark.parametrize("case", cases, ids=[case["file"] for case in cases])


@by_file(CASES)
def test_public_file_reads_as_its_publisher_meant(shared, case):
    reading = read_series(shared / "real-files" / case["file"], **case["choices"])
    series = reading.series

    assert reading.frequency == case["frequency"]
    assert series.count() == case["n_observed"]
    assert series.sum() == pytest.approx(case["sum"], rel=1e-9)
    assert series.iloc[[0, -1]].tolist() == pytest.approx([case["first_value"], case["last_value"]])
    if case["first_time"] is None:
        assert isinstance(series.index, pd.RangeIndex)
    else:
        assert series.index[0] == pd.Timestamp(case["first_time"])
        assert series.index[-1] == pd.Timestamp(case["last_time"])
        assert series.index.freq is not None
    assert reading.preview.value_cells


@by_file([case for case in CASES if case["choices"]])
def test_public_file_asks_for_the_choices_it_needs(shared, case):
    with pytest.raises(AmbiguousError) as asked:
        read_series(shared / "real-files" / case["file"])

    assert len(asked.value.options) > 1
    assert asked.value.preview.rows


def test_exports_of_shops_read_as_their_makers_meant(shared):
    for case in json.loads((shared / "exports" / "expected.json").read_text("utf-8")):
        series = read_series(shared / "exports" / case["file"], **case["choices"]).series

        assert (series.count(), series.sum()) == (case["n_observed"], pytest.approx(case["sum"]))
        assert series.iloc[[0, -1]].tolist() == pytest.approx(
            [case["first_value"], case["last_value"]]
        )


def test_reference_series_read_with_only_the_value_named(shared):
    for path in [*shared.glob("reference-fits/*.csv"), *shared.glob("hard-cases/*.csv")]:
        plain = pd.read_csv(path)
        reading = read_series(path, value="value")

        assert sorted(reading.series.dropna()) == pytest.approx(sorted(plain["value"].dropna()))
        assert list(reading.columns) == list(plain.columns[2:])


@pytest.mark.parametrize("number", range(3))
def test_more_public_files(shared, number):
    case = json.loads((shared / "more-files" / "expected.json").read_text("utf-8"))[number]
    series = read_series(shared / "more-files" / case["file"], **case["choices"]).series

    assert series.count() == case["n_observed"]
    assert series.sum() == pytest.approx(case["sum"], rel=1e-9)
    assert series.index[[0, -1]].equals(pd.to_datetime([case["first_time"], case["last_time"]]))


def test_stacked_analytics_tables_are_asked_about(shared):
    with pytest.raises(AmbiguousError, match="stacks 7 tables"):
        read_series(shared / "more-files" / "ga4-stacked-tables.csv")
