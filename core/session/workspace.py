"""One visitor's state in every lesson, and the controller that edits and fits it."""

import threading
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..board.renderer import RunRenderer
from ..errors import InputError
from ..lessons import registry
from ..lessons.lesson import Lesson
from ..pixels.converter import ImageConverter
from ..utils.cache import SingleEntryCache
from .fit_error import FitErrorView
from .history import History
from .state import PRESENTATION_PARTS, FitConfig, LessonState


@dataclass
class Workspace:
    histories: dict[str, History] = field(default_factory=dict)  # by dataset group
    notices: dict[str, tuple[InputError, str]] = field(default_factory=dict)  # by group, with the base_id
    last_table: LessonState | None = None  # the latest state whose points came from a table
    fit_cache: SingleEntryCache = field(default_factory=SingleEntryCache)
    pinned_fit_cache: SingleEntryCache = field(default_factory=SingleEntryCache)
    renderer_cache: SingleEntryCache = field(default_factory=SingleEntryCache)
    table_cache: SingleEntryCache = field(default_factory=SingleEntryCache)
    fit_lock: threading.RLock = field(default_factory=threading.RLock)  # serialises fits
    image_converter: ImageConverter = field(default_factory=ImageConverter)

    def get_controller(self, lesson: str) -> LessonController:
        group_name = registry.get_lesson_class(lesson).dataset_group.name
        if group_name not in self.histories:
            self.histories[group_name] = History(LessonState.get_default(lesson))
        return LessonController(self, lesson, group_name)

    def open_state(self, state: LessonState) -> LessonController:
        """Replace the state of `state.lesson`, as one Undo entry."""
        controller = self.get_controller(state.lesson)
        controller.record_state(replace(state, text=controller.state.text, label=controller.state.label))
        return controller


