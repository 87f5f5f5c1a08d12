import datetime
import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from lagwise.errors import ReadError
from lagwise.io import AmbiguousError, read_series

ROWS = "2020-01-01,5\n2020-02-01,7.5\n2020-03-01,6\n2020-04-01,9\n"
PLAIN = "date,sales\n" + ROWS
VALUES = [5, 7.5, 6, 9]
MONTHS = [datetime.date(2020, month, 1) for month in range(1, 5)]

LAYOUTS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "aligned with spaces": PLAIN.replace(",", "    "),
    "carriage returns": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "trailing separators": PLAIN.replace("\n", ",,\n"),
    "an empty first column": "".join(f",{line}\n" for line in PLAIN.split()),
    "a separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "titles": "Sales report\nPrinted,2021-05-04\n\n" + PLAIN,
    "comments": "# units: 1, 2, 3\n# since 2020\n" + PLAIN,
    "metadata under the header": "date,sales\nunit,EUR\ndecimals,1\n" + ROWS,
    "a footer": PLAIN + "\nTotal,27.5\nSource: own figures, 2021\n",
    "a repeated header": PLAIN.replace("2020-03", "date,sales\n2020-03"),
    "a row counter": ",date,sales\n" + "".join(f"{n},{r}\n" for n, r in enumerate(ROWS.split())),
    "R's row names": "date,sales\n" + "".join(f"{n},{r}\n" for n, r in enumerate(ROWS.split(), 1)),
    "a row of tickers": "Price,sales\nTicker,ABC\nDate,\n" + ROWS,
    "the time last": "sales,date\n5,2020-01\n7.5,2020-02\n6,2020-03\n9,2020-04\n",
    "a note over two lines": "date,sales,note\n" + ROWS.replace("7.5", '7.5,"late,\nbut fine"'),
}


def assert_is_the_sample(reading):
    assert reading.series.tolist() == VALUES
    assert reading.series.index.equals(pd.DatetimeIndex(MONTHS))


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_the_table_is_found(read, text):
    reading = read(text)

    assert_is_the_sample(reading)
    assert reading.name == "sales"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(read, encoding):
    text = "mois;qté\njanvier 2020;5 €\nfévrier 2020;7,5 €\nmars 2020;6 €\navril 2020;9 €\n"
    reading = read(text.encode(encoding))

    assert_is_the_sample(reading)
    assert reading.name == "qté"


def test_without_a_header_the_first_row_is_data(read):
    assert_is_the_sample(read(ROWS))


def test_a_column_answers_to_either_row_of_its_header(read):
    text = ",Sales,,Cost\nMonth,North,South,North\n" + ROWS.replace("\n", ",1,2\n")

    assert_is_the_sample(read(text, value="Sales North"))
    assert read(text, value="south").series.tolist() == [1] * 4
    assert read(text, value=4).name == "Cost North"


def test_a_row_of_units_joins_the_header(read):
    assert read("date,sales\nyyyy-mm-dd,kg\n" + ROWS, value="sales").name == "sales kg"


def test_the_header_row_can_be_chosen(read):
    assert read("when,turnover\n" + PLAIN, header_row=1).name == "turnover"


def test_the_sheet_with_a_series_is_chosen(read, workbook):
    data = [["date", "sales"], *zip(MONTHS, VALUES, strict=True)]
    content = workbook(About=[["Version", 2], ["Pages", 3]], Empty=[], Data=data)

    assert_is_the_sample(read(content))
    with pytest.raises(ReadError, match=r'no sheet "Dta". Use one of "About"'):
        read(content, sheet="Dta")


def test_numbers_stored_in_a_workbook_have_no_doubtful_mark(read, workbook):
    rows = [["date", "rate", "change"], *([month, 1.234, "0,5"] for month in MONTHS)]

    assert read(workbook(Data=rows), value="rate").series.tolist() == [1.234] * 4


