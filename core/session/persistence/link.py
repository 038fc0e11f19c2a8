"""The format of lesson links and lesson files. Users store these, so every version must stay readable.

A file is the JSON of a `SavedLesson`. A link is that JSON, deflated and encoded as URL-safe base64. Both
store every setting and every point, so a later change to a default or an example cannot alter them.
"""

import base64
import codecs
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from ...board.points import MAX_SHOWN_POINTS
from ...board.protocol import (
    Box,
    Coordinate,
    Count,
    GuidePosition,
    Positions,
    SettingValue,
    Token,
    validate_box,
)
from ...errors import InputError
from ...run import Floats
from ...splitting import tickets
from ...utils.limits import get_max_rows

VERSION = 3
MAX_LINK_CHARACTERS = 150_000
MAX_UNPACKED_BYTES = 1_000_000
MAX_FILE_BYTES = 20_000_000
MAX_METADATA_VALUES = 20_000  # JSON values outside the point columns, counting commas in names

Name = Annotated[str, Meta(max_length=1000)]
SplitKey = Annotated[int, Meta(ge=0, le=2**30)]  # NumPy's int has 32 bits under Pyodide
Settings = dict[Token, SettingValue]


class PointColumns(Struct):
    x: list[Coordinate]
    y: list[Coordinate]
    label: list[Annotated[int, Meta(ge=0, le=2**31)]]

    def __post_init__(self) -> None:
        if not len(self.x) == len(self.y) == len(self.label):
            raise ValueError(f"x, y and label differ in length: {len(self.x), len(self.y), len(self.label)}")

    @property
    def xy(self) -> Floats:
        return np.column_stack([self.x, self.y])


class SavedPoints(PointColumns):
    default_bounds: Box = field(name="home")
    axis_names: tuple[Name, Name] | None = field(name="names")
    classes: Annotated[tuple[Name, ...], Meta(min_length=2)] | None  # one for each label
    has_dates: bool = field(name="dates")
    true_function: Token | None = field(name="truth")
    is_private: bool = field(name="private")
    split_keys: list[SplitKey] | None = field(name="ticket", default=None)  # None: `create_split_keys`
    drawn_count: Count = 0  # the number of trailing points that were added on the board

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_box(self.default_bounds)
        if self.split_keys is not None and len(self.split_keys) != len(self.x):
            raise ValueError(f"split_keys has length {len(self.split_keys)}, expected {len(self.x)}")
        if self.drawn_count > len(self.x):
            raise ValueError(f"drawn_count={self.drawn_count} exceeds the point count {len(self.x)}")

    def check_row_limit(self) -> None:
        """Raise InputError if the points exceed the row limit.

        Examples and points added on the board are exempt, up to the board's capacity.
        """
        if not self.is_private and len(self.x) <= MAX_SHOWN_POINTS:
            return
        if len(self.x) - min(self.drawn_count, MAX_SHOWN_POINTS) > get_max_rows():
            raise InputError("share.too_many_points", maximum=get_max_rows())


class SavedRun(Struct):
    lesson: Token
    settings: Settings
    start: Positions | None


class SavedPin(SavedRun):
    points: SavedPoints | None = None  # None if they equal the lesson's


class VersionHeader(Struct):
    version: Annotated[int, Meta(ge=1)]


class SavedLesson(VersionHeader):
    run: SavedRun
    pinned: SavedPin | None
    points: SavedPoints | None  # None if omitted: a private table, or a lesson's fixed data
    presentation_controls: Annotated[tuple[Token, ...], Meta(max_length=50)] | None = field(name="present")
    step: Count | None = None  # None is the last
    view: Box | None = None  # None shows every point
    experiment: Token | None = None
    active_tool: Token | None = field(name="study", default=None)  # set only for You try, Predict and Probe
    awaiting_answer: bool = field(name="asking", default=False)
    guide: GuidePosition | None = None

    def __post_init__(self) -> None:
        validate_box(self.view)


def _upgrade_version_1(saved: SavedLesson) -> None:
    """Set `step`, which version 1 lacks. The line lesson opened at its first step, others at their last."""
    saved.step = 0 if saved.run.lesson == "line" else None


def _upgrade_version_2(saved: SavedLesson) -> None:
    """Set `keep_outliers`, since version 2's sales lesson fitted every point. Rename colour's `sample`."""
    if saved.run.lesson == "colour" and "sample" in saved.run.settings:
        saved.run.settings["example"] = saved.run.settings.pop("sample")
    for run in (saved.run, saved.pinned):
        if run and run.lesson == "sales":
            run.settings["keep_outliers"] = True
    # Version 2's default split keys were `tickets`, so a stored test set needs them.
    if any(run and run.settings.get("held_out") for run in (saved.run, saved.pinned)):
        for points in (saved.points, saved.pinned.points if saved.pinned else None):
            if points and points.split_keys is None:
                points.split_keys = tickets(np.array(points.label)).tolist()


UPGRADES: dict[int, Callable[[SavedLesson], None]] = {1: _upgrade_version_1, 2: _upgrade_version_2}


def pack_json(value: object) -> str:
    """Return `value` as JSON, deflated and encoded as unpadded URL-safe base64."""
    return base64.urlsafe_b64encode(zlib.compress(msgspec.json.encode(value))).decode().rstrip("=")


def unpack_json(packed: str, max_bytes: int = MAX_UNPACKED_BYTES) -> bytes:
    """Return the JSON bytes of `packed`. Raise InputError if it is corrupt or inflates beyond `max_bytes`."""
    if len(packed) <= 2 * max_bytes:
        decompressor = zlib.decompressobj()
        with suppress(zlib.error, ValueError):
            # urlsafe_b64decode emits a FutureWarning for the + or / of a damaged link.
            compressed = base64.b64decode(packed.replace("-", "+").replace("_", "/") + "==")
            content = decompressor.decompress(compressed, max_bytes)
            if decompressor.eof:
                return content
    raise InputError("share.damaged_link")


def encode_file(saved: SavedLesson) -> bytes:
    return msgspec.json.encode(saved)


def decode_link(link: str) -> SavedLesson:
    return _decode_saved(unpack_json(link), "share.damaged_link")


def decode_file(content: bytes) -> SavedLesson:
    if len(content) > MAX_FILE_BYTES:
        raise InputError("share.file_too_large", megabytes=MAX_FILE_BYTES // 10**6)
    return _decode_saved(content, "share.damaged_file")


def check_value_count(content: bytes) -> None:
    """Raise InputError if the JSON `content` has more values than two point sets of four columns.

    This bounds the memory that decoding needs.
    """
    if content.count(b",") > 2 * 4 * (get_max_rows() + MAX_SHOWN_POINTS) + MAX_METADATA_VALUES:
        raise InputError("share.too_many_points", maximum=get_max_rows())


def _decode_saved(content: bytes, error_code: str) -> SavedLesson:
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        if msgspec.json.decode(content, type=VersionHeader).version > VERSION:
            raise InputError("share.newer_version")
        check_value_count(content)
        saved = msgspec.json.decode(content, type=SavedLesson)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InputError(error_code) from error
    for version in range(saved.version, VERSION):
        UPGRADES[version](saved)
    saved.version = VERSION
    return saved
