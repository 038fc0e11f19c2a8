"""Plays a built-in guide through the request handler, as its page does."""

import msgspec

from core.board.protocol import to_json
from core.frontend.handler import RequestHandler
from core.guides.course import load_guide
from core.session.session import Session
from core.session.state import SKIPPED_GUESS


class GuideSession:
    """A tab that shows `lesson` with its guide open. Steps are numbered from 1, as on screen."""

    def __init__(self, lesson, language="en"):
        self.lesson_name, self.language, self.sequence = lesson, language, 0
        self.handler = RequestHandler(Session(id="tab"))
        self.send_actions()

    def send_actions(self, *actions, **fields):
        """Apply `actions`, finish the fit, and return `self`."""
        numbered = [
            {"lesson": self.lesson_name, "n": self.sequence + offset} | action
            for offset, action in enumerate(actions, 1)
        ]
        self.sequence += len(actions)
        request = {
            "page": self.lesson_name,
            "language": self.language,
            "session": "tab",
            "is_guide_open": True,
        }
        self.handler.handle_request(request | fields | {"actions": numbered})
        self.controller.get_renderer(self.language)
        self.reply = msgspec.json.decode(to_json(self.handler.handle_request(request | fields)))
        return self

    def open_step(self, number, answer=None):
        return self.send_actions({"do": "guide", "position": {"step": number - 1, "answer": answer}})

    def show_outcome(self, number):
        return self.open_step(number, SKIPPED_GUESS)

    def set_setting(self, name, value):
        return self.send_actions({"do": "set", "name": name, "value": value})

    @property
    def controller(self):
        return self.handler.session.workspace.get_controller(self.lesson_name)

    @property
    def lesson(self):
        return self.controller.get_lesson(self.language)

    @property
    def run_step(self):
        """The step of the run that the board shows."""
        return self.lesson.steps[self.lesson.get_step_index(self.controller.state.step)]

    @property
    def view(self):
        """The guide's step, as the page receives it."""
        return self.reply["page"]["guide"]["step"]

    def assert_quotes(self, *fragments):
        """Assert that the English text of the current step contains each of `fragments`."""
        step = load_guide(self.lesson_name).steps[self.view["index"]]
        text = " ".join([step.text, step.data.question, step.data.right, step.explanation]).replace("\n", " ")
        assert [fragment for fragment in fragments if fragment not in text] == []
