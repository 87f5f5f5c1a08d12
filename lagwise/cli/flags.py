"""The flags of each command. Nothing heavy is imported here, so that --help is quick."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lagwise.version import __version__


def _matching(pattern: str, remedy: str) -> Callable[[str], Any]:
    """A flag's type: its text, or if the pattern has groups, those."""

    def parsed(text: str) -> Any:
        if not (match := re.fullmatch(pattern, text, re.ASCII)):
            raise ArgumentTypeError(remedy)
        return match.groups() or text

    return parsed


def _whole(lowest: int, highest: int, remedy: str) -> Callable[[str], int]:
    def parsed(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise ArgumentTypeError(remedy)
        return int(text)

    return parsed


_PAIR = _matching("(.*?)=(.*)", "write it as COLUMN=TEXT, such as Store=1")
_EVENT = _matching("(.+)=([^=]+)", "write it as NAME=DATE,DATE, such as Sale=2024-11-29")
_PRODUCT = _matching("([^=]+)=(.+)", "write it as NEW=OLD, such as Spelt=Rye")
_REPEATED: dict[str, Any] = {"action": "append", "default": []}


def add_serving(main: ArgumentParser) -> None:
    port = _whole(0, 65535, "use a number from 1 to 65535, or 0 for any free port")
    main.add_argument("--port", type=port, help="default: 8050, or the next that is free")
    main.add_argument("--no-browser", action="store_true", help="do not open a browser")
    add = main.add_argument_group(
        "hosting", "With these, each visitor has their own analyses."
    ).add_argument
    add("--host", default="127.0.0.1", help="the address to listen on")
    add(
        "--base-path",
        metavar="PATH",
        type=_matching(
            r"/|/?\w[\w.~-]*(?:/\w[\w.~-]*)*/?", "write it as /lagwise or /tools/lagwise"
        ),
        help="the path under which a proxy shows the app",
    )
    add(
        "--user-header",
        metavar="NAME",
        type=_matching(r"[A-Za-z0-9-]+", "use letters, digits and hyphens, as in X-Remote-User"),
        help="the header in which a sign-in proxy names the visitor",
    )


def add_reading(command: ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", type=Path, help="or - for standard input")
    add = command.add_argument_group(
        "reading", "A column is named by its header or its position."
    ).add_argument
    add("--time", metavar="COLUMN", help="the column of dates")
    add("--value", metavar="COLUMN", help="the column to forecast")
    add("--where", metavar="COLUMN=TEXT", type=_PAIR, action="append", help="keep these rows only")
    add("--aggregate", metavar="HOW", help="sum, mean, first or last of each period")
    add("--frequency", metavar="F", help="hourly, daily, weekly, monthly, ...")
    add("--absent", metavar="AS", help="zero or gap: a period without a row")
    add("--fiscal-day", metavar="DAY", help="by which 4-4-5 months are dated")
    add("--sheet", help="of a workbook")
    add("--date-order", metavar="ORDER", help="day-first, month-first, ...")
    add("--decimal", metavar="MARK", help=". or ,")
    add("--separator", metavar="MARK", help="between the cells")
    add("--encoding", help="utf-8, cp1252, ...")
    add("--century", type=int, help="of the first two-digit year, such as 1900")
    add("--header-row", metavar="N", type=int, help="0 if there is no header")
    add(
        "--keep-partial",
        action=BooleanOptionalAction,
        help="keep a part-filled first or last period",
    )
    add(
        "--keep-far-dates",
        action=BooleanOptionalAction,
        help="keep a few dates that lie far from the rest",
    )
    add("--keep-sentinels", action=BooleanOptionalAction, help="read -999 and the like as numbers")
    add("--across", action=BooleanOptionalAction, help="time runs across the columns")
    add("--no-dates", action="store_true", default=None, help="take the rows as evenly spaced")


def add_output(command: ArgumentParser) -> None:
    command.add_argument(
        "--output", metavar="FILE", type=Path, help=".csv, .xlsx or .parquet, in place of stdout"
    )


def add_columns(command: ArgumentParser) -> None:
    command.add_argument(
        "--column",
        metavar="HEADER=ROLE",
        type=_PAIR,
        **_REPEATED,
        help="what a column of a plan, stock or override file is, or none; may be repeated",
    )


def add_running(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--horizon", metavar="H", help='steps, or a span such as "1 week"')
    add("--report", metavar="PATH", type=Path, help="also write an HTML report")
    add("--origins", metavar="N", type=int, help="past forecasts in the backtest; 0 for none")
    add("--pretrained", metavar="WEIGHTS", nargs="?", const=True, help="add Chronos to the blend")
    add("--future", metavar="FILE", type=Path, **_REPEATED, help="a plan of the drivers' values")
    add("--overrides", metavar="FILE", type=Path, help="a table with a column called override")
    add("--point", choices=("median", "mean"), help="default: the mean if it is to add up")
    add("--with-origin", action="store_true", help="add a column with the last time that was known")


def add_working(command: ArgumentParser) -> None:
    add = command.add_argument
    workers = _whole(1, 1024, "use a number from 1 to 1024")
    add("--model", choices=("recommended", "sarima"), help="sarima: that of four times Next")
    add("--workers", metavar="N", type=workers, help="local processes; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="work on this Dask cluster instead")


def add_modelling(command: ArgumentParser) -> None:
    add = command.add_argument_group("what moves the series").add_argument
    add("--country", metavar="C", help="whose holidays, or none; default: as the series shows")
    add("--subdivision", metavar="S", help="the region of that country")
    add("--driver", metavar="COLUMN", action="append", help="another column; may be repeated")
    add("--event", metavar="NAME=DATE[,DATE]", type=_EVENT, **_REPEATED, help="past and future")
    add = command.add_argument_group("many series").add_argument
    add("--by", metavar="COLUMN", action="append", help="a key column; repeat it, outermost first")
    add("--split", metavar="KEYS", help='the keys that headers are made of: "State / Industry"')
    add("--totals", action=BooleanOptionalAction, help="add totals, and make all add up")
    add(
        "--crossed",
        action="store_const",
        const="crossed",
        dest="totals",
        help="totals by every key, and not only nested in their order",
    )
    add("--available", metavar="COLUMN", help="it is 0 where nothing could be sold")
    add("--borrow", action=BooleanOptionalAction, help="let series learn from each other")
    add = command.add_argument_group("new products").add_argument
    add("--like", metavar="NEW=OLD", type=_PRODUCT, **_REPEATED, help="sells as the old one")
    add("--replaces", metavar="NEW=OLD", type=_PRODUCT, **_REPEATED, help="and takes its place")
    add("--scale", metavar="X", type=float, help="of the old one's sales, such as 0.5")
    add("--launch", metavar="DATE", default="", help="default: at once")


def add_plan(command: ArgumentParser) -> None:
    command.add_argument(
        "plan", metavar="PLAN", type=Path, help="a saved analysis, as forecast --save writes it"
    )


def parser() -> ArgumentParser:
    main = ArgumentParser(
        "lagwise", description="SARIMA forecasts from your own file. With no command, the app."
    )
    main.add_argument("--version", action="version", version=f"lagwise {__version__}")
    add_serving(main)
    commands = main.add_subparsers(dest="command")

    def command(name: str, module: str, purpose: str, *groups: Callable) -> Callable:
        """`module` runs it. The result adds a flag of its own."""
        flags = commands.add_parser(name, help=purpose)
        flags.set_defaults(module=f"lagwise.cli.{module}")
        flags.add_argument("--version", action="version", version=f"lagwise {__version__}")
        for add_group in groups:
            add_group(flags)
        return flags.add_argument

    forecasting = (add_reading, add_output, add_running, add_columns, add_working)
    command("read", "reading", "print a file's series as clean CSV", add_reading)
    add = command(
        "forecast",
        "forecasting",
        "print the forecast of a data file or a saved analysis",
        *forecasting,
        add_modelling,
    )
    add("--save", metavar="PLAN", type=Path, help="also write the analysis, with its forecast")
    add("--fresh", action="store_true", help="do not use the forecast that a saved analysis holds")
    add = command(
        "check",
        "checking",
        "set the latest values against what was expected",
        add_reading,
        add_output,
        add_working,
        add_modelling,
    )
    add(
        "--last",
        metavar="SPAN",
        help='points, or a span such as "1 day"; the exit status is 3 if any is unusual',
    )
    add = command(
        "update",
        "cycle",
        "archive PLAN's forecast, merge FILE and forecast again",
        add_plan,
        *forecasting,
    )
    add("--name", help="for the forecast that is archived")
    add = command(
        "accuracy",
        "cycle",
        "print the error of the archived forecasts by lag",
        add_plan,
        add_output,
    )
    add(
        "--pooled",
        action="store_true",
        help="score a total by the errors of its series, and not as one forecast",
    )
    command("plans", "cycle", "print the units and revenue under each plan", add_plan, add_output)
    add = command("orders", "cycle", "print what to order", add_plan, add_output, add_columns)
    add("--stock", metavar="FILE", type=Path, help="the keys and on_hand; also on_order, pack_size")
    add("--lead-time", metavar="N", type=int, help="periods from an order to its delivery")
    add("--review", metavar="N", type=int, dest="review_period", help="between orders; default: 1")
    add("--service", metavar="PERCENT", type=float, dest="service_level", help="default: 95")
    return main
