"""Parsing of users' tables: files or pasted cells to typed columns, and columns to points."""

from .ambiguity import AmbiguousTable
from .guess import ColumnGuess, get_label_columns, get_plottable_columns, guess_columns
from .joined_date import with_joined_date
from .limits import get_max_bytes, get_max_rows
from .metadata import notes
from .points import Axis, TablePoints, count_labels, extract_points
from .reader import read_cells, read_table, sheet_names
