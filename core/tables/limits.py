"""Size limits for tables, derived from FITSCOPE_MAX_ROWS and FITSCOPE_MAX_TABLE_MB."""

from ..errors import InputError
from ..utils.limits import get_max_rows, read_limit

MAX_COLUMNS = 1_000
MAX_NON_DATA_ROWS = 100  # a title, the header and totals do not count against the limit
MEGABYTE = 10**6


def get_max_bytes() -> int:
    return int(read_limit("FITSCOPE_MAX_TABLE_MB", 20) * MEGABYTE)


def get_max_cells() -> int:
    """Return the cell count of the largest allowed text file, at one digit and one separator per cell."""
    return get_max_bytes() // 2


def get_max_uncompressed_bytes() -> int:
    """Return the limit on a workbook's uncompressed size. Typical compression ratios are 5 to 10."""
    return 10 * get_max_bytes()


def find_size_error(row_count: int, column_count: int) -> InputError | None:
    """Return the error for a grid of this size, or None if it is within the limits."""
    if row_count > get_max_rows() + MAX_NON_DATA_ROWS:
        return create_row_limit_error()
    if column_count > MAX_COLUMNS:
        return create_column_limit_error()
    if row_count * column_count > get_max_cells():
        return InputError("table.too_many_cells", maximum=get_max_cells())
    return None


def create_row_limit_error() -> InputError:
    return InputError("table.too_many_rows", maximum=get_max_rows())


def create_column_limit_error() -> InputError:
    return InputError("table.too_many_columns", maximum=MAX_COLUMNS)
