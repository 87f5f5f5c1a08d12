"""How much the reader takes on. A higher limit on a file's size raises that on cells with it."""

from lagwise.errors import LimitError

MAX_BYTES = 20 * 1024 * 1024
MAX_PANEL_BYTES = 500 * 1024 * 1024  # for many series, on the command line
MAX_CELLS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELL_LENGTH = 1_000_000  # characters


def most_cells(limit: int) -> int:
    return MAX_CELLS * max(limit // MAX_BYTES, 1)


def require_allowed_shape(height: int, width: int, limit: int, spent: int = 0) -> int:
    """A table's cells plus those `spent` on others, if a file of `limit` bytes may have them."""
    most = most_cells(limit)
    cells = spent + height * width
    if cells > most or width > MAX_COLUMNS:
        others = f", and other sheets {spent:,} cells" if spent else ""
        raise LimitError(
            f"The table spans {height:,} rows and {width:,} columns{others}; the limit is {most:,} "
            f"cells and {MAX_COLUMNS:,} columns. Copy the data that you need to a new file."
        )
    return cells


def unpacking_memory(limit: int) -> int:
    """The bytes of memory in which a workbook or Parquet file of `limit` bytes must open."""
    return max(1 << 30, 12 * limit)


def unpacking_seconds(limit: int) -> int:
    return 30 * max(limit // MAX_BYTES, 1)


def out_of_memory() -> LimitError:
    return LimitError(
        "The computer ran out of memory while reading the file. Remove the columns or years that "
        "you do not need, or save it as Parquet, which takes less."
    )
