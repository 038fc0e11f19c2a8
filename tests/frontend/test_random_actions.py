"""User actions in a random order.

After each, the board matches its link, and Undo restores the previous state.
"""

import random

import numpy as np
from msgspec.structs import replace
from playwright.sync_api import expect

from core.lessons import registry
from core.session.persistence import link, serialization
from core.session.workspace import Workspace
from core.text import translate
from tests.support.browser import wait_until, wait_until_idle

ROUND_COUNT = 2
PAGES = ("line", "perceptron", "logistic", "neighbours", "polynomial", "kmeans")


def strip_view_state(saved):
    return replace(saved, step=None, view=None, active_tool=None)


class RandomUser:
    def __init__(self, open_board, rng):
        self.rng, self.name, self.language = rng, rng.choice(PAGES), "en"
        self.board = open_board(self.name)
        self.page = self.board.page

    def get_saved_lesson(self):
        wait_until_idle(self.page)
        return link.decode_link(self.board.copy_link().partition("#lesson=")[2])

    def check_board(self):
        """Assert that the board shows what its link holds, and return the link's content."""
        saved = self.get_saved_lesson()
        lesson = serialization.open_saved_lesson(Workspace(), saved).get_renderer(self.language)
        assert np.array_equal(np.reshape(self.board.get_points(), (-1, 2)), lesson.points.xy)
        index = lesson.get_step_index(saved.step)
        assert [self.board.get_data_attribute(name) for name in ("points", "steps", "step")] == [
            len(lesson.points),
            len(lesson.steps),
            index,
        ]
        expect(self.board.caption).to_contain_text(lesson.get_caption(lesson.steps[index]))
        return saved

    def get_random_position(self):
        x0, x1, y0, y1 = self.board.get_viewport()
        return x0 + (x1 - x0) * self.rng.uniform(0.05, 0.95), y0 + (y1 - y0) * self.rng.uniform(0.05, 0.95)

    def click_action(self, action):
        self.board.root.locator(f"[data-action={action}]").click()

    # Actions that change the lesson's state.

    def draw_point(self):
        self.board.click(*self.get_random_position())

    def drag_point(self):
        self.board.drag(self.rng.choice(self.board.get_points()), self.get_random_position())

    def move_slider(self):
        slider = self.page.get_by_role("complementary").get_by_role("slider").first
        slider.press("ArrowLeft" if slider.input_value() == slider.get_attribute("max") else "ArrowRight")

    def import_table(self):
        rows = (
            f"{self.rng.uniform(0, 9):.2f}\t{self.rng.uniform(0, 9):.2f}\t{'ab'[i % 2]}" for i in range(9)
        )
        self.board.import_table(self.name, "\n".join(["left\tright\tkind", *rows]))

    def run_experiment(self):
        lesson_class, current = registry.get_lesson_class(self.name), self.get_saved_lesson().experiment
        name = self.rng.choice(
            [experiment.name for experiment in lesson_class.experiments if experiment.name != current]
        )
        self.page.get_by_role("button", name=translate("lesson.experiments", self.language)).click()
        self.page.get_by_role(
            "menuitem", name=translate(f"{self.name}.experiment.{name}.question", self.language)
        ).click()
        self.page.get_by_role(
            "button", name=translate(f"{self.name}.experiment.{name}.right", self.language)
        ).click()
        expect(self.page.get_by_test_id("experiment")).to_contain_text(
            translate("lesson.guess.right", self.language)
        )

    # Actions that change at most the view state.

    def change_step(self):
        self.click_action(self.rng.choice(["first", "back", "forward"]))

    def open_panel(self):
        titles = self.page.locator(".fs-pills [aria-pressed=false]").all_inner_texts()
        expect(self.board.open_panel(self.rng.choice(titles)).locator(".fs-blocks").first).not_to_be_empty()

    def visit_lesson(self):
        self.board.navigate_to(self.rng.choice([name for name in PAGES if name != self.name]), self.language)
        self.board.navigate_to(self.name, self.language)

    def switch_language(self):
        self.language = "ja" if self.language == "en" else "en"
        self.board.set_language(self.language)
        self.board.wait_for_lesson(self.name, self.language)

    def reload(self):
        self.board.reload()

    def restart(self):
        self.board.server.handlers.clear()
        self.page.evaluate("mountedPage.refresh()")


STATE_ACTIONS = [
    RandomUser.draw_point,
    RandomUser.drag_point,
    RandomUser.move_slider,
    RandomUser.import_table,
    RandomUser.run_experiment,
]
VIEW_ACTIONS = [
    RandomUser.change_step,
    RandomUser.open_panel,
    RandomUser.visit_lesson,
    RandomUser.switch_language,
    RandomUser.reload,
    RandomUser.restart,
]


def test_random_actions_keep_board_link_and_undo_consistent(open_board, fuzz_seed):
    rng = random.Random(fuzz_seed)
    user = RandomUser(open_board, rng)
    actions = (STATE_ACTIONS + VIEW_ACTIONS) * ROUND_COUNT
    rng.shuffle(actions)
    undo_stack, saved = [], user.check_board()
    for number, action in enumerate(actions, 1):
        print(user.name, action.__name__)
        previous = strip_view_state(saved)
        action(user)
        if action in STATE_ACTIONS:
            wait_until(
                user.page, lambda previous=previous: strip_view_state(user.get_saved_lesson()) != previous
            )
            undo_stack.append(previous)
        saved_after = user.check_board()
        if action in VIEW_ACTIONS and action is not RandomUser.change_step:
            assert saved_after == saved
        saved = saved_after
        if number % len(STATE_ACTIONS + VIEW_ACTIONS) == 0:
            while undo_stack:
                user.click_action("undo")
                assert strip_view_state(user.check_board()) == undo_stack.pop()
            user.name = rng.choice([name for name in PAGES if name != user.name])
            user.board.navigate_to(user.name, user.language)
            saved = user.check_board()
