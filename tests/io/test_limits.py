import io

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from lagwise.errors import LagwiseError, LimitError, ReadError
from lagwise.io import MAX_BYTES, MAX_POINTS, AmbiguousError, read_series
from lagwise.io.tables import unpacking


def with_mistyped_year(step):
    index = pd.date_range("2021-01-01", periods=48, freq=step)
    lines = pd.Series(1.5, index, name="value").to_csv().splitlines()
    lines[5] = lines[5].replace("2021", "2201")
    return "\n".join(lines)


def test_a_file_past_the_size_limit(tmp_path):
    path = tmp_path / "big.csv"
    path.write_bytes(b"1" * (MAX_BYTES + 1))
    with pytest.raises(LimitError, match="limit of 20 MB"):
        read_series(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(ReadError, match="Cannot open"):
        read_series(tmp_path / "absent.csv")


def test_too_many_points(read):
    assert len(read("1\n2\n" * (MAX_POINTS // 2)).series) == MAX_POINTS
    with pytest.raises(LimitError, match="200,001 points"):
        read("1\n2\n" * (MAX_POINTS // 2) + "3\n")


def test_a_calendar_that_is_too_long_can_be_made_coarser(read):
    starts = pd.date_range("2000-01", periods=30, freq="YS")
    index = pd.DatetimeIndex([t + pd.Timedelta(hours=h) for t in starts for h in range(3)])
    with pytest.raises(LimitError, match="coarser frequency") as refused:
        read(pd.Series(1, index, name="value").to_csv())

    assert "frequency" in [decision.field for decision in refused.value.decisions]


def test_a_mistyped_year_that_would_pass_the_limit(read):
    with pytest.raises(LimitError, match=r"mistyped in row 6 \(2201"):
        read(with_mistyped_year("h"))

    assert len(read(with_mistyped_year("h"), keep_far_dates=False).series) == 48


def test_a_mistyped_year_within_the_limit_is_asked_about(read):
    with pytest.raises(AmbiguousError, match="mistyped in row 6"):
        read(with_mistyped_year("MS"))


def with_one_string_in_every_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 60_000)
    return file.getvalue()


def with_a_cell_in_the_far_corner():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD20000", 1)
    return file.getvalue()


@pytest.mark.parametrize("content", [with_one_string_in_every_cell, with_a_cell_in_the_far_corner])
def test_a_small_workbook_that_swells_is_refused_and_leaves_no_process(read, content):
    before = set(psutil.Process().children())

    with pytest.raises(LagwiseError, match=r"limit of 1,024 MB|far too large"):
        read(content())

    assert set(psutil.Process().children()) <= before


def test_a_file_that_takes_too_long_to_unpack(read, workbook, monkeypatch):
    monkeypatch.setattr(unpacking, "unpacking_seconds", lambda limit: 0)
    monkeypatch.setattr(unpacking, "_LOOK_EVERY", 0)

    with pytest.raises(LimitError, match="limit of 0 seconds"):
        read(workbook(slow=[[1], [2]]))


def test_parquet_columns_that_would_swell_cost_nothing(read):
    days, file = pd.date_range("2000", periods=60_000, freq="h"), io.BytesIO()
    remarks = pa.DictionaryArray.from_arrays(np.zeros(len(days), np.int32), ["x" * 100_000])
    lists = pa.FixedSizeListArray.from_arrays(np.zeros(len(days) * 100, bool), 100)
    columns = {"time": days, "load": days.hour + 0.5, "remark": remarks, "flags": lists}
    parquet.write_table(pa.table(columns), file, store_schema=False)

    found = read(file.getvalue())

    assert found.series.tolist() == (days.hour + 0.5).tolist()
    assert 'Left out "flags", which hold lists or bytes.' in found.notes
