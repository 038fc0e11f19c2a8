"""The base class that renders a run step by step, and the data types that its hooks return."""

import math
import secrets
from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, Protocol, Self

from msgspec import Struct
from numpy.typing import ArrayLike

from .. import text
from ..run import Floats, Ints, select_step_indices
from .diagram import Diagram, DiagramFrame
from .gallery import Gallery
from .layers import Axes, Layer
from .points import Points
from .view import View


class NumberedStep(Protocol):
    @property
    def number(self) -> int: ...


class Equation(Struct, frozen=True):
    """A chain such as "w ← (0, 1) + 2 × (1, 3) = (2, 7)", as plain Unicode text.

    The board typesets it, aligns it at each top-level =, ← or ≈, and wraps it only between top-level terms.
    """

    text: str


type Arithmetic = list[str | Equation]  # sentences, and the equations that they introduce


class Series(Struct, frozen=True):
    """One curve of a `CriterionChart`."""

    name: str
    x: ArrayLike
    y: ArrayLike
    colour: str = "accent"
    dash: str = "solid"


class CriterionChart(Struct, frozen=True):
    """A chart of one or more metrics against the step number."""

    title: str
    step_title: str
    series: list[Series]
    log_scale: bool = False
    from_zero: bool = True


class Surface(Struct, frozen=True):
    x: Floats
    y: Floats
    z: Floats  # shape (len(y), len(x))
    name: str


class SideChart(Struct, frozen=True):
    """A second chart, beside the main plot."""

    axes: Axes
    background: list[Layer]
    description: str  # for screen readers
    is_clickable: bool = False  # a click on it sets the initial parameters
    surface: Surface | None = None  # if set, drawn in 3-D instead of the layers
    diagram: Diagram | None = None  # if set, drawn instead of the layers
    gallery: Gallery | None = None  # if set, drawn instead of the layers


class Handles(Struct, frozen=True):
    """Draggable points with which the user sets the parameters manually."""

    positions: Floats  # shape (n_handles, 2)
    drag_axis: Literal["x", "y", ""] = ""  # the only axis that they move along; "" allows both
    move_together: bool = False  # a drag that starts on no handle translates them all
    always_visible: bool = False  # shown with every tool
    is_user_set: bool = False


@dataclass(frozen=True)
class Question:
    """A quiz question about the next step, answered by `click_count` clicks close to `answer`."""

    prompt: str
    answer: Floats  # shape (n, 2): one point, two points on a straight line, or a polyline
    click_count: int = 1
    candidates: Floats | None = None  # shape (n, 2): the points to select from, if `answer` is one of them


def qualify_key(key: str, namespace: str) -> str:
    """Return the full catalogue key. `key` is relative to `namespace` unless it starts with "/"."""
    return key[1:] if key.startswith("/") else f"{namespace}.{key}"


