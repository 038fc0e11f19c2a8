"""A lesson's points: an immutable base, and the edits made on the board."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import splitting
from ..board.points import MAX_SHOWN_POINTS, Points
from ..board.protocol import Add, Clear, Edit, Move, Remove
from ..run import Floats, Ints

NEW_ROW = -1  # the row index of a point that is not in the base


def compute_digest(*parts: object) -> str:
    """Return a content hash of `parts` that is the same in every host."""
    hasher = hashlib.blake2b(digest_size=9)
    for part in parts:
        if isinstance(part, np.ndarray):  # NumPy's int has 32 bits under Pyodide
            hasher.update((part.astype(np.int64, copy=False) if part.dtype.kind == "i" else part).tobytes())
        else:
            hasher.update(ascii(part).encode())
    return hasher.hexdigest()


@dataclass(frozen=True, eq=False)
class EditablePointSet:
    """Edited points. Only the displayed ones are stored, so every version of a large table shares `base`."""

    base: Points
    base_id: str
    row_indices: Ints  # each displayed point's row in `base`, or NEW_ROW
    xy: Floats
    label: Ints
    split_keys: Ints
    is_cleared: bool = False  # whether the undisplayed rows of `base` are removed too

    @classmethod
    def from_points(cls, base: Points) -> EditablePointSet:
        bounds = tuple(map(float, base.default_bounds))
        metadata = bounds, base.axis_names, base.classes, base.has_dates, base.true_function, base.is_private
        shown, label = base.shown, base.label.astype(int)
        base_id = compute_digest(base.xy, label, base.split_keys, shown, metadata, base.drawn_count)
        return cls(base, base_id, shown, base.xy[shown], label[shown], base.split_keys[shown])

    @cached_property
    def id(self) -> str:
        return compute_digest(
            self.base_id, self.row_indices, self.xy, self.label, self.split_keys, self.is_cleared
        )

    @cached_property
    def is_edited(self) -> bool:
        base, shown = self.base, self.base.shown
        pairs = (self.row_indices, shown), (self.xy, base.xy[shown]), (self.label, base.label[shown])
        return not all(np.array_equal(*pair) for pair in pairs)

    @property
    def hidden_count(self) -> int:
        """The number of rows that are fitted but not displayed."""
        return 0 if self.is_cleared else len(self.base) - len(self.base.shown)

    @property
    def drawn_count(self) -> int:
        """The number of points added on the board, including those already in `base`."""
        base, first_drawn = self.base, len(self.base) - self.base.drawn_count
        hidden_count = base.drawn_count - np.sum(base.shown >= first_drawn) if self.hidden_count else 0
        return int(np.sum((self.row_indices == NEW_ROW) | (self.row_indices >= first_drawn)) + hidden_count)

    @cached_property
    def class_count(self) -> int:
        """The number of non-empty classes."""
        return len(self.to_points().present_labels)

    def __len__(self) -> int:
        return len(self.xy) + self.hidden_count

    def to_points(self) -> Points:
        """Return all points in the order of `base`. Not cached, since a history holds many point sets."""
        base = self.base
        if not self.is_edited:
            return base
        base = replace(base, drawn_count=self.drawn_count)
        xy, label, keys, shown = self.xy, self.label, self.split_keys, None
        if self.hidden_count:
            hidden = np.delete(np.arange(len(base)), self.base.shown)
            sort_keys = np.append(hidden, np.where(self.row_indices == NEW_ROW, len(base), self.row_indices))
            order = np.argsort(sort_keys, kind="stable")
            xy, label = np.vstack([base.xy[hidden], xy])[order], np.append(base.label[hidden], label)[order]
            keys = np.append(base.split_keys[hidden], keys)[order]
            shown = np.flatnonzero(order >= len(hidden))
        return replace(base, xy=xy, label=label, split_keys_override=keys, shown_override=shown)

    def apply_edits(self, edits: Iterable[Edit], class_count: int) -> EditablePointSet:
        """Return the edited set, with labels clipped below `class_count`.

        Edits of missing points are skipped. static/points.js has the same rules, for optimistic updates.
        """
        row_indices, xy, label, split_keys = (
            part.tolist() for part in (self.row_indices, self.xy, self.label, self.split_keys)
        )
        is_cleared = self.is_cleared
        for edit in edits:
            if isinstance(edit, Clear):
                row_indices, xy, label, split_keys, is_cleared = [], [], [], [], True
            elif isinstance(edit, Add):
                if len(xy) < MAX_SHOWN_POINTS:
                    new_label = min(edit.label, class_count - 1)
                    split_keys.append(self._select_split_key(split_keys, label, new_label, is_cleared))
                    row_indices.append(NEW_ROW)
                    xy.append(list(edit.at))
                    label.append(new_label)
            elif (index := _find_point_index(edit, xy)) is None:
                continue
            elif isinstance(edit, Move):
                xy[index] = list(edit.to)
                label[index] = label[index] if edit.label is None else min(edit.label, class_count - 1)
            else:
                del row_indices[index], xy[index], label[index], split_keys[index]
        row_indices, label, split_keys = (np.array(part, int) for part in (row_indices, label, split_keys))
        coordinates = np.array(xy, float).reshape(-1, 2)
        return EditablePointSet(
            self.base, self.base_id, row_indices, coordinates, label, split_keys, is_cleared
        )

    def _select_split_key(self, keys: list[int], labels: list[int], new_label: int, is_cleared: bool) -> int:
        """Return the key of a point of class `new_label`, given the displayed points' `keys` and `labels`."""
        base, shown = self.base, slice(None) if is_cleared else self.base.shown
        all_keys, all_labels = (
            np.append(np.delete(column, shown), np.array(displayed, int))
            for column, displayed in ((base.split_keys, keys), (base.label, labels))
        )
        return splitting.select_split_key(all_keys, all_labels == new_label)


def _find_point_index(edit: Remove, xy: list[list[float]]) -> int | None:
    position = list(edit.at)
    if xy[edit.index : edit.index + 1] == [position]:
        return edit.index
    return xy.index(position) if position in xy else None
