import json
import pickle

import pytest

from components.inputs import reading_menus
from lagwise.errors import LagwiseError
from lagwise.io import AmbiguousError, ReadChoices, Source, read_source

TEXT = "Report\n\nstore;date;sales;cost\n" + "".join(
    f"{store};01.{month:02}.{year};{month},5;2\n"
    for store in "AB"
    for year in (20, 21)
    for month in range(1, 13)
)
SOURCE = Source("report.csv", TEXT.encode())
CHOICES = ReadChoices(value="sales", where=(("store", "B"),))


def test_sources_are_equal_by_name_and_content():
    assert {SOURCE, Source("report.csv", TEXT.encode())} == {SOURCE}
    assert Source("report.csv", b"") != SOURCE


def test_choices_survive_json():
    assert ReadChoices.from_json(json.loads(json.dumps(CHOICES.to_json()))) == CHOICES


@pytest.mark.parametrize(
    "damaged",
    [
        [],
        {"colour": 1},
        {"where": "a"},
        {"where": [[1]]},
        {"time": []},
        {"aggregate": "max"},
        {"frequency": "often"},
        {"header_row": True},
    ],
)
def test_damaged_choices_are_refused(damaged):
    with pytest.raises(LagwiseError):
        ReadChoices.from_json(damaged)


def test_the_preview_marks_the_cells_in_use():
    preview = read_source(SOURCE, CHOICES).preview

    def texts(cells):
        return [preview.rows[row][1][column] for row, column in sorted(cells)]

    assert [number for number, _ in preview.rows[:3]] == [1, 3, 28]
    assert texts(preview.header_cells) == ["store", "date", "sales", "cost"]
    assert texts(preview.time_cells)[:2] == ["01.01.20", "01.02.20"]
    assert texts(preview.value_cells)[:2] == ["1,5", "2,5"]


def menus(choices):
    """By label: the choices that are selected, and those of every option."""
    try:
        outcome = read_source(SOURCE, choices)
    except LagwiseError as error:
        outcome = error
    found = {}
    for menu in reading_menus.menus(outcome.decisions, outcome.choices, print):
        caption, select = menu.children
        values = (select.value, *(option["value"] for option in select.options))
        found[caption.children] = [x and ReadChoices.from_json(json.loads(x)) for x in values]
    return found


def test_decisions_are_plain_data():
    reading = pickle.loads(pickle.dumps(read_source(SOURCE, CHOICES)))
    decided = {each.column or each.field: each.value for each in reading.decisions}

    assert decided.items() >= {("store", "B"), ("decimal", ","), ("date_order", "day-first")}


def test_a_question_survives_pickling():
    with pytest.raises(AmbiguousError) as asked:
        read_source(SOURCE)

    assert pickle.loads(pickle.dumps(asked.value)).options == asked.value.options


def test_every_guess_has_a_menu_whose_selected_option_changes_nothing():
    reading, found = read_source(SOURCE, CHOICES), menus(CHOICES)
    primary = filter(reading_menus.is_primary, reading.decisions)

    assert [each.column or each.field for each in primary] == ["value", "store"]
    assert list(found)[:2] == ["Value column", "store"]
    assert {"Date order", "Decimal mark", "Frequency", "Header", "Encoding"} < set(found)
    for label, (selected, *_) in found.items():
        assert read_source(SOURCE, selected).series.equals(reading.series), label


def test_no_option_leads_to_a_dead_end():
    for label, (_, *options) in menus(CHOICES).items():
        for choices in options:
            assert label in menus(choices), choices


def test_a_bug_in_the_reader_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr("lagwise.io.reader.exogenous_columns", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read_source(SOURCE, CHOICES)
