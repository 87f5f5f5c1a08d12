import json

import pytest

from lagwise.errors import LagwiseError
from lagwise.io import ReadChoices, Source, read_source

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


def test_every_guess_has_a_control_whose_selected_option_changes_nothing():
    reading = read_source(SOURCE, CHOICES)

    assert {c.key for c in reading.controls if c.primary} == {"time", "value", "where:store"}
    assert {"date_order", "century", "decimal", "frequency", "header_row"} < {
        c.key for c in reading.controls
    }
    for control in reading.controls:
        again = read_source(SOURCE, control.options[control.selected].choices)
        assert again.series.equals(reading.series), control.key


def test_no_option_leads_to_a_dead_end():
    for control in read_source(SOURCE, CHOICES).controls:
        for option in control.options:
            try:
                controls = read_source(SOURCE, option.choices).controls
            except LagwiseError as error:
                controls = error.controls
            assert control.key in {other.key for other in controls}, option