@dataclass(frozen=True)
class LessonController:
    """Edits the state of one lesson in a workspace, and caches its fit."""

    workspace: Workspace
    lesson_name: str
    group_name: str

    @property
    def lesson_class(self) -> type[Lesson[Any]]:
        return registry.get_lesson_class(self.lesson_name)

    @property
    def history(self) -> History:
        history = self.workspace.histories[self.group_name]
        history.activate_lesson(self.lesson_name)
        return history

    @property
    def state(self) -> LessonState:
        return self.history.active_state

    @property
    def notice(self) -> InputError | None:
        """The last error from opening or restoring a lesson. It expires when the base points are replaced."""
        notice, base_id = self.workspace.notices.get(self.group_name, (None, ""))
        return notice if base_id == self.state.point_set.base_id else None

    def set_notice(self, notice: InputError) -> None:
        self.workspace.notices[self.group_name] = notice.with_traceback(None), self.state.point_set.base_id

    def dismiss_notice(self) -> None:
        self.workspace.notices.pop(self.group_name, None)

    def record_state(self, state: LessonState, gesture: str = "") -> None:
        previous = self.state
        self.history.record_state(state, gesture)
        self._update_last_table(previous)

    def update_state(self, **changes: Any) -> None:
        self.record_state(replace(self.state, **changes))

    def set_setting(self, name: str, value: object) -> None:
        self.record_state(self.state.with_setting(name, value))

    def prepare_linked_lesson(self, lesson_name: str) -> bool:
        """Give `lesson_name` the points and settings of its tile. Return False if it has no tile."""
        source = self.state
        values = self.lesson_class.get_linked_lessons(source.setting_values).get(lesson_name)
        if values:
            target = self.workspace.get_controller(lesson_name)
            target.history.adopt_data(source)
            target.update_state(setting_values=values, start=None, step=None, tool=None)
        return bool(values)

    def close_unanswered_experiment(self) -> None:
        """Close the experiment if it awaits a guess, for a board that cannot show its question."""
        if self.state.awaiting_answer:
            self.update_state(experiment=None)

    def undo(self) -> None:
        previous = self.state
        self.history.undo()
        self.dismiss_notice()
        self._update_last_table(previous)

    def redo(self) -> None:
        previous = self.state
        self.history.redo()
        self._update_last_table(previous)

    def _update_last_table(self, previous: LessonState) -> None:
        current = self.state
        has_changed = (current.point_set, current.table) != (previous.point_set, previous.table)
        if current.table and current.table.is_loaded and has_changed:
            self.workspace.last_table = current

    def get_renderer(self, language: str, finish: bool = True) -> RunRenderer[Any]:
        """Return the renderer of the fitted lesson, or a FitErrorView.

        If `finish` is False, an incremental fit is not advanced.
        """
        with self.workspace.fit_lock:
            state, cache = self.state, self.workspace.renderer_cache
            if state.awaiting_answer:
                error = InputError("lesson.guess.waiting")
                create_placeholder = partial(self.create_error_renderer, error, language)
                return cache.get((state.id, state.presentation_controls, language), create_placeholder)
            fitted, pinned = self._get_fits(language)
            key = fitted, pinned, state.presentation_controls, state.tool == "hand", state.experiment is None
            renderer = cache.get(key, lambda: self._configure_renderer(fitted.copy_with(pinned=pinned)))
        return renderer.finish_fit() if finish else renderer

    def create_error_renderer(self, error: InputError, language: str) -> RunRenderer[Any]:
        """Return a renderer of the points and `error`, for a fit that cannot or must not be drawn."""
        return self._configure_renderer(FitErrorView(self.state, error, language))

    def get_lesson(self, language: str, finish: bool = True) -> Lesson[Any]:
        """Return the fitted lesson for a panel or an export, or raise the fit's InputError.

        It is a copy, since the board may render concurrently.
        """
        with self.workspace.fit_lock:
            fitted, pinned = self._get_fits(language)
        if isinstance(fitted, FitErrorView):
            raise fitted.error
        configured_lesson = fitted.copy_with(pinned=pinned, view=self.state.view)
        return configured_lesson.finish_fit() if finish else configured_lesson

    def cache_fit(self, fit: Lesson[Any]) -> None:
        """Cache the externally computed `fit` as that of the current state."""
        self.workspace.fit_cache.clear()
        self.workspace.fit_cache.get((self.state.id, self.state.text, fit.language), lambda: fit)

    def _configure_renderer(self, renderer: RunRenderer[Any]) -> RunRenderer[Any]:
        state, controls = self.state, self.state.presentation_controls
        # An experiment's answer refers to the side charts; a pin and a test set each add a curve.
        is_required = {
            "side": state.experiment or renderer.has_wide_side_chart,
            "criterion": state.pin or state.test_fraction,
        }
        return renderer.copy_with(
            is_interactive=True,
            is_manual_fit=state.tool == "hand",
            is_collapsible=controls is None,
            hidden_parts=tuple(
                part for part in PRESENTATION_PARTS if controls is not None and part not in controls
            ),
            compact_charts=tuple(chart for chart in is_required if is_required[chart]),
        )

    def _get_fits(self, language: str) -> tuple[Lesson[Any] | FitErrorView, Lesson[Any] | None]:
        """Return the cached fits of the state and of its pin."""
        state, pin, workspace = self.state, self.state.pin, self.workspace

        def try_fit(config: FitConfig, text: str | None = None) -> Lesson[Any] | FitErrorView:
            workspace.renderer_cache.clear()
            try:
                lesson = config.fit(language, text, False)
            except InputError as error:
                return FitErrorView(config, error.with_traceback(None), language)
            lesson.image_converter = workspace.image_converter
            return lesson

        fitted = workspace.fit_cache.get(
            (state.id, state.text, language), partial(try_fit, state, state.text)
        )
        pinned = pin and workspace.pinned_fit_cache.get(
            (pin.id, language), lambda: fitted.copy_with() if pin.id == state.id else try_fit(pin)
        )
        return fitted, pinned if isinstance(pinned, Lesson) else None  # a failed pinned fit is not drawn
