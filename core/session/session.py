"""Python's side of one browser tab: it applies each action once, and describes the result for the board.

The tab stores a snapshot of the workspace and its pending actions. It sends both to a Python process that
does not know it, so neither a reload nor a restart loses anything.
"""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, cast

from msgspec import Struct

from ..board import protocol, scene
from ..board.protocol import Action, Count, Edit
from ..board.synchronizer import ViewSynchronizer
from ..errors import InputError
from ..lessons import registry
from ..lessons.incremental import SLICE_SECONDS
from .actions import apply_action
from .persistence import snapshot
from .workspace import LessonController, Workspace


class RestoreData(Struct):
    snapshot: Any = None  # parsed separately: the other fields still serve if it is from another release
    applied: Count = 0  # the sequence number of the last action that the snapshot includes
    address: str | None = None  # the link in the address bar, if the tab wrote it


@dataclass
class Session:
    workspace: Workspace = field(default_factory=Workspace)
    id: str = ""  # chosen by the tab
    applied: int = 0  # the sequence number of the last action applied
    destinations: dict[int, str] = field(default_factory=dict)  # by the sequence number of their action

    def restore(self, session_id: str, data: RestoreData, lesson: str) -> None:
        """Adopt the work of the tab `session_id`, whose page shows `lesson`."""
        self.id, self.applied, self.destinations = session_id, data.applied, {}
        try:
            self.workspace = snapshot.restored(protocol.parse_message(data.snapshot, snapshot.Journal))
        except InputError:
            if data.address:
                apply_action(self.workspace.get_controller(lesson), protocol.Open(data.address), "en")
        if data.snapshot is None:
            return
        # Presentation mode hides the navigation, so only the address that asked for it keeps it.
        for history in self.workspace.histories.values():
            history.left = {name: replace(left, present=None) for name, left in history.left.items()}
            if not (data.address and history.now.lesson == lesson):
                history.now = replace(history.now, present=None)

    def apply_actions(self, actions: list[Action], language: str) -> str | None:
        """Apply the `actions` that are new, and return the lesson that any of them navigates to."""
        new_actions = [a for a in actions if a.sequence > self.applied and registry.is_registered(a.lesson)]
        self.applied = max([self.applied, *(action.sequence for action in actions)])
        # A spray sends many edits at once, and they make one state.
        for (lesson, gesture, are_edits), group in groupby(
            new_actions, lambda action: (action.lesson, action.gesture, isinstance(action, Edit))
        ):
            controller = self.workspace.get_controller(lesson)
            if are_edits:
                controller.record(controller.state.with_edits(cast(list[Edit], group)), gesture)
                continue
            for action in group:
                if destination := apply_action(controller, action, language):
                    self.destinations = {
                        action.sequence: destination
                    }  # kept, since a lost reply is requested again
        return next((self.destinations[a.sequence] for a in actions if a.sequence in self.destinations), None)


def describe_board(
    controller: LessonController, synchronizer: ViewSynchronizer, language: str
) -> dict[str, Any]:
    """Return what the board lacks in order to show the controller's state."""
    state, history = controller.state, controller.history
    renderer = controller.get_renderer(language, finish=False)
    if not synchronizer.is_fetching_frames(renderer):
        renderer.advance(SLICE_SECONDS)  # while the fit is unfinished, an idle board requests again
    try:
        reply = synchronizer.build_reply(renderer, renderer.get_step_index(state.step), state.view)
    except InputError as error:
        reply = synchronizer.build_reply(controller.refusal(error, language), 0, state.view)
    group, points_id = controller.lesson_class.dataset_group, f"{state.point_set.id} {state.held_share}"
    if synchronizer.request.points != points_id:
        points = scene.build_point_list(state.point_set.points(), group.is_editable, state.held_share)
        reply["points"] = points | {"id": points_id}
    return reply | {
        "state": {
            "lesson": controller.name,
            "group": group.name,
            "run": state.id + "?" * state.asking,
            "points": points_id,
            "data": state.point_set.base_id,
            "view": state.view,
            "tool": state.tool or renderer.tools[0],
            "label": state.label,
            "can_undo": history.can_undo,
            "can_redo": history.can_redo,
        }
    }
