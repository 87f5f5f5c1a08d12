import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagwise.core.times import locate, time_key
from lagwise.errors import SpecError
from lagwise.regressors import Calendar, Driver, Effects, FutureValue, Season, Shock

YEARS = pd.date_range("1871", periods=100, freq="YS")
BERLIN = pd.date_range("2023-10-28", periods=72, freq="h", tz="Europe/Berlin")


@pytest.mark.parametrize(
    ("build", "names"),
    [
        (lambda: Driver("price", -1), "lag of price"),
        (lambda: Driver("price", 1.5), "whole number"),
        (lambda: Shock("dip", "2020-01-01"), "one-off, shift or ignore"),
        (lambda: Shock("one-off", "soon"), "read as a time"),
        (lambda: Shock("one-off", "2020-13-45"), "read as a time"),
        (lambda: Shock("ignore", "2020-03-01", "2020-01-01"), "backwards"),
        (lambda: Shock("ignore", "2020-03-01", "17"), "two ways"),
        (lambda: Shock("shift", "3", "9"), "no end"),
        (lambda: Season(1.5, 1), "2 steps or more"),
        (lambda: Season(float("nan"), 1), "2 steps or more"),
        (lambda: Season(7, 4), "from 1 to 3"),
        (lambda: Calendar("Atlantis"), "two-letter code"),
        (lambda: FutureValue(2, "price", "5", 1.0), "scenario"),
        (lambda: FutureValue(0, "price", "5", float("inf")), "Use a number"),
        (lambda: Effects(drivers=(Driver("a"), Driver("a"))), "twice"),
        (lambda: Effects(seasons=(Season(7, 1), Season(7.0, 2))), "same length"),
    ],
)
def test_invalid_values_are_refused(build, names):
    with pytest.raises(SpecError, match=names):
        build()


def test_effects_are_falsy_when_they_add_nothing():
    assert not Effects()
    assert not Effects(future=(FutureValue(0, "price", "5", 1.0),))
    assert Effects(calendar=Calendar(easter=True))
    assert (
        len({Effects(shocks=(Shock("shift", "3"),)), Effects(shocks=(Shock("shift", "3"),))}) == 1
    )


def test_steps_are_ordered_as_numbers():
    assert Shock("ignore", "9", "10").end == "10"


@pytest.mark.parametrize(
    ("index", "click", "position"),
    [
        (YEARS, "1899-01-01", 28),
        (YEARS, "1898-09-17 04:12:33.5", 28),
        (YEARS, 1899, 28),
        (YEARS, "1066-10-14", 0),
        (YEARS, "2500-01-01", 99),
        (pd.RangeIndex(1, 50), 17.3, 16),
        (BERLIN, "2023-10-28 13:00", 13),
        (BERLIN, "2023-10-29 13:00", 38),  # 02:00 came twice that night
    ],
)
def test_a_click_finds_the_nearest_point(index, click, position):
    assert locate(index, click) == position


def test_the_wrong_kind_of_time_is_refused():
    with pytest.raises(SpecError, match="the series has none"):
        locate(pd.RangeIndex(9), "2020-01-01")
    with pytest.raises(SpecError, match="the series is dated"):
        locate(YEARS, 17)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([YEARS, BERLIN, pd.RangeIndex(5, 80)]), st.integers(0, 71))
def test_a_key_leads_back_to_its_point(index, position):
    assert locate(index, time_key(index[position])) == position
