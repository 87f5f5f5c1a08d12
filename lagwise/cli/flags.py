"""The flags of each command. Nothing heavy is imported here, so that --help is quick."""

import argparse
from pathlib import Path


def _pair(text: str) -> tuple[str, str]:
    column, equals, wanted = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as COLUMN=TEXT, such as Store=1")
    return column, wanted


def add_reading(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("file", metavar="FILE", type=Path, help="or - for standard input")
    group = flags.add_argument_group("reading", "A column is named by its header or its position.")
    group.add_argument("--time", metavar="COLUMN", help="the column of dates")
    group.add_argument("--value", metavar="COLUMN", help="the column to forecast")
    group.add_argument(
        "--where", metavar="COLUMN=TEXT", type=_pair, action="append", help="keep these rows only"
    )
    group.add_argument("--aggregate", metavar="HOW", help="sum, mean, first or last of each period")
    group.add_argument("--frequency", metavar="F", help="hourly, daily, weekly, monthly, ...")
    group.add_argument("--absent", metavar="AS", help="zero or gap: a period without a row")
    group.add_argument("--fiscal-day", metavar="DAY", help="by which 4-4-5 months are dated")
    group.add_argument("--sheet", help="of a workbook")
    group.add_argument("--date-order", metavar="ORDER", help="day-first, month-first, ...")
    group.add_argument("--decimal", metavar="MARK", help=". or ,")
    group.add_argument("--separator", metavar="MARK", help="between the cells")
    group.add_argument("--encoding", help="utf-8, cp1252, ...")
    group.add_argument("--century", type=int, help="of the first two-digit year, such as 1900")
    group.add_argument("--header-row", metavar="N", type=int, help="0 if there is no header")
    for name, meaning in {
        "keep-partial": "keep a part-filled first or last period",
        "keep-far-dates": "keep a few dates that lie far from the rest",
        "keep-sentinels": "read -999 and the like as numbers",
        "across": "time runs across the columns",
    }.items():
        group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=meaning)
    group.add_argument(
        "--no-dates", action="store_true", default=None, help="take the rows as evenly spaced"
    )


def _event(text: str) -> tuple[str, list[str]]:
    name, _, dates = text.rpartition("=")
    if not (name and dates):
        raise argparse.ArgumentTypeError("write it as NAME=DATE,DATE, such as Sale=2024-11-29")
    return name, [date.strip() for date in dates.split(",")]


def _product(text: str) -> tuple[str, str]:
    new, _, old = text.partition("=")
    if not (new and old):
        raise argparse.ArgumentTypeError("write it as NEW=OLD, such as Spelt=Rye")
    return new, old


def _workers(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 1024):
        raise argparse.ArgumentTypeError("use a number from 1 to 1024")
    return int(text)


def add_output(command: argparse.ArgumentParser) -> None:
    meaning = ".csv, .xlsx or .parquet, in place of stdout"
    command.add_argument("--output", metavar="FILE", type=Path, help=meaning)


def add_columns(command: argparse.ArgumentParser) -> None:
    meaning = "what a column of a plan, stock or override file is, or none; may be repeated"
    command.add_argument(
        "--column", metavar="HEADER=ROLE", type=_pair, action="append", help=meaning
    )


def add_running(command: argparse.ArgumentParser) -> None:
    """Those of each command that makes a forecast."""
    add_output(command)
    add = command.add_argument
    add("--horizon", metavar="H", help='steps, or a span such as "1 week"')
    add("--report", metavar="PATH", type=Path, help="also write an HTML report")
    add("--origins", metavar="N", type=int, help="past forecasts in the backtest; 0 for none")
    add("--pretrained", metavar="WEIGHTS", nargs="?", const=True, help="add Chronos to the blend")
    add(
        "--future", metavar="FILE", type=Path, action="append", help="a plan of the drivers' values"
    )
    add("--overrides", metavar="FILE", type=Path, help="a table with a column called override")
    add_columns(command)
    add("--point", choices=("median", "mean"), help="default: the mean if it is to add up")
    add("--with-origin", action="store_true", help="add a column with the last time that was known")
    _add_working(command)


def _add_working(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--model", choices=("recommended", "sarima"), help="sarima: that of four times Next")
    add("--workers", metavar="N", type=_workers, help="local processes; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="work on this Dask cluster instead")


def add_forecast(command: argparse.ArgumentParser) -> None:
    add_reading(command)
    add_running(command)
    add = command.add_argument
    add("--save", metavar="PLAN", type=Path, help="also write the analysis, with its forecast")
    add("--fresh", action="store_true", help="do not use the forecast that a saved analysis holds")
    _add_modelling(command)


def add_check(command: argparse.ArgumentParser) -> None:
    add_reading(command)
    meaning = 'points, or a span such as "1 day"; the exit status is 3 if any is unusual'
    command.add_argument("--last", metavar="SPAN", help=meaning)
    add_output(command)
    _add_working(command)
    _add_modelling(command)


def _add_modelling(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("what moves the series").add_argument
    add("--country", metavar="C", help="whose holidays, or none; default: as the series shows")
    add("--subdivision", metavar="S", help="the region of that country")
    add("--driver", metavar="COLUMN", action="append", help="another column; may be repeated")
    add("--event", metavar="NAME=DATE[,DATE]", type=_event, action="append", help="past and future")
    add = command.add_argument_group("many series").add_argument
    add("--by", metavar="COLUMN", action="append", help="a key column; repeat it, outermost first")
    add("--split", metavar="KEYS", help='the keys that headers are made of: "State / Industry"')
    add("--totals", action=argparse.BooleanOptionalAction, help="add totals, and make all add up")
    meaning = "totals by every key, and not only nested in their order"
    add("--crossed", action="store_const", const="crossed", dest="totals", help=meaning)
    add("--available", metavar="COLUMN", help="it is 0 where nothing could be sold")
    add("--borrow", action=argparse.BooleanOptionalAction, help="let series learn from each other")
    add = command.add_argument_group("new products").add_argument
    add("--like", metavar="NEW=OLD", type=_product, action="append", help="sells as the old one")
    add("--replaces", metavar="NEW=OLD", type=_product, action="append", help="and takes its place")
    add("--scale", metavar="X", type=float, help="of the old one's sales, such as 0.5")
    add("--launch", metavar="DATE", help="default: at once")


def add_plan(command: argparse.ArgumentParser) -> None:
    meaning = "a saved analysis, as forecast --save writes it"
    command.add_argument("plan", metavar="PLAN", type=Path, help=meaning)


def add_update(command: argparse.ArgumentParser) -> None:
    add_plan(command)
    add_reading(command)
    add_running(command)
    command.add_argument("--name", help="for the forecast that is archived")


def add_plans(command: argparse.ArgumentParser) -> None:
    add_plan(command)
    add_output(command)


def add_accuracy(command: argparse.ArgumentParser) -> None:
    add_plans(command)
    meaning = "score a total by the errors of its series, and not as one forecast"
    command.add_argument("--pooled", action="store_true", help=meaning)


def add_orders(command: argparse.ArgumentParser) -> None:
    add_plans(command)
    add = command.add_argument
    add("--stock", metavar="FILE", type=Path, help="the keys and on_hand; also on_order, pack_size")
    add_columns(command)
    add("--lead-time", metavar="N", type=int, help="periods from an order to its delivery")
    add("--review", metavar="N", type=int, dest="review_period", help="between orders; default: 1")
    add("--service", metavar="PERCENT", type=float, dest="service_level", help="default: 95")
