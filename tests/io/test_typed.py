import pandas as pd
import pytest

from lagwise.errors import ReadError
from lagwise.io import parse_number, parse_times


@pytest.mark.parametrize(
    ("text", "decimal", "number"),
    [("6,000", None, 6000), ("6,000", ",", 6), (" 9,99", ".", 9.99), ("(1 200 €)", None, -1200)],
)
def test_a_typed_number(text, decimal, number):
    assert parse_number(text, decimal) == number


@pytest.mark.parametrize("text", ["", "many", "nan", "1e999", "1,2,3"])
def test_anything_else_is_refused(text):
    with pytest.raises(ReadError, match="not a number"):
        parse_number(text)


def test_the_times_expected_settle_the_order_of_typed_dates():
    texts, months = ["01/06/2025", "01/07/2025"], pd.date_range("2025-06", periods=2, freq="MS")

    assert parse_times(texts, months).equals(months)
    assert parse_times(["Jun 2025", "soon"]).isna().tolist() == [False, True]
    assert parse_times([]).empty
    with pytest.raises(ReadError, match="more than one order"):
        parse_times(texts)
