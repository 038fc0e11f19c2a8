"""Class-level declarations of a lesson: its data, settings, formulas and experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from ..board.layers import Axes
from ..board.points import Points
from ..board.renderer import qualify_key
from ..text import load_catalogue, translate
from .dataset_groups import DatasetGroup
from .settings import Setting, SettingValues


@dataclass(frozen=True)
class Experiment:
    """A preset state with a question. frontend/experiments.py lists its catalogue entries."""

    name: str
    settings: SettingValues  # overrides of the defaults, including the example
    pinned: SettingValues | None = None  # overrides for a pinned run, which may include "lesson"
    handle_positions: Sequence[tuple[float, float]] | None = None
    panel: str | None = None
    step: int | None = None  # the initial step; None is the last
    next_lesson: str | None = None  # a lesson with a follow-up experiment of the same name


class LessonSpecification:
    """Class-level declarations. Only `name` and `dataset_group` are required."""

    name: str  # the page's address, and its catalogue file
    dataset_group: ClassVar[DatasetGroup]
    settings: ClassVar[tuple[Setting, ...]] = ()
    default_example: ClassVar[str] = ""  # if not the dataset group's first
    primary_settings: ClassVar[tuple[str, ...]] = ()  # shown in the compact layout too
    reducer_settings: ClassVar[tuple[str, ...]] = ()  # shown only in a host that has core/colour
    experiments: ClassVar[tuple[Experiment, ...]] = ()
    axis_names: ClassVar[tuple[str, str]] = ("x", "y")
    class_name_keys: ClassVar[tuple[str, ...]] = ()  # for labels 0 and 1, if there are no others
    standardises_examples: ClassVar[bool] = False  # if False, only real data is standardised by default
    initial_step: ClassVar[int | None] = None  # on a first visit; None is the last
    initial_panel: ClassVar[str | None] = None  # open on a first visit
    step_after_drag: ClassVar[int | None] = 0  # shown while the handles are dragged
    step_label_key: ClassVar[str] = "/lesson.step"
    replays_runs: ClassVar[bool] = True  # Whether it can show a run of `<name>.fit` on untransformed points.

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, ...]:
        """Return LaTeX for the model, criterion and fit. `setting_values` includes "class_count"."""
        return ()

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        """Return the catalogue key of the sentence beside a formula."""
        return stage

    @classmethod
    def get_all_settings(cls) -> dict[str, Setting]:
        data_settings = (
            cls.dataset_group.get_settings_for_example(cls.default_example)
            if cls.default_example
            else cls.dataset_group.settings
        )
        by_name = {setting.name: setting for setting in (*data_settings, *cls.settings)}
        return by_name | {"standardise": replace(by_name["standardise"], default=cls.standardises_examples)}

    @classmethod
    def get_linked_lessons(cls, setting_values: SettingValues) -> Mapping[str, SettingValues]:
        """Return the lessons that the board links to, with the setting values that each opens with."""
        return {}

    @classmethod
    def is_protected(cls, points: Points) -> bool:
        """Return whether the default tool on `points` is Pan, so that a click adds no point."""
        return False

    @classmethod
    def get_experiment(cls, name: str) -> Experiment:
        return next(experiment for experiment in cls.experiments if experiment.name == name)

    @classmethod
    def get_fixed_points(cls, setting_values: SettingValues) -> Points | None:
        """Return the points of a dataset group that is not editable."""
        return None

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return False

    @classmethod
    def create_axes(cls, points: Points) -> Axes:
        has_equal_scales = cls.dataset_group.is_isotropic and not points.is_real_data
        return Axes(
            points.default_bounds, points.axis_names or cls.axis_names, points.has_dates, has_equal_scales
        )

    @classmethod
    def get_class_names(cls, points: Points, language: str) -> tuple[str, ...]:
        if points.is_unnamed_binary and cls.class_name_keys:
            return tuple(translate(qualify_key(key, cls.name), language) for key in cls.class_name_keys)
        return points.class_names[: points.class_count] if cls.dataset_group.is_labelled else ()

    @classmethod
    def get_credit(cls, points: Points, language: str) -> str:
        """Return the attribution of the lesson's real data, which exports of that data must include."""
        return "" if points.is_private else load_catalogue(cls.name, language).get("credit", "")
