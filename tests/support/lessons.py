"""Helpers for lesson tests. Every registered lesson is included in LESSONS."""

import base64
import json
from dataclasses import replace

from core.board import scene
from core.board.protocol import to_json
from core.frontend.handler import RequestHandler
from core.lessons import registry
from core.session.point_set import EditablePointSet
from core.session.state import SKIPPED_GUESS
from core.session.workspace import Workspace

LESSONS = sorted(registry.LESSONS)
PAGE_NAMES = sorted([*LESSONS, "home", "reduce"])
EDITABLE_LESSONS = [name for name in LESSONS if registry.get_lesson_class(name).dataset_group.is_editable]


def create_controller(name):
    return Workspace().get_controller(name)


def get_points(controller):
    return controller.state.point_set.to_points()


def load_points(controller, points):
    controller.record_state(controller.state.with_points(points))


def replace_points(controller, points):
    """Replace the points without resetting any setting."""
    controller.record_state(replace(controller.state, point_set=EditablePointSet.from_points(points)))


def set_handles(controller, handles):
    controller.record_state(controller.state.with_start(handles))


def toggle_pin(controller):
    controller.record_state(controller.state.with_pin(controller.state.pin is None))


def run_experiment(controller, experiment):
    controller.record_state(
        controller.state.with_experiment(getattr(experiment, "name", experiment)).with_guess(SKIPPED_GUESS)
    )


def describe_step(lesson, step):
    """Return the caption and the arithmetic of `step` as one text, with a space between the items."""
    items = [lesson.get_caption(step), *lesson.get_arithmetic(step)]
    return " ".join(item if isinstance(item, str) else item.text for item in items)


def render_scene(renderer):
    """Return the renderer's scene and up to four frames, as decoded JSON."""
    step_count, render_bounds = len(renderer.steps), scene.get_initial_render_bounds(renderer)
    indices = sorted({0, min(1, step_count - 1), step_count // 2, step_count - 1})
    frames = scene.build_frames(renderer, render_bounds, indices)
    return json.loads(to_json(scene.build_scene(renderer, render_bounds) | {"frames": frames}))


class FakeClient:
    """A stand-in for static/client-session.js: it numbers actions, stores the snapshot and restores it."""

    def __init__(self, lesson, language="en"):
        self.lesson, self.language, self.applied, self.snapshot = lesson, language, 0, None
        self.handler, self.session_id, self.revision = RequestHandler(), "first", 0
        self.send_actions(restore={})

    @property
    def session(self):
        return self.handler.session

    @property
    def controller(self):
        return self.handler.session.workspace.get_controller(self.lesson)

    @property
    def state(self):
        return self.controller.state

    def send_request(self, **fields):
        request = {"page": self.lesson, "language": self.language, "session": self.session_id}
        return json.loads(
            to_json(self.handler.handle_request(request | {"revision": self.revision} | fields))
        )

    def send_actions(self, *actions, **fields):
        numbered_actions = [
            {"lesson": self.lesson, "n": n, **action} for n, action in enumerate(actions, self.applied + 1)
        ]
        reply = self.send_request(**{"actions": numbered_actions} | fields)
        snapshot = reply["snapshot"]
        chunks = {id: chunk or self.snapshot["pieces"][id] for id, chunk in snapshot["pieces"].items()}
        self.snapshot = {"contents": snapshot["contents"], "pieces": chunks}
        self.revision = snapshot["revision"]
        self.applied = reply["applied"]
        return reply

    def download_file(self, file_name):
        """Return the bytes of a file that the open panel offers."""
        return base64.b64decode(self.send_request(download=file_name)["file"])

    def add_point(self, x, y, label=1, **fields):
        return self.send_actions({"do": "add", "at": [x, y], "label": label, **fields})

    def navigate_to(self, lesson):
        self.lesson = lesson
        return self.send_actions()

    def restore_session(self, plain_address=False, actions=()):
        """Simulate a reload or a server restart: restore the snapshot into a new handler."""
        address = None if plain_address else self.send_actions()["links"]["address"]
        self.handler, self.session_id, self.revision = RequestHandler(), f"{self.session_id}+", 0
        restore = {"snapshot": self.snapshot, "applied": self.applied, "address": address}
        return self.send_actions(restore=restore, actions=list(actions))


def sample_setting_value(setting, rng):
    """Return a random value that the widget of `setting` can produce."""
    if hasattr(setting, "options") and isinstance(setting.default, list):
        return rng.sample(setting.options, rng.randint(0, min(3, len(setting.options))))
    if hasattr(setting, "options") or hasattr(setting, "values"):
        return rng.choice(getattr(setting, "options", None) or setting.values)
    if isinstance(setting.default, bool):
        return rng.random() < 0.5
    step_count = round((setting.maximum - setting.minimum) / setting.step)
    value = setting.minimum + setting.step * rng.choice([0, step_count, rng.randint(0, step_count)])
    return type(setting.default)(min(value, setting.maximum))
