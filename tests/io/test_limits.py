import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter

from lagwise.errors import LimitError, ReadError
from lagwise.io import MAX_BYTES, MAX_POINTS, AmbiguousError, read_series
from lagwise.io.limits import MAX_UNPACKED_BYTES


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


def test_a_workbook_that_unpacks_to_something_huge(read):
    file = io.BytesIO()
    archive = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
        for _ in range(MAX_UNPACKED_BYTES // 2**20 + 1):
            sheet.write(bytes(2**20))
    with pytest.raises(LimitError, match="unpacks to 201 MB"):
        read(file.getvalue())


def test_a_workbook_with_a_cell_in_its_far_corner(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD20000", 1)
    with pytest.raises(LimitError, match="20,000 rows and 16,384 columns"):
        read(file.getvalue())