def test_old_excel_format():
    assert_is_the_sample(read_series(Path(__file__).with_name("months.xls")))


ACROSS = {
    "months across": "Year,Jan,Feb,Mar,Apr,Total\n2020,5,7.5,6,9,27.5\n2021,,,,,\n",
    "under a base year": "Base,2015\n\nYear,Jan,Feb,Mar,Apr\n2020,5,7.5,6,9\n",
    "dates across": "Date,2020-01,2020-02,2020-03,2020-04\nSales,5,7.5,6,9\n",
    "years over months": ",2020,,,\n,Jan,Feb,Mar,Apr\nSales,5,7.5,6,9\n",
    "years across, months down": "Month,2019,2020,2021\nJan,,5,\nFeb,,7.5,\nMar,,6,\nApr,,9,\n",
    "two years across": "Month,2019,2020\nJan,,5\nFeb,,7.5\nMar,,6\nApr,,9\n",
    "aligned with spaces": "     Jan Feb Mar Apr\n2020   5 7.5   6   9\n",
    "month numbers across": "Year,1,2,3,4,5,6,7,8,9,10,11,12\n2020,5,7.5,6,9\n",
}


@pytest.mark.parametrize("text", ACROSS.values(), ids=ACROSS)
def test_time_across_the_columns(read, text):
    assert_is_the_sample(read(text))


def test_hours_across_the_columns(read):
    hours = ",".join(f"{hour}:00" for hour in range(24))
    days = "".join(f"2020-01-0{day},{','.join(['1', '2'] * 12)}\n" for day in (1, 2))

    assert read(f"Date,{hours}\n{days}").series.tolist() == [1, 2] * 24


def test_values_that_look_like_years_are_not_a_header(read):
    text = "2020-01-01,2001,2002,2003\n2020-02-01,2004,2005,2006\n2020-03-01,2007,2008,2009\n"

    assert read(text, value=3).series.tolist() == [2002, 2005, 2008]


def test_a_single_column_keeps_its_order_and_its_blanks(read):
    reading = read("sales\n5\n7\n\n6\n9\n", frequency="monthly")

    assert reading.series.fillna(-1).tolist() == [5, 7, -1, 6, 9]
    assert reading.series.attrs == {"period": 12, "frequency": "monthly"}


def test_a_single_column_with_decimal_commas(read):
    assert read("sales\n5\n7,5\n6,25\n9,1\n").series.tolist() == [5, 7.5, 6.25, 9.1]


def test_a_total_under_undated_rows_is_left_out(read):
    assert read("lot,sales\na,5\nb,7\nc,6\nTotal,18\n").series.tolist() == [5, 7, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN.replace("7.5", "7,5"), "more cells than headers in row 3"),
        (PLAIN.replace("7.5", '"7.5'), "Row 3 holds a quotation mark"),
        ("", "empty"),
        ("just,some\nwords,here\n", "no column of numbers"),
        ("date,sales\n2020-01-01,5\n", "at least two"),
        (b"PK\x03\x04 and then nothing", "cannot be opened as a workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(ReadError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Πωλήσεις", "cp1253"),
        ("Satış miktarı", "cp1254"),
        ("売上高", "cp932"),
        ("销售额", "gb18030"),
        ("매출액", "cp949"),
        ("A Coruña", "cp1252"),
        ("Sales (£)", "cp1252"),
        ("Łódź", "cp1250"),
        ("Продажи", "cp1251"),
        ("Продажи – итог", "utf-16"),
    ],
)
def test_headers_in_legacy_encodings(read, header, encoding):
    assert read(PLAIN.replace("sales", header).encode(encoding)).name == header


def test_bytes_that_the_chosen_encoding_lacks_are_refused(read):
    with pytest.raises(ReadError, match="is not utf-8 text"):
        read(PLAIN.replace("sales", "qté").encode("cp1252"), encoding="utf-8")
    with pytest.raises(ReadError, match="no encoding 'hex'"):
        read(PLAIN, encoding="hex")


