"""Content-addressed chunks that encode a `LessonState` for browser storage. Equal parts share a chunk.

A large table, an image or a pasted text stays in this process, and its chunk is a random reference to it.
That resolves while any session still holds the object, which is long enough for a reload.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from ... import data
from ...board.points import MAX_SHOWN_POINTS, Points
from ...board.protocol import Label, Token
from ...errors import InputError
from ...lessons import registry
from ...lessons.dataset_groups import DatasetGroup
from ...pixels.image import SampledImage
from ..own_data.table import NO_EDITS, Cell, CellEdit, File, Table, TableEdits
from ..point_set import NEW_ROW, EditablePointSet, compute_digest
from ..state import SKIPPED_GUESS, FitConfig, LessonState
from . import link, serialization
from .link import Name, PointColumns, SavedLesson, SavedPoints, SplitKey

MAX_INLINE_FILE_BYTES = 300_000
MAX_CHUNK_BYTES = 8 * MAX_INLINE_FILE_BYTES  # decompressed
MAX_TOTAL_BYTES = 64_000_000  # decompressed, over all chunks
REFERENCE_PREFIX = "held:"
LOST_POINTS_CODES = ("share.lost_table", "share.too_many_points", "colour.upload.lost_image")

RowIndex = Annotated[int, Meta(ge=NEW_ROW, le=2**31)]


class StoredEdits(PointColumns):
    row_indices: Annotated[list[RowIndex], Meta(max_length=MAX_SHOWN_POINTS)] = field(name="row")
    split_keys: list[SplitKey] = field(name="ticket")
    is_cleared: bool = field(name="cleared")


class StoredPointSet(Struct):
    base: Token
    edits: Token | None


class StoredTable(Struct):
    file: Token
    options: dict[str, str | bool | int | list[str]]
    selection: dict[str, str | list[str]] = field(name="picks")
    is_loaded: bool = field(name="placed")
    is_labelled: bool = field(name="labelled")
    edits: Token | None = None
    last_loaded: StoredTable | None = field(name="last_placed", default=None)


class StoredState(Struct):
    saved: SavedLesson  # without its points
    point_set: StoredPointSet | None  # None for a lesson's fixed data
    pinned: StoredPointSet | None
    table: StoredTable | None
    text: Token | None  # a chunk id
    label: Label
    panel: Token | None
    guess: int | None = SKIPPED_GUESS
    image: Token | None = None  # a chunk id; a pinned run has the same image


@dataclass(frozen=True, eq=False)
class TextWrapper:
    """A weakly referenceable wrapper of a string."""

    value: str


@dataclass(frozen=True)
class Chunk:
    id: str
    packed: str
    dependencies: tuple[Chunk, ...] = ()
    text: TextWrapper | None = None  # keeps the state's text reference resolvable


_referents: WeakValueDictionary[str, object] = WeakValueDictionary()
_texts: WeakValueDictionary[int, TextWrapper] = WeakValueDictionary()  # by id(value)
_chunks: WeakKeyDictionary[object, Chunk] = WeakKeyDictionary()


@cache
def _load_public_texts() -> frozenset[str]:
    return frozenset(["", *data.load_example_mails().values()])


def _encode_object(source: object, serialise: Callable[[], object] | None) -> Chunk:
    """Return the cached chunk of `source`, which is a reference if `serialise` is None."""
    if (chunk := _chunks.get(source)) is None:
        packed = link.pack_json(serialise()) if serialise else REFERENCE_PREFIX + secrets.token_urlsafe(24)
        if serialise is None:
            _referents[packed] = source
        chunk = _chunks[source] = Chunk(compute_digest(packed), packed)
    return chunk


def encode_state(state: LessonState) -> Chunk:
    if chunk := _chunks.get(state):
        return chunk
    dependencies: list[Chunk] = []

    def add_dependency(source: object, serialise: Callable[[], object] | None) -> str:
        dependencies.append(_encode_object(source, serialise))
        return dependencies[-1].id

    def store_point_set(config: FitConfig | None) -> StoredPointSet | None:
        if config is None or not config.lesson_class.dataset_group.is_editable:
            return None
        point_set, base = config.point_set, config.point_set.base
        edits_id = add_dependency(point_set, lambda: _store_edits(point_set)) if point_set.is_edited else None
        base_id = add_dependency(
            base, None if base.is_sampled else lambda: serialization.serialise_points(base)
        )
        return StoredPointSet(base_id, edits_id)

    def store_table(table: Table | None) -> StoredTable | None:
        if table is None:
            return None
        file, cells = table.file, table.edits.cells
        is_large = len(file.content) > MAX_INLINE_FILE_BYTES
        file_id = add_dependency(file, None if is_large else lambda: (file.name, file.content))
        edits_id = add_dependency(table.edits, lambda: list(cells.items())) if cells else None
        fields = dict(table.options), dict(table.selection), table.is_loaded, table.is_labelled
        return StoredTable(file_id, *fields, edits_id, store_table(table.last_loaded))

    text = text_id = None
    if (value := state.text) is not None:
        text = _texts.setdefault(id(value), TextWrapper(value))
        text_id = add_dependency(text, (lambda: value) if value in _load_public_texts() else None)
    saved = serialization.serialise_without_points(state)
    saved.active_tool = state.tool
    parts = store_point_set(state), store_point_set(state.pin), store_table(state.table), text_id
    image_id = add_dependency(state.image, None) if state.image else None
    packed = link.pack_json(StoredState(saved, *parts, state.label, state.panel, state.guess, image_id))
    chunk = _chunks[state] = Chunk(compute_digest(packed), packed, tuple(dependencies), text)
    return chunk


def _store_edits(point_set: EditablePointSet) -> StoredEdits:
    x, y = point_set.xy.T.tolist()
    row_indices, split_keys = point_set.row_indices.tolist(), point_set.split_keys.tolist()
    return StoredEdits(x, y, point_set.label.tolist(), row_indices, split_keys, point_set.is_cleared)


class ChunkReader:
    """Decodes states from untrusted chunks. Each chunk is decoded once."""

    def __init__(self, chunks: Mapping[str, str]) -> None:
        self.chunks, self.remaining_bytes = chunks, MAX_TOTAL_BYTES
        self.cache: dict[object, Any] = {}

    def read_state(self, chunk_id: str) -> tuple[LessonState, InputError | None]:
        """Return the state, and a notice if part of it is expired or over the row limit."""
        stored, notices = self._decode_chunk(chunk_id, StoredState), []
        group = registry.get_lesson_class(stored.saved.run.lesson).dataset_group

        def read_part[S, T](part: S | None, read: Callable[[S], T]) -> T | None:
            try:
                return None if part is None else read(part)
            except InputError as error:
                if error.code not in (*LOST_POINTS_CODES, "share.lost_file", "share.lost_text"):
                    raise
                notices.append(error.copy_without_traceback())
                return None

        point_set, pinned = (
            read_part(part, lambda part: self._read_point_set(part, group))
            for part in (stored.point_set, stored.pinned)
        )
        state = replace(
            serialization.deserialise_state(stored.saved, point_set, pinned),
            table=read_part(stored.table, self._read_table),
            text=read_part(stored.text, self._read_text),
            label=stored.label,
            panel=stored.panel,
            guess=stored.guess,
        )
        if image := read_part(stored.image, self._read_image):
            state = replace(state, image=image, pin=state.pin and replace(state.pin, image=image))
        if stored.pinned and pinned is None:
            state = state.with_pin(False)
        if stored.point_set and point_set is None:
            state = state.with_setting("example", state.setting_values["example"])
        return state, next(iter(notices), None)

    def _read_text(self, chunk_id: str) -> str:
        return self._resolve_chunk(
            chunk_id, TextWrapper, "share.lost_text", lambda: TextWrapper(self._decode_chunk(chunk_id, str))
        ).value

    def _read_image(self, chunk_id: str) -> SampledImage:
        if isinstance(referent := _referents.get(self.chunks.get(chunk_id, "")), SampledImage):
            return referent
        raise InputError("colour.upload.lost_image")

    def _read_table(self, stored: StoredTable) -> Table:
        def read_file() -> File:
            return File(*self._decode_chunk(stored.file, tuple[Name | None, bytes]))

        file, edits = self._resolve_chunk(stored.file, File, "share.lost_file", read_file), NO_EDITS
        if edits_id := stored.edits:
            edits = self._get_cached(
                (edits_id, TableEdits),
                lambda: TableEdits(dict(self._decode_chunk(edits_id, list[tuple[Cell, CellEdit]]))),
            )
        last_loaded = self._read_table(stored.last_loaded) if stored.last_loaded else None
        return Table(
            file, stored.options, stored.selection, stored.is_loaded, stored.is_labelled, edits, last_loaded
        )

    def _read_point_set(self, stored: StoredPointSet, group: DatasetGroup) -> EditablePointSet:
        def read_points() -> Points:
            return serialization.deserialise_points(self._decode_chunk(stored.base, SavedPoints), group)

        unedited = self._get_cached(
            (stored.base, group.name),
            lambda: EditablePointSet.from_points(
                self._resolve_chunk(stored.base, Points, "share.lost_table", read_points)
            ),
        )
        if (edits_id := stored.edits) is None:
            return unedited

        def apply_edits() -> EditablePointSet:
            edits = self._decode_chunk(edits_id, StoredEdits)
            rows, keys = np.array(edits.row_indices, int), np.array(edits.split_keys, int)
            label = serialization.deserialise_labels(edits.label, group)
            if not len(rows) == len(label) == len(keys) or rows.max(initial=NEW_ROW) >= len(unedited.base):
                raise InputError("share.mismatch")
            return EditablePointSet(
                unedited.base, unedited.base_id, rows, edits.xy, label, keys, edits.is_cleared
            )

        return self._get_cached((edits_id, unedited), apply_edits)

    def _resolve_chunk[T](self, chunk_id: str, cls: type[T], error_code: str, read: Callable[[], T]) -> T:
        """Return a reference's object, or `read()` for an inline chunk. Raise `error_code` if it expired."""
        packed = self.chunks.get(chunk_id, "")
        if not packed.startswith(REFERENCE_PREFIX):
            return self._get_cached((chunk_id, cls), read)
        if isinstance(referent := _referents.get(packed), cls):
            return referent
        raise InputError(error_code)

    def _get_cached[T](self, key: object, create: Callable[[], T]) -> T:
        if key not in self.cache:
            self.cache[key] = create()
        return self.cache[key]

    def _decode_chunk[T](self, chunk_id: str, cls: type[T]) -> T:
        def decode() -> T:
            max_bytes = max(1, min(self.remaining_bytes, MAX_CHUNK_BYTES))
            content = link.unpack_json(self.chunks.get(chunk_id, ""), max_bytes)
            self.remaining_bytes -= len(content)
            link.check_value_count(content)
            try:
                return msgspec.json.decode(content, type=cls)
            except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
                raise InputError("share.mismatch") from error

        return self._get_cached((chunk_id, cls), decode)
