import math

import pytest

from lagwise.io import AmbiguousError


def table(cells, separator=";"):
    rows = (f'2020-{month:02}{separator}"{cell}"' for month, cell in enumerate(cells, 1))
    return "\n".join([f"month{separator}value", *rows])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.234,5|2.000|7,25", [1234.5, 2000, 7.25]),
        ("1,234.5|2,000|7.25", [1234.5, 2000, 7.25]),
        ("1 234,5|2\xa0000|3\u202f000", [1234.5, 2000, 3000]),
        ("1'234.5|2’000|3", [1234.5, 2000, 3]),
        ("12,34,567|1,00,000|5", [1234567, 100000, 5]),
        ("987|1.002|1.150", [987, 1002, 1150]),
        ("0,125|1,250|2,500", [0.125, 1.25, 2.5]),
        ("$1.50|-$2|$-3|$ -", [1.5, -2, -3, 0]),
        ("(1,200.50)|$(3)|($4)|5-", [-1200.5, -3, -4, -5]),
        ("R$ 1,5|2,5 €|EUR 3|4 zł|S/ 5", [1.5, 2.5, 3, 4, 5]),
        ("3.5%|−2 %|+1%", [3.5, -2, 1]),
        ("1.5K|2M|3B", [1500, 2e6, 3e9]),
        ("1.5e3|2E-2|.5", [1500, 0.02, 0.5]),
        ("1.5 p|2.5*|3 (e)|4[1]", [1.5, 2.5, 3, 4]),
        ("12 kWh|13 kWh|14.5 kWh", [12, 13, 14.5]),
        ("12 °C|-3 °C|14.5 °C", [12, -3, 14.5]),
    ],
)
def test_ways_to_write_a_number(read, cells, values):
    assert read(table(cells.split("|"))).series.tolist() == pytest.approx(values)


@pytest.mark.parametrize(
    "marker", ["", ".", "..", ":", ": c", "-", "NA", "n/a", "null", "#N/A", "-999"]
)
def test_markers_for_a_missing_value(read, marker):
    reading = read(table(["1", "2", marker, "4", "3"]))

    assert math.isnan(reading.series.iloc[2])
    assert "unreadable" not in " ".join(reading.notes)


@pytest.mark.parametrize("cell", ["1O5", "12 apples", "1.2.3", "3-4", "1e999"])
def test_an_unreadable_cell_is_a_gap_listed_by_row(read, cell):
    reading = read(table(["1", "2", cell, "4", "3"]))

    assert math.isnan(reading.series.iloc[2])
    assert f'row 4 ("{cell}")' in " ".join(reading.notes)


def test_a_sentinel_can_be_kept_and_is_real_among_its_like(read):
    assert read(table([1, 2, -999, 4, 3]), keep_sentinels=True).series.min() == -999
    assert read(table([-80, 20, -99, 4, -30])).series.min() == -99


def test_other_columns_are_evidence_for_the_mark(read):
    text = "month;index;change\n2020-01;113.431;{0}\n2020-02;109.735;{0}\n"

    assert read(text.format("3,37"), value="index").series.iloc[0] == 113_431
    assert read(text.format("3.37"), value="index").series.iloc[0] == 113.431


def test_a_mark_that_nothing_settles_is_asked(read):
    text = table(["1.234", "2.345", "3.456"])
    with pytest.raises(AmbiguousError, match=r"1.234 is 1.234 or 1.234 is 1234"):
        read(text)

    assert read(text, decimal=",").series.iloc[0] == 1234


def test_a_comma_separated_file_has_decimal_points(read):
    assert read(table(["1.234", "2.345"], ",")).series.iloc[0] == 1.234
    assert read(table(["1,234", "2,345"], ",")).series.iloc[0] == 1234
