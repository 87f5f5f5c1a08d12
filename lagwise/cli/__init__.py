"""The `lagwise` command: the app, `read` and `forecast`."""

import argparse
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from lagwise.cli import serving, signals
from lagwise.errors import LagwiseError
from lagwise.version import __version__


def _pair(text: str) -> tuple[str, str]:
    column, equals, wanted = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as COLUMN=TEXT, such as Store=1")
    return column, wanted


def _reading_flags() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(add_help=False)
    flags.add_argument("file", metavar="FILE", type=Path)
    group = flags.add_argument_group("reading", "A column is named by its header or its position.")
    group.add_argument("--time", metavar="COLUMN", help="the column of dates")
    group.add_argument("--value", metavar="COLUMN", help="the column to forecast")
    group.add_argument(
        "--where", metavar="COLUMN=TEXT", type=_pair, action="append", help="keep these rows only"
    )
    group.add_argument("--aggregate", metavar="HOW", help="sum, mean, first or last of each period")
    group.add_argument("--frequency", metavar="F", help="hourly, daily, weekly, monthly, ...")
    group.add_argument("--absent", metavar="AS", help="zero or gap: a period without a row")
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
    return flags


def _event(text: str) -> tuple[str, list[str]]:
    name, _, dates = text.rpartition("=")
    if not (name and dates):
        raise argparse.ArgumentTypeError("write it as NAME=DATE,DATE, such as Sale=2024-11-29")
    return name, [date.strip() for date in dates.split(",")]


def _workers(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 1024):
        raise argparse.ArgumentTypeError("use a number from 1 to 1024")
    return int(text)


def _add_forecast_flags(forecast: argparse.ArgumentParser) -> None:
    add = forecast.add_argument
    add("--horizon", metavar="H", type=int, help="default: a span that suits the data")
    add("--output", metavar="FILE", type=Path, help=".csv, .xlsx or .parquet, in place of stdout")
    add("--report", metavar="PATH", type=Path, help="also write an HTML report")
    add("--origins", metavar="N", type=int, help="past forecasts in the backtest; 0 for none")
    add("--pretrained", metavar="WEIGHTS", nargs="?", const=True, help="add Chronos to the blend")
    add = forecast.add_argument_group("what moves the series").add_argument
    add("--country", metavar="C", help="whose holidays, or none; default: as the series shows")
    add("--subdivision", metavar="S", help="the region of that country")
    add("--driver", metavar="COLUMN", action="append", help="another column; may be repeated")
    add("--event", metavar="NAME=DATE[,DATE]", type=_event, action="append", help="past and future")
    add = forecast.add_argument_group("many series").add_argument
    add("--by", metavar="COLUMN", action="append", help="a key column; repeat it, outermost first")
    add("--totals", action=argparse.BooleanOptionalAction, help="add totals, and make all add up")
    add("--workers", metavar="N", type=_workers, help="local processes; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="work on this Dask cluster instead")


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        prog="lagwise", description="SARIMA forecasts from your own file. With no command, the app."
    )
    main.add_argument("--version", action="version", version=f"lagwise {__version__}")
    serving.add_flags(main)
    commands, shared = main.add_subparsers(dest="command"), [_reading_flags()]
    commands.add_parser("read", parents=shared, help="print a file's series as clean CSV")
    forecast = commands.add_parser(
        "forecast", parents=shared, help="print the forecast of a data file or a saved analysis"
    )
    _add_forecast_flags(forecast)
    for command in commands.choices.values():
        command.add_argument("--version", action="version", version=f"lagwise {__version__}")
    return main


def _explained(error: LagwiseError) -> str:
    """The reader's questions are answered here with flags."""
    if not getattr(error, "options", ()):
        return str(error)
    return import_module("lagwise.cli.reading").with_answers(error)


def _imported(name: str) -> ModuleType:
    """Modules stay for good, and searching them for garbage would take half a second."""
    gc.disable()
    module = import_module(name)
    gc.freeze()
    gc.enable()
    return module


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives redirected output a code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = parser().parse_args(argv)
    # The matrices are small, and BLAS threads would only fight ours for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if arguments.command is None:
            return serving.run(arguments)
        with signals.stopping_at_once():
            # Imported only now, as that takes seconds, which --help should not.
            module = {"read": "reading", "forecast": "forecasting"}[arguments.command]
            status = _imported(f"lagwise.cli.{module}").run(arguments)
        sys.stdout.flush()  # so that a full disk is met here
        return status
    except LagwiseError as error:
        print(f"lagwise: {' '.join(_explained(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # drops what is buffered
        if error.errno == errno.EPIPE:  # the reader, such as `head`, has had enough
            return 0
        print(f"lagwise: Cannot write: {error.strerror}. Free some space.", file=sys.stderr)
        return 2