def test_stacked_tables_are_not_joined(read):
    text = PLAIN + "\nCosts\n" + PLAIN.replace("sales", "costs").replace("2020", "2021")
    with pytest.raises(AmbiguousError, match="stacks 2 tables") as asked:
        read(text)

    assert_is_the_sample(read(text, **asked.value.options[0].choices.to_json()))
    assert_is_the_sample(read(text, value="sales"))
    assert read(text, value="costs").series.index[0].year == 2021


@pytest.mark.parametrize("header", ["day,costs", "\nSouth\nday,sales"])
def test_tables_that_cannot_be_told_apart_are_refused(read, header):
    rows = "".join(f"{day},{day % 3}.5\n" for day in range(1, 9))
    with pytest.raises(ReadError, match="header of another table"):
        read(f"day,sales\n{rows}{header}\n{rows}")


def test_a_summary_under_the_series_is_no_rival(read):
    assert_is_the_sample(read(PLAIN + "\nregion,share\nNorth,1\nSouth,2\nWest,3\n"))


def formatted(rows, formats, prepare=lambda book: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, (column, style) in enumerate(zip(zip(*rows, strict=True), formats, strict=True)):
            sheet.write_column(0, at, column, book.add_format({"num_format": style}))
        prepare(book)
    return file.getvalue()


SAMPLE = [("date", "sales"), *zip(MONTHS, VALUES, strict=True)]


@pytest.mark.filterwarnings("error")
def test_hidden_sheets_and_empty_cells_do_not_get_in_the_way(read):
    def prepare(book):
        book.worksheets()[0].write_blank("XFD1", None, book.add_format({"bold": True}))
        book.worksheets()[0].write_formula("A900", "=1", None, "#N/A")
        hidden = book.add_worksheet()
        hidden.write_column(0, 0, ["year", *range(1990, 2020)])
        hidden.write_column(0, 1, ["old", *range(30)])
        hidden.hide()

    content = formatted(SAMPLE, ["d/m/yy", "0"], prepare)

    assert_is_the_sample(read(content))
    assert read(content, sheet=2).name == "old"


def test_newer_error_values_are_gaps(read):
    def prepare(book):
        book.worksheets()[0].write_formula("B3", "=1", None, "#N/A")

    file, changed = (
        zipfile.ZipFile(io.BytesIO(formatted(SAMPLE, ["d/m/yy", "0"], prepare))),
        io.BytesIO(),
    )
    with file, zipfile.ZipFile(changed, "w") as archive:
        for name in file.namelist():
            archive.writestr(name, file.read(name).replace(b"#N/A", b"#SPILL!"))

    assert read(changed.getvalue()).series.isna().tolist() == [False, True, False, False]


@pytest.mark.parametrize("style", ["h:mm", "[h]:mm"])
def test_a_workbooks_24_00_is_the_next_midnight(read, style):
    rows = [(datetime.date(2020, 1, 1 + n // 24), (n % 24 + 1) / 24, n + 0.5) for n in range(72)]
    series = read(formatted([("date", "time", "load"), *rows], ["d/m/yy", style, "0"])).series

    assert series.index.equals(pd.date_range("2020-01-01 01:00", periods=72, freq="h"))
    assert series.tolist() == [n + 0.5 for n in range(72)]


@pytest.mark.parametrize("scale", [1, 30])
def test_durations_are_hours(read, scale):
    hours = [value * scale for value in VALUES]
    rows = [("date", "worked"), *zip(MONTHS, (h / 24 for h in hours), strict=True)]
    lines = (f"{m},{int(h)}:{h % 1 * 60:02.0f},3\n" for m, h in zip(MONTHS, hours, strict=True))

    assert read(formatted(rows, ["d/m/yy", "[h]:mm"])).series.tolist() == hours
    assert read("date,worked,staff\n" + "".join(lines), value="worked").series.tolist() == hours
