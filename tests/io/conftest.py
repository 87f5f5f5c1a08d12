import io

import pytest
import xlsxwriter

from lagwise.io import ReadChoices, Source, read_source


@pytest.fixture(scope="session")
def read():
    """Read text or bytes with the given choices."""

    def read(content, **choices):
        content = content.encode() if isinstance(content, str) else content
        return read_source(Source("data", content), ReadChoices(**choices))

    return read


@pytest.fixture(scope="session")
def workbook():
    """The bytes of an xlsx file, from rows by sheet name."""

    def workbook(**sheets):
        file = io.BytesIO()
        with xlsxwriter.Workbook(
            file, {"in_memory": True, "default_date_format": "d/m/yy"}
        ) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return file.getvalue()

    return workbook
