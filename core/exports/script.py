"""A standalone Python script that reproduces the fit with the lesson's own functions."""

import io
import textwrap
import zipfile
from collections.abc import Iterable

import numpy as np

from ..export_csv import to_csv
from ..lessons.capabilities import SupportsScript
from ..source_code import listing

MAX_INLINE_POINTS = 500  # a larger point set goes in a separate CSV file
CSV_NAME = "points.csv"
READ_CSV_CODE = f"""\
from pathlib import Path

path = Path(__file__).with_name("{CSV_NAME}")
table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2, encoding="utf-8")
points, label = table[:, :2], table[:, 2].astype(int)"""


def build_script(lesson: SupportsScript) -> str:
    """Return the script with the training points inline."""
    xy, label = lesson.training_set.xy, lesson.training_set.label
    pairs = _format_array(f"({x!r},{y!r})" for x, y in xy.tolist())
    labels = _format_array(map(str, label.tolist())) if label.any() else "np.zeros(len(points), int)"
    return _assemble_source(lesson, f"points = {pairs}\nlabel = {labels}")


def build_zip(lesson: SupportsScript) -> bytes:
    """Return a ZIP archive of the script and a CSV file of the training points."""
    xy, buffer = lesson.training_set.xy, io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(f"{lesson.name}_fit.py", _assemble_source(lesson, READ_CSV_CODE))
        archive.writestr(CSV_NAME, to_csv({"x": xy[:, 0], "y": xy[:, 1], "label": lesson.training_set.label}))
    return buffer.getvalue()


def _format_array(items: Iterable[str]) -> str:
    lines = textwrap.fill(", ".join(items), 100, initial_indent="    ", subsequent_indent="    ")
    return f"np.array([\n{lines}\n])"


def _assemble_source(lesson: SupportsScript, data_code: str) -> str:
    script, points = lesson.create_script(), lesson.points
    # User text appears only in comments, through repr(), which escapes line breaks.
    x, y = map(repr, lesson.axes.axis_names)
    notes = [*textwrap.wrap(lesson.credit, 100), lesson.translate("/export.script.columns", x=x, y=y)]
    if points.has_dates:
        notes.append(lesson.translate("/export.dates"))
    for label, name in enumerate(lesson.classes):
        notes.append(lesson.translate("/export.script.class", label=label, name=repr(name)))
    if test_count := len(points) - len(lesson.training_set):
        notes.append(lesson.translate("/export.script.test_set", count=test_count))
    expected = np.array2string(np.asarray(script.result), 96, precision=8, threshold=60)
    footer = _format_comment([lesson.translate("/export.script.expected"), *expected.splitlines()])
    main = f"{_format_comment(notes)}\n{data_code}\n\n{script.code}\n\nprint(result)\n{footer}"
    body = listing.build_standalone_script(
        lesson.source_module, main, *script.modules, language=lesson.language
    )
    return f'"""{lesson.translate("/export.script.about", title=lesson.translate("title"))}"""\n\n{body}'


def _format_comment(lines: list[str]) -> str:
    return "\n".join(f"# {line}" for line in lines)
