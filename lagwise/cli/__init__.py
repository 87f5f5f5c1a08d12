"""The `lagwise` command: the app, and the commands that need no browser."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from lagwise.cli import serving, signals
from lagwise.cli.flags import parser
from lagwise.errors import LagwiseError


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
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):  # it would drop short writes
        sys.stdout = open(sys.stdout.fileno(), "w", closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives redirected output a code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = parser().parse_args(argv)
    # The matrices are small, and BLAS threads would only fight ours for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if arguments.command is None:
            return serving.run(sys.argv[1:] if argv is None else argv)
        with signals.stopping_at_once():
            # Imported only now, as that takes seconds, which --help should not.
            return _imported(arguments.module).run(arguments)
    except LagwiseError as error:
        print(f"lagwise: {' '.join(_explained(error).split())}", file=sys.stderr)
        return 2
    except MemoryError:
        print("lagwise: The memory ran out. Split the table, or allow more.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise
        status = signals.cut_short()
        if error.errno == errno.EPIPE:
            return status
        print(f"lagwise: Cannot write: {error.strerror}. Free some space.", file=sys.stderr)
        return 2
