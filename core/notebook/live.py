"""The interactive board. Its state is held in the kernel, so it survives a page reload."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from .. import checks, text
from ..board.protocol import to_json
from ..frontend.handler import RequestHandler
from ..lessons import registry
from ..run import Floats, Run
from ..session.session import Session
from ..session.workspace import LessonController, Workspace
from ..utils.recording import FitCall
from . import data, estimators, replay, rules, state_updates
from .widget import Widget


@dataclass
class NotebookHandler(RequestHandler):
    """Serves one view of a live board."""

    persistent: bool = False
    previous_lesson: str = ""  # the target of the page's back link

    def describe_lesson_page(self, controller: LessonController, language: str) -> dict[str, Any]:
        page, lesson_class = super().describe_lesson_page(controller, language), controller.lesson_class
        previous = self.previous_lesson
        page["link"] = (previous, f"← {text.translate(f'{previous}.title', language)}") if previous else None
        if issubclass(lesson_class, estimators.EstimatorLesson):
            page |= {"title": lesson_class.title, "css_class": "fs-estimator"}
        if issubclass(lesson_class, rules.RuleLesson):
            comparison = getattr(controller.get_renderer(language, finish=False), "comparison", None)
            page["report"] = {"agrees": bool(comparison and comparison.agrees), "text": str(comparison or "")}
        return page


class LiveBoard(Widget):
    """Each change from Python is one Undo step. A change that raises `InputError` has no effect."""

    def __init__(
        self,
        subject: Any,
        points: Any,
        labels: Any,
        rule: Callable[..., Any] | None,
        language: str,
        settings: Mapping[str, Any],
    ) -> None:
        self._language = checks.validate_choice("language", language, text.LANGUAGES)
        self._labels: data.LabelMap = {}
        self._workspace = Workspace()
        self._previous_lesson = ""
        if rule is not None:
            self._lesson_class = rules.create_rule_lesson(subject, rule)
            self._lesson = registry.register_lesson(self._lesson_class)
        elif isinstance(subject, str):
            self._lesson = checks.validate_choice("subject", subject, registry.LESSONS)
        else:
            self._lesson_class = estimators.create_estimator_lesson(subject, self._labels)
            self._lesson = registry.register_lesson(self._lesson_class)
        controller = self._controller
        if points is not None and labels is None and controller.lesson_class.dataset_group.is_labelled:
            labels = []  # otherwise points of the example's length would inherit its labels
        controller.history.active_state = self._apply_changes(points, labels, settings)
        # Run the user's code first in their cell, where its output is shown and it can be interrupted.
        controller.get_renderer(language, finish=False)
        super().__init__(language, self._lesson)

    @property
    def points(self) -> Floats:
        """A copy of the board's points, with shape (n_samples, 2). For a curve, the columns are x and t."""
        return self._controller.state.point_set.to_points().xy.copy()

    @points.setter
    def points(self, points: Any) -> None:
        self.set(points)

    @property
    def labels(self) -> np.ndarray | None:
        """Each point's class, in the user's labels; None if the lesson has no classes."""
        state = self._controller.state
        points = state.point_set.to_points()
        is_labelled = state.lesson_class.dataset_group.is_labelled
        return data.decode_labels(points, points.label, self._labels) if is_labelled else None

    @labels.setter
    def labels(self, labels: Any) -> None:
        self.set(labels=labels)

    @property
    def settings(self) -> Mapping[str, Any]:
        state = self._controller.state
        names = state_updates.get_available_settings(state)
        return MappingProxyType({name: deepcopy(state.setting_values[name]) for name in names})

    @settings.setter
    def settings(self, settings: Mapping[str, Any]) -> None:
        current = self.settings  # setting the same example again would reset its points
        changed = [name for name in settings if name not in current or settings[name] != current[name]]
        self.set(**{name: settings[name] for name in changed})

    @property
    def run(self) -> Run[Any]:
        """The run that the board plays. If the fit failed, this raises its `InputError`."""
        lesson = self._controller.get_lesson(self._language)
        points = lesson.points
        call = getattr(lesson.run, "call", None) or FitCall(lesson.name, points.xy.copy(), None, {})
        run: Run[Any] = Run(tuple(lesson.steps), lesson.run.stop)
        if points.classes is not None:
            classes = data.decode_labels(points, points.present_labels, self._labels)
            run = data.replace_classes(run, classes)
            if call.targets is not None and np.all(classes[:-1] < classes[1:]):  # sorted, as in a fit
                targets = data.decode_labels(points, lesson.training_set.label, self._labels)
                call = replace(call, targets=targets)
        return replay.BoardRun(tuple(map(lesson.get_model, run.steps)), run.stop, call, lesson)

    @run.setter
    def run(self, run: Any) -> None:
        with self._edit_state() as controller:
            controller.record_state(state_updates.apply_run(controller.state, run, self._labels))
            points = controller.state.point_set.to_points()
            lesson = replay.create_replay_lesson(controller.lesson_class, run, points, self._language)
            controller.cache_fit(lesson)

    @property
    def step(self) -> Any:
        """The step on screen. Set it to a step's number, or to None for the last."""
        index = self._controller.get_lesson(self._language).get_step_index(self._controller.state.step)
        return self.run.steps[index]

    @step.setter
    def step(self, step: Any) -> None:
        number = None if step is None else checks.validate_integer("step", getattr(step, "number", step), 0)
        with self._edit_state() as controller:
            controller.update_state(step=number)

    @property
    def comparison(self) -> rules.Comparison | None:
        """The result of `rule` on the current points and settings; None for a board without a rule."""
        return getattr(self._controller.get_lesson(self._language), "comparison", None)

    def set(self, points: Any = None, labels: Any = None, **settings: Any) -> None:
        """Change any of `points`, `labels` and `settings`, as one Undo step."""
        with self._edit_state() as controller:
            controller.record_state(self._apply_changes(points, labels, settings))

    def __repr__(self) -> str:
        controller = self._controller
        name = getattr(controller.lesson_class, "title", controller.lesson_class.name)
        count = len(controller.state.point_set)
        return text.translate("notebook.board", self._language, name=name, count=count)

    @property
    def _controller(self) -> LessonController:
        return self._workspace.get_controller(self._lesson)

    def _apply_changes(self, points: Any, labels: Any, settings: Mapping[str, Any]) -> Any:
        """Return the updated state. New data resets some settings, so it is applied before them."""
        state = self._controller.state
        if "example" in settings:
            state = state_updates.apply_setting(state, "example", settings["example"])
        if points is not None or labels is not None:
            state = state_updates.apply_data(state, points, labels, self._labels)
        for name, value in settings.items():
            if name != "example":
                state = state_updates.apply_setting(state, name, value)
        return state

    @contextmanager
    def _edit_state(self) -> Iterator[LessonController]:
        """Lock the state, and notify the views if it changes. The kernel may serve them on another thread."""
        with self._workspace.fit_lock:
            previous_state = self._controller.state
            yield self._controller
            if self._controller.state is not previous_state:
                self.send({"kind": "changed"})

    def _create_view(self) -> NotebookHandler:
        return NotebookHandler(Session(self._workspace), lock=self._workspace.fit_lock)

    def _handle_message(self, message: dict[str, Any]) -> None:
        """Handle navigation by switching this board to the requested lesson, with a link back."""
        if (lesson := message.get("page")) is None:
            super()._handle_message(message)
        elif lesson in registry.LESSONS and lesson != self._lesson:
            self._previous_lesson = "" if lesson == self._previous_lesson else self._lesson
            self._lesson = lesson
            self.send({"kind": "changed"})

    def _handle_request(self, view_id: str, request: dict[str, Any]) -> bytes:
        handler = self._views[view_id]
        handler.previous_lesson = self._previous_lesson
        with self._workspace.fit_lock:
            previous_state = self._controller.state
            reply = handler.handle_json(to_json(request | {"page": self._lesson}))
            if self._controller.state is not previous_state and len(self._views) > 1:
                self.send({"kind": "changed", "view": view_id})
            return reply
