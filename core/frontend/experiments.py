"""An experiment's card: a multiple-choice question and, once it is answered, the explanation.

The catalogue has `experiment.<name>.question` and `.answer`, the `.right` guess, and one or two lines of
`.wrong` ones.
"""

import zlib
from typing import Any

from ..board.scene import join_sentences
from ..session.state import SKIPPED_GUESS, LessonState
from ..text import translate


def list_guesses(lesson: str, experiment: str, language: str) -> dict[int, str]:
    """Return the guesses by number, where 0 is correct."""
    key = f"{lesson}.experiment.{experiment}"
    correct, incorrect = translate(f"{key}.right", language), translate(f"{key}.wrong", language)
    return order_guesses([correct, *incorrect.splitlines()], key)


def order_guesses(labels: list[str], seed: str) -> dict[int, str]:
    """Return `labels` by index, in an order that `seed` determines."""
    guesses = list(enumerate(labels))
    offset = zlib.crc32(seed.encode()) % len(guesses)
    return dict(guesses[offset:] + guesses[:offset])


def describe_card(state: LessonState, language: str) -> dict[str, Any] | None:
    """Describe the last experiment that was set up, as `ExperimentCard` of static/page.d.ts."""
    name, lesson = state.experiment, state.lesson_class.name
    if name is None:
        return None
    key, guesses = f"{lesson}.experiment.{name}", list_guesses(lesson, name, language)
    card = {
        "name": name,
        "open": state.open_experiment is not None,
        "question": translate(f"{key}.question", language),
    }
    if state.guess is None:
        choices = [*guesses.items(), (SKIPPED_GUESS, translate("lesson.guess.skip", language))]
        return card | {
            "text": translate("lesson.guess.prompt", language),
            "choices": choices,
            "next_lesson": None,
        }
    sentences = [translate(f"{key}.answer", language)]
    if state.guess in guesses:
        outcome = "wrong" if state.guess else "right"
        sentences.insert(0, translate(f"lesson.guess.{outcome}", language, guess=guesses[state.guess]))
    next_lesson = state.lesson_class.get_experiment(name).next_lesson
    link = next_lesson and (next_lesson, f"{translate(f'{next_lesson}.title', language)} →")
    return card | {"text": join_sentences(sentences, language), "choices": [], "next_lesson": link}