class RunRenderer[Step: NumberedStep]:
    """Renders the steps of a run for the board. A subclass overrides the hooks that it needs."""

    name: str  # the catalogue namespace
    language: str
    axes: Axes
    steps: Sequence[Step]
    points: Points | None = None
    max_playback_frames = 120
    max_frames_per_reply: int | None = None  # for large frames; the board then requests the rest
    tools: tuple[str, ...] = ("pan",)
    classes: tuple[str, ...] = ()  # the names of the classes in use
    hidden_parts: tuple[str, ...] = ()
    has_wide_side_chart = False  # the side chart is as important as the plot, so the compact layout shows it
    is_collapsible = False  # the board uses the compact layout until the user opens the details
    compact_charts: tuple[str, ...] = ()  # shown even in the compact layout: "side", "criterion"
    is_interactive = False  # connected to Python, so a caption may suggest dragging
    is_manual_fit = False  # the active tool is "You try"

    @cached_property
    def id(self) -> str:
        return secrets.token_hex(6)

    @property
    def playback_indices(self) -> list[int]:
        """The indices of the steps that Play shows. The others are reached by single-stepping."""
        return select_step_indices(len(self.steps), self.max_playback_frames)

    @cached_property
    def data_bounds(self) -> View:
        """The default bounds, extended to include every point."""
        bounds = self.axes.default_bounds
        return bounds if self.points is None else bounds.expand_to_include(self.points.xy)

    @property
    def progress(self) -> float | None:
        """The completed fraction (0–1) of an unfinished fit, whose `steps` still grow; otherwise None."""
        return None

    def advance(self, seconds: float) -> None:
        """Continue an incremental fit for approximately `seconds`."""

    def finish_fit(self) -> Self:
        """Run an incremental fit to its end, and return `self`."""
        self.advance(math.inf)
        return self

    def get_step_index(self, number: int | None) -> int:
        """Return the index in `steps` of step `number`. None, or a number past the end, selects the last."""
        last = len(self.steps) - 1
        return last if number is None else bisect_left(self.steps, number, hi=last, key=attrgetter("number"))

    def copy_with(self, **changes: object) -> Self:
        """Return a shallow copy with a new `id`, and with the attributes in `changes` replaced."""
        renderer = copy(self)
        vars(renderer).pop("id", None)
        for name, value in changes.items():
            setattr(renderer, name, value)
        return renderer

    def translate(self, key: str, /, **values: Any) -> str:
        """Return the text of `key` in `self.language`, formatted with `values`. See `qualify_key`."""
        return text.translate(qualify_key(key, self.name), self.language, **values)

    def get_pseudo_code(self) -> list[str]:
        return text.load_catalogue(self.name, self.language).get("pseudo", "").splitlines()

    def get_hint(self) -> str:
        """Return the suggestion for a first action, which is shown above the plot."""
        return text.load_catalogue(self.name, self.language).get("try", "") if self.is_collapsible else ""

    def draw_background(self, view: View) -> list[Layer]:
        """Return the layers that are the same at every step. They must cover `view`."""
        return []

    def draw(self, step: Step, view: View) -> list[Layer]:
        """Return the layers of `step`. They must cover `view`."""
        return []

    def draw_overlay(self, step: Step, view: View) -> list[Layer]:
        """Return the layers that shared code, such as a pinned run, adds to those of `draw`."""
        return []

    def get_caption(self, step: Step) -> str:
        """Return one plain sentence of at most 25 words that says what `step` did."""
        return ""

    def get_arithmetic(self, step: Step) -> Arithmetic:
        """Return how `step` was computed. It is shown below the caption, except during playback."""
        return []

    def format_score(self, step: Step) -> str:
        """Return a short summary of the performance of `step`, which is shown above the plot."""
        return ""

    def get_pseudo_code_line(self, step: Step) -> int | None:
        """Return the index of the pseudo-code line to highlight at `step`."""
        return None

    def get_point_groups(self, step: Step) -> Ints | None:
        """Return each shown point's colour and symbol index (−1 for none), or None to use its label."""
        return None

    def describe_stop_reason(self) -> list[str]:
        """Return sentences that explain why the run stopped."""
        return []

    def describe_progress(self) -> list[str]:
        """Return the sentences that replace `describe_stop_reason` while the fit is unfinished."""
        return [self.translate("/lesson.unfinished")]

    def get_footnote(self) -> str:
        """Return the small print below the caption."""
        return ""

    def get_criterion_chart(self) -> CriterionChart | None:
        return None

    def get_side_chart(self) -> SideChart | None:
        return None

    def get_handles(self) -> Handles | None:
        return None

    def get_handle_positions(self, position: Floats) -> Floats | None:
        """Return the (n_handles, 2) handle positions for a click at `position` on the side chart."""
        return None

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        """Return the quiz question about the transition from `step` to `next_step`, if there is one."""
        return None

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        """Return the text and layers that explain the prediction of `step` at `position`, of shape (2,)."""
        return "", []


class SideChartRenderer(RunRenderer[Any]):
    """A renderer whose side chart changes with the step."""

    def draw_side_chart(self, step: Any) -> list[Layer]:
        return []

    def get_trajectory(self, step: Any) -> Floats | None:
        """Return the trajectory over the side chart's surface up to `step`, of shape (3, n_steps)."""
        return None

    def get_diagram_frame(self, step: Any) -> DiagramFrame | None:
        return None

    def get_swatches(self, step: Any) -> list[str]:
        """Return the "#rrggbb" colours of the strip below the plot."""
        return []
