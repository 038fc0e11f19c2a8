"""Dataset groups: the kinds of data that lessons fit. Lessons of one group share their points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from .. import data, datasets
from ..board.points import MAX_CLASSES, Points
from ..board.view import View
from ..text import translate
from .settings import Choice, Number, Setting, SettingValues, Switch

DEFAULT_BOUNDS = View(-20, 30, -30, 20)  # as in the syllabus's figures
REAL_DATASETS = {
    "iris": (data.iris, ("petal_length_cm", "petal_width_cm")),
    "penguins": (data.penguins, ("bill_length_mm", "flipper_length_mm")),
}


@dataclass(frozen=True, eq=False)
class DatasetGroup:
    name: str
    presets: Mapping[str, Callable[..., Points]]  # synthetic data, from a size, a noise level and a seed
    real_datasets: Mapping[str, Callable[[], Points]]
    is_labelled: bool = False
    is_isotropic: bool = False  # x and y share a unit, so the axes have equal scales.
    can_standardise: bool = True
    is_editable: bool = True
    has_images: bool = False  # the examples are photos, which a visitor's own image may replace

    @property
    def max_class_count(self) -> int:
        return MAX_CLASSES if self.is_labelled else 1

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        """The data settings. Their labels are in data.toml, which lists each group's examples."""
        examples = (*self.presets, *self.real_datasets)
        size = len(self.load_example(examples[0])) if self.presets else 2

        def is_synthetic(setting_values: SettingValues) -> bool:
            return setting_values["example"] in self.presets

        example = Choice("example", examples[0], examples, self._format_example_name, namespace="data")
        create_number = partial(Number, namespace="data", location="more", enabled_when=is_synthetic)
        return (
            replace(example, enabled_when=lambda _: self.is_editable or len(examples) > 1),
            create_number("size", size, 2, 500),
            create_number("noise", 1.0, 0, 3, 0.1),
            create_number("sample", 0, 0, 9999, is_text_input=True),
            Switch("standardise", False, namespace="data", enabled_when=lambda _: self.can_standardise),
        )

    @cache  # noqa: B019 (dataset groups are never freed)
    def get_settings_for_example(self, example: str) -> tuple[Setting, ...]:
        """Return `settings` with `example` and its size as the defaults."""
        defaults = {"example": example, "size": len(self.load_example(example))}
        return tuple(replace(s, default=defaults.get(s.name, s.default)) for s in self.settings)

    def _format_example_name(self, example: str, language: str) -> str:
        return translate(f"data.{self.name}.{example}", language)

    def load_example(self, name: str, **options: float) -> Points:
        """Return the example `name`. `options` override a synthetic one's size, noise and seed."""
        return self.real_datasets[name]() if name in self.real_datasets else self.presets[name](**options)


def _generate_scatter(preset: datasets.Preset, is_labelled: bool, **options: int) -> Points:
    dataset = preset(**options)
    labels = (
        dataset.labels if is_labelled and dataset.labels is not None else np.zeros(len(dataset.points), int)
    )
    return Points(
        dataset.points, labels, View.from_points(np.vstack([dataset.points, DEFAULT_BOUNDS.corners]), 0.03)
    )


def _generate_curve_samples(name: str, **options: int) -> Points:
    xy = datasets.CURVES[name](**options).points
    return Points(xy, np.zeros(len(xy), int), View.from_points(xy, 0.06).pad(0, 0.12), true_function=name)


def _load_real_dataset(
    load: Callable[[], data.LabelledData], column_names: tuple[str, str], is_labelled: bool
) -> Points:
    table = load()
    xy, class_names = table.columns(*column_names), table.label_names if is_labelled else None
    return Points(xy, table.labels * is_labelled, View.from_points(xy), column_names, class_names)


def _create_isotropic_group(
    name: str, presets: Mapping[str, datasets.Preset], real_names: tuple[str, ...], is_labelled: bool
) -> DatasetGroup:
    synthetic = {key: partial(_generate_scatter, preset, is_labelled) for key, preset in presets.items()}
    loaders = {key: partial(_load_real_dataset, *REAL_DATASETS[key], is_labelled) for key in real_names}
    return DatasetGroup(name, synthetic, loaders, is_labelled, is_isotropic=True)


CLASSES = _create_isotropic_group("classes", datasets.CLASSES, ("iris", "penguins"), is_labelled=True)
CLUSTERS = _create_isotropic_group("clusters", datasets.CLUSTERS, ("penguins",), is_labelled=False)
CURVES = DatasetGroup(
    "curves",
    {name: partial(_generate_curve_samples, name) for name in datasets.CURVES},
    {},
    can_standardise=False,
)
LINES = DatasetGroup(
    "lines", {name: partial(_generate_curve_samples, name) for name in ("line", "outlier", "x_sin_x")}, {}
)
