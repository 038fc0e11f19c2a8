"""A lesson: one algorithm, fitted to the points on the board with the user's settings."""

import time
from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

from numpy.typing import ArrayLike

from ..board.layers import Raster
from ..board.points import Points
from ..board.renderer import NumberedStep, qualify_key
from ..board.view import View
from ..pixels.converter import ImageConverter
from ..pixels.image import SampledImage
from ..run import Floats, Run, Stop
from ..text import translate
from .incremental import IncrementalRun
from .renderer import LessonRenderer
from .settings import SettingValues

EDITING_TOOLS = ("draw", "spray", "erase")
STAGES = ("model", "criterion", "fit")


class FormulaCard(NamedTuple):
    """One of the three cards above the board: model, criterion or fit."""

    title: str
    sentence: str
    formula: str

    @property
    def markdown(self) -> str:
        return f"**{self.title}** {self.sentence}\n\n${self.formula}$"


class Exercise(NamedTuple):
    """A worksheet table with a row for each training point, and the step's final `results`."""

    given_columns: Mapping[str, ArrayLike]  # the inputs, after preprocessing
    answer_columns: Mapping[str, ArrayLike]  # left blank for the student
    results: Mapping[str, float]


class Lesson[Step: NumberedStep](LessonRenderer[Step]):
    """Base class of lessons. A subclass needs `name`, `dataset_group`, `fit` and `draw`.

    The constructor fits the model, and raises InputError if the points cannot be fitted. With `finish=False`,
    a long fit is left to `advance`. capabilities.py has the optional mixins.
    """

    capability_tools: ClassVar[tuple[str, ...]] = ()
    _tool_order: ClassVar[tuple[str, ...]] = ("hand", "predict", "probe")
    pinned: Lesson[Any] | None = None
    view: View | None = None  # the user's viewport, for the exports
    image_converter = ImageConverter()  # a workspace replaces it with its host's

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        provided = {vars(base).get("_tool") for base in cls.__mro__}
        cls.capability_tools = tuple(tool for tool in cls._tool_order if tool in provided)

    @classmethod
    def get_supported_tools(cls) -> tuple[str, ...]:
        return (*(EDITING_TOOLS if cls.dataset_group.is_editable else ()), *cls.capability_tools, "pan")

    @classmethod
    def get_tools(cls, points: Points) -> tuple[str, ...]:
        """Return the tools, with the default one first."""
        tools = cls.get_supported_tools()
        return ("pan", *(tool for tool in tools if tool != "pan")) if cls.is_protected(points) else tools

    @classmethod
    def get_formula_cards(
        cls, setting_values: SettingValues, language: str, class_count: int = 2
    ) -> list[FormulaCard]:
        """Return a card for each formula of `get_formulas`."""
        values, cards = {**setting_values, "class_count": class_count}, []
        for stage, formula in zip(STAGES, cls.get_formulas(values), strict=False):
            sentence = translate(qualify_key(cls.get_stage_key(stage, values), cls.name), language)
            cards.append(FormulaCard(translate(f"lesson.stage.{stage}", language), sentence, formula))
        return cards

    @classmethod
    def draw_input(cls, setting_values: SettingValues, image: SampledImage | None) -> Raster | None:
        """Return the picture that stands for the data while there is no fit, if the data is not points."""
        return None

    def __init__(
        self,
        points: Points,
        setting_values: SettingValues,
        handle_positions: Floats | None = None,
        language: str = "en",
        text: str | None = None,
        finish: bool = True,
        image: SampledImage | None = None,
    ) -> None:
        self.own_image = image  # the visitor's, instead of an example of a group that `has_images`
        self.points, self.setting_values, self.language, self.text = points, setting_values, language, text
        self.handle_positions = handle_positions  # possibly set under other setting values
        self.axes, self.tools = self.create_axes(points), self.get_tools(points)
        self.classes = self.get_class_names(points, language)
        self.run = self.fit()
        self.steps = self.run.steps
        self._runs = self._get_runs()
        if finish:
            self.finish_fit()

    @abstractmethod
    def fit(self) -> Run[Step]:
        """Fit `self.points` with `self.setting_values`. Use `incremental.start_fit` if that can be slow."""

    def _select_settings(self, *names: str) -> dict[str, Any]:
        """Return the values of the settings `names`, as keyword arguments for an algorithm."""
        return {name: self.setting_values[name] for name in names}

    def get_model(self, step: Step) -> Any:
        """Return `step` for a notebook user: its `predict` takes untransformed board coordinates."""
        return step

    def _get_runs(self) -> list[Run[Any]]:
        """Return every run that the board shows, in the order in which to compute them."""
        return [self.run]

    @property
    def _incremental_runs(self) -> list[IncrementalRun[Any]]:
        """The incremental runs, the pinned lesson's first, since this lesson is drawn against them."""
        runs = [run for lesson in (self.pinned, self) if lesson for run in lesson._runs]
        return [run for run in runs if isinstance(run, IncrementalRun)]

    @property
    def progress(self) -> float | None:
        runs = self._incremental_runs
        return (
            fmean(run.progress for run in runs) if any(run.stop == Stop.UNFINISHED for run in runs) else None
        )

    def advance(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        for run in self._incremental_runs:
            run.advance(deadline)

    @property
    def test_fraction(self) -> float:
        """The fraction of the points that is held out as a test set."""
        return self.setting_values.get("held_out", 0)

    @cached_property
    def training_set(self) -> Points:
        return self.points

    @property
    def credit(self) -> str:
        return self.get_credit(self.points, self.language)
