"""Numbers and dates that are typed or pasted."""

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError
from lagwise.core.times import key_at, locate, locate_end
from lagwise.workspace.entry import typed
from lagwise.workspace.entry.pasting import parse_pasted

GRID = pd.DataFrame(np.nan, pd.date_range("2025", periods=12, freq="MS"), ["price", "promo"])
HOURS = pd.date_range("2025", periods=96, freq="h")


def pasted(text, grid, **place):
    """Into drivers that have been below zero, so that a minus sign is part of a value."""
    return parse_pasted(text, grid, pd.DataFrame(-1.0, [0], grid.columns), **place)


@pytest.mark.parametrize(
    ("text", "value"), [("6,000", 6000), ("9,99", 9.99), ("1.234,5 €", 1234.5), ("−3", -3)]
)
def test_a_field_and_a_cell_read_a_number_alike(text, value):
    assert typed.decimal(text) == pasted(text, GRID).iloc[0, 0] == value


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2025", "2025-01-05", "2025-12-28"),
        ("Q2 2025", "2025-04-06", "2025-06-29"),
        ("Mar 2025", "2025-03-02", "2025-03-30"),
        ("16.03.2025", "2025-03-16", "2025-03-16"),
    ],
)
def test_a_period_takes_in_just_its_own_points(text, first, last):
    sundays = pd.date_range("2024", "2027", freq="W")

    start, end = typed.time(text, sundays, None), typed.time(text, sundays, None, end=True)

    assert sundays[locate(sundays, start)] == pd.Timestamp(first)
    assert sundays[locate_end(sundays, end)] == pd.Timestamp(last)


@pytest.mark.parametrize("index", [HOURS, HOURS.tz_localize("+01:00")])
def test_a_stretch_that_ends_at_midnight_ends_there(index):
    for text, position in ((key_at(index, 24), 24), ("2025-01-02 00:00", 24), ("2025-01-02", 47)):
        assert locate_end(index, typed.time(text, index, None, end=True)) == position


@pytest.mark.parametrize(
    "text",
    [
        "2025-06-01\t9.99\n2025-07-01\t8\n",
        "Jul 2025\t8\nJun 2025\t9,99",
        "Month\tprice\n30/06/2025\t9.99\n31/07/2025\t8",
        "01/06/2025;9,99\n01/07/2025;8",
    ],
)
def test_pasted_values_land_on_their_dates(text):
    found = pasted(text, GRID, row=2).stack().dropna().to_dict()

    assert found == {(GRID.index[5], "price"): 9.99, (GRID.index[6], "price"): 8}


def test_years_are_dates_in_a_yearly_grid():
    years = GRID.set_axis(pd.date_range("2025", periods=12, freq="YS"))

    assert pasted("2027\t5", years).stack().dropna().to_dict() == {(years.index[2], "price"): 5}


def test_values_without_dates_spread_from_their_cell():
    assert pasted("1\tyes\n2\tno", GRID, row=10).iloc[10].tolist() == [1, 1]
    assert pasted("1\t2\t3", GRID[["price"]], row=1).price[1:4].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2030-01-01\t1", "outside the grid"),
        ("1\n" * 13, "1 pasted row would fall outside"),
        ("Month\tcost\tprice\n2025-06\t1\t9.99", "cost is no driver"),
        ("2025-06-01\t1\n2025-06-02\t2", "Several pasted rows"),
        ("June\t1\nJuly\t2", "no date with a year"),
        ("soon", "not a number"),
    ],
)
def test_a_paste_that_cannot_be_placed_is_refused(text, words):
    with pytest.raises(LagwiseError, match=words):
        pasted(text, GRID)


def test_a_pasted_value_dated_between_two_rows_is_refused():
    weeks = pd.DataFrame({"price": float("nan")}, pd.date_range("2025-01-06", periods=4, freq="7D"))

    with pytest.raises(LagwiseError, match="between the periods 2025-01-13 and 2025-01-20"):
        pasted("2025-01-06\t1\n2025-01-15\t2", weeks)
