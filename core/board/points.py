"""The points that a lesson is fitted to, and the subset that the board shows."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import splitting
from ..export_csv import deduplicate_names
from ..run import Floats, Ints
from .view import View

DEFAULT_CLASS_NAMES = "ABCDEF"
MAX_CLASSES = len(DEFAULT_CLASS_NAMES)
MAX_SHOWN_POINTS = 2000
SHOWN_SAMPLE_SIZE = 1500  # of a larger table; the rest of MAX_SHOWN_POINTS is left for drawn points


@dataclass(frozen=True, eq=False)
class Points:
    xy: Floats  # shape (n_samples, 2)
    label: Ints  # shape (n_samples,): class indices, all 0 for unlabelled data
    default_bounds: View
    axis_names: tuple[str, str] | None = None  # if the data provides them
    classes: tuple[str, ...] | None = None  # the name of each label, if the data provides them
    has_dates: bool = False  # x is in days since 1970
    true_function: str | None = None  # the key in datasets.CURVES of the curve that generated them
    is_private: bool = False  # from a user's table, so never written to the address bar
    shown_override: Ints | None = field(default=None, repr=False)  # replaces `shown` after an edit
    split_keys_override: Ints | None = field(default=None, repr=False)  # replaces `split_keys` after an edit
    drawn_count: int = 0  # the number of trailing points that the user drew

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def is_real_data(self) -> bool:
        """Whether the axes have their own units, unlike those of a synthetic example."""
        return self.axis_names is not None

    @cached_property
    def shown(self) -> Ints:
        """The indices of the points on the board: all of them, or a seeded sample of a large table."""
        if self.shown_override is not None:
            return self.shown_override
        if len(self) <= MAX_SHOWN_POINTS:
            return np.arange(len(self))
        return np.sort(np.random.default_rng(0).choice(len(self), SHOWN_SAMPLE_SIZE, replace=False))

    @property
    def is_sampled(self) -> bool:
        return len(self.shown) < len(self)

    @cached_property
    def split_keys(self) -> Ints:
        """The key that assigns each point to the training or the test set. It is stable under edits."""
        if self.split_keys_override is not None:
            return self.split_keys_override
        # Unlabelled points have no test set, so their keys are not worth a sort.
        return splitting.create_split_keys(self.label) if self.label.any() else np.arange(len(self))

    def take(self, indices: Ints) -> Points:
        return replace(
            self,
            xy=self.xy[indices],
            label=self.label[indices],
            shown_override=None,
            split_keys_override=None,
            drawn_count=0,
        )

    def get_test_mask(self, test_fraction: float) -> np.ndarray:
        """Return a boolean mask of the test set, which has about `test_fraction` of each class."""
        return (
            splitting.held_out(self.label, test_fraction, self.split_keys)
            if test_fraction
            else np.zeros(len(self), bool)
        )

    @cached_property
    def present_labels(self) -> Ints:
        """The sorted labels that at least one point has."""
        return np.flatnonzero(np.bincount(self.label))

    @property
    def class_count(self) -> int:
        """The number of classes up to the last that has a point or a name, and at least 2."""
        return max(2, len(self.classes or ()), int(self.present_labels.max(initial=0)) + 1)

    @property
    def class_names(self) -> tuple[str, ...]:
        """The distinct names of all MAX_CLASSES classes."""
        given_names = self.classes or ()
        return tuple(deduplicate_names([*given_names, *DEFAULT_CLASS_NAMES[len(given_names) :]]))

    @property
    def is_unnamed_binary(self) -> bool:
        """Whether there are two unnamed classes, which are identified by their target values t."""
        return self.classes is None and self.class_count == 2

    def format_labels(self, labels: Ints) -> np.ndarray:
        """Return `labels` as the strings that a download contains."""
        return np.array(("0", "1") if self.is_unnamed_binary else self.class_names, object)[labels]
