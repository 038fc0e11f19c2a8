"""The reducer that applies a front-end action to a lesson's state."""

from contextlib import suppress

import numpy as np

from ..board import protocol
from ..board.view import View
from ..errors import InputError
from . import guided_steps, image_upload
from .persistence import link, serialization
from .workspace import LessonController


def apply_action(controller: LessonController, action: protocol.Action, language: str) -> str | None:
    """Apply any `action` but a point edit, and return the name of the lesson to navigate to, if any.

    A stale action, such as a step of a run that has been replaced, is ignored.
    """
    state, lesson_class = controller.state, controller.lesson_class
    match action:
        case protocol.SetStart(positions=positions):
            controller.record_state(state.with_start(positions), action.gesture)
        case protocol.PickStart(at=position):
            with suppress(InputError):
                handles = controller.get_lesson(language).get_handle_positions(np.array(position))
                if handles is not None:
                    controller.record_state(state.with_start(np.clip(handles, -1e100, 1e100)))
        case protocol.Undo():
            controller.undo()
        case protocol.Redo():
            controller.redo()
        case protocol.SetStep(run=run_id, step=step) if run_id == state.id:
            controller.update_state(step=step)
        case protocol.SetViewport(data=base_id, view=view) if base_id == state.point_set.base_id:
            controller.update_state(view=view and View(*view))
        case protocol.SelectTool(tool=tool, label=label) if tool in lesson_class.get_supported_tools():
            controller.update_state(tool=tool, label=label)
        case protocol.SetSetting(name=name, value=value) if name in state.setting_values:
            with suppress(InputError):
                value = lesson_class.get_all_settings()[name].validate_value(value)
                controller.record_state(state.with_setting(name, value), action.gesture)
        case protocol.Pin(pinned=pinned):
            controller.record_state(state.with_pin(pinned))
        case protocol.OpenExperiment(name=None):
            controller.update_state(experiment=None)
        case protocol.OpenExperiment(name=str(name)) if any(
            name == experiment.name for experiment in lesson_class.experiments
        ):
            controller.record_state(state.with_experiment(name))
        case protocol.Guess(name=name, guess=guess) if name == state.experiment:
            controller.record_state(state.with_guess(guess))
        case protocol.SetGuidePosition(position=position):
            guided_steps.go_to_position(controller, position)
        case protocol.OpenPanel(name=name):
            controller.update_state(panel=name)
        case protocol.Present(parts=parts):
            controller.update_state(presentation_controls=parts)
        case protocol.SetText(text=text):
            controller.update_state(text=text)
        case protocol.UploadChunk() if lesson_class.dataset_group.has_images:
            image_upload.receive_chunk(controller, action)
        case protocol.DismissNotice():
            controller.dismiss_notice()
        case protocol.Open():
            return _open_saved_lesson(controller, action)
        case protocol.Navigate(page=page):
            if _prepare_next_lesson(controller, page) or controller.prepare_linked_lesson(page):
                return page
    return None


def _open_saved_lesson(controller: LessonController, action: protocol.Open) -> str | None:
    try:
        saved = (
            link.decode_link(action.link) if action.file is None else link.decode_file(action.file.encode())
        )
        saved.step = saved.step if action.step is None else action.step
        opened = serialization.open_saved_lesson(controller.workspace, saved)
        guided_steps.leave_unused_guide(opened)
        return opened.lesson_name
    except InputError as error:
        controller.set_notice(error)
        return None


def _prepare_next_lesson(controller: LessonController, lesson: str) -> bool:
    """Set up the open experiment in `lesson`. Return False unless that is its `next_lesson`."""
    name = controller.state.open_experiment
    if name is None or lesson != controller.lesson_class.get_experiment(name).next_lesson:
        return False
    target = controller.workspace.get_controller(lesson)
    target.record_state(target.state.with_experiment(name))
    return True
