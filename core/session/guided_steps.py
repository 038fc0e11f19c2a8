"""Following a guide: setting up a step's board, recording its answer, and checking its goal."""

from dataclasses import replace
from functools import lru_cache

from msgspec import UNSET

from ..board.protocol import XY, Add, Clear, Edit, GuidePosition
from ..errors import InputError
from ..guides import course
from ..guides.format import GuideStep, LabelledPoint, Setup
from ..guides.goals import measure_fit
from .state import DATA_SETTINGS, LessonState, build_preset_state
from .workspace import LessonController

CORRECT_ANSWER = 0  # the right guess, or a goal that the student reached


def get_step(lesson: str, position: GuidePosition | None, language: str = "en") -> GuideStep | None:
    """Return the step at `position`, or None if the lesson's guide has no such step."""
    guide = course.load_guide(lesson, language)
    return guide.steps[position.step] if guide and position and position.step < len(guide.steps) else None


def get_setup(step: GuideStep, is_answered: bool) -> Setup:
    return step.data.board.merge_with(step.data.outcome) if is_answered else step.data.board


@lru_cache(maxsize=256)
def build_step_state(lesson: str, step: GuideStep, is_answered: bool) -> LessonState:
    """Return the state that `step` sets up or, if `is_answered`, its outcome."""
    setup = get_setup(step, is_answered)
    edits = [] if setup.points is UNSET else [Clear(), *_create_edits(setup.points)]
    pinned = None if setup.pinned is UNSET else setup.pinned
    state = build_preset_state(lesson, setup.settings, setup.start or None, pinned, edits)
    if setup.added_points:
        state = state.with_edits(_create_edits(setup.added_points))
    step_number = state.lesson_class.initial_step if setup.step is UNSET else setup.step
    return replace(
        state,
        step=step_number if isinstance(step_number, int) else None,
        tool=setup.tool or None,
        panel=state.panel if setup.panel is UNSET else setup.panel or None,
        text=None if setup.text is UNSET else setup.text,
    )


def _create_edits(points: list[LabelledPoint]) -> list[Edit]:
    return [Add((point.x, point.y), point.label) for point in points]


def go_to_position(controller: LessonController, position: GuidePosition) -> None:
    """Set up the board for `position`, as one Undo entry. An unknown step is ignored."""
    state = controller.state
    if step := get_step(state.lesson, position):
        target = build_step_state(state.lesson, step, position.answer is not None)
        controller.record_state(replace(state.with_preset(target), guide=position, text=target.text))


def get_expected_state(state: LessonState, step: GuideStep) -> LessonState:
    """Return the state that the text of `step` describes. A task's text describes its start."""
    is_guessed = bool(step.data.right and state.guide and state.guide.answer is not None)
    return build_step_state(state.lesson, step, is_guessed)


def has_other_data(state: LessonState, step: GuideStep) -> bool:
    """Return whether the board shows a table or an example that `step` neither sets up nor asks for."""
    expected = get_expected_state(state, step).setting_values
    names = set(DATA_SETTINGS) - {condition.name for condition in step.data.conditions}
    if any(condition.name == "example" for condition in step.data.conditions):
        names.clear()  # another example has another size
    is_private = state.point_set.base.is_private or state.image is not None
    return is_private or any(state.setting_values[n] != expected[n] for n in names)


def is_goal_reached(controller: LessonController, step: GuideStep, language: str, probe: XY | None) -> bool:
    """Return whether every condition of `step` holds. It is False while the fit is unfinished."""
    state = controller.state
    try:
        lesson = controller.get_lesson(language, finish=False)
    except InputError:
        return False
    start, run_step = build_step_state(state.lesson, step, False), lesson.get_step_index(state.step)
    values = {
        "step": lesson.steps[run_step].number,
        "is_last_step": run_step == len(lesson.steps) - 1,
        "stop": str(lesson.run.stop),
        "added_points": len(state.point_set) - len(start.point_set),
        "points_changed": state.point_set.id != start.point_set.id,
        "start_changed": state.start != start.start,
        "text_changed": state.text != start.text,
        "panel": state.panel or "",
        "probe_x": probe and probe[0],
        "probe_y": probe and probe[1],
    }

    def get_value(name: str) -> object:
        if name in values or name in state.setting_values:
            return values.get(name, state.setting_values.get(name))
        return measure_fit(lesson, lesson.steps[run_step], name)

    conditions = step.data.conditions
    return lesson.progress is None and all(c.is_satisfied_by(get_value(c.name)) for c in conditions)


def check_goal(controller: LessonController, language: str, probe: XY | None) -> None:
    """Mark the current task as done if its goal is reached. It then stays done."""
    state = controller.state
    step = get_step(state.lesson, state.guide)
    if not (step and step.data.goal and state.guide and state.guide.answer is None):
        return
    is_applicable = not (state.open_experiment or has_other_data(state, step))
    if is_applicable and is_goal_reached(controller, step, language, probe):
        controller.update_state(guide=GuidePosition(state.guide.step, CORRECT_ANSWER))


def leave_unused_guide(controller: LessonController) -> None:
    """Leave the guide if it is still at its start and the board differs, as in a lecturer's own link."""
    state = controller.state
    step = get_step(state.lesson, state.guide)
    if step and state.guide == GuidePosition() and state.id != get_expected_state(state, step).id:
        controller.update_state(guide=None)
