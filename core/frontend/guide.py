"""The guide beside a lesson's board, and its glossary, as `GuideView` and `Glossary` of static/page.d.ts."""

from collections.abc import Iterator
from typing import Any

from ..guides import course
from ..guides.format import GuideStep
from ..session import guided_steps
from ..session.state import LessonState
from ..session.workspace import LessonController
from ..text import translate
from . import controls
from .experiments import order_guesses


def describe_guide(state: LessonState, language: str) -> dict[str, Any] | None:
    """Describe the current step or, if there is none, the guide's introduction."""
    if not (guide := course.load_guide(state.lesson, language)):
        return None
    step, next_lesson = guided_steps.get_step(state.lesson, state.guide, language), None
    if name := course.get_next_lesson(state.lesson):
        next_lesson = (
            name,
            translate("guide.next_lesson", language, title=translate(f"{name}.title", language)),
        )
    return {
        "introduction": guide.header.text,
        "step_count": len(guide.steps),
        "step": step and _describe_step(state, step, language),
        "next_lesson": next_lesson,
        "panel": _get_expected_panel(state),
    }


def _get_expected_panel(state: LessonState) -> str | None:
    if state.guide and (step := guided_steps.get_step(state.lesson, state.guide)):
        return guided_steps.build_step_state(state.lesson, step, state.guide.answer is not None).panel
    return state.lesson_class.initial_panel


def _describe_step(state: LessonState, step: GuideStep, language: str) -> dict[str, Any]:
    # The English step holds the data, so that both languages share the states that are built from it.
    data_step = guided_steps.get_step(state.lesson, state.guide)
    assert state.guide and data_step
    data, answer = step.data, state.guide.answer
    setup = guided_steps.get_setup(step, answer is not None)
    expected = guided_steps.get_expected_state(state, data_step)
    guesses = (
        order_guesses([data.right, *data.wrong], f"{state.lesson} {state.guide.step}") if data.right else {}
    )
    names = [name for name in data.controls if name not in state.lesson_class.primary_settings]
    return {
        "index": state.guide.step,
        "title": step.title,
        "text": step.text,
        "question": data.question,
        "choices": list(guesses.items()),
        "answer": answer,
        "feedback": "" if answer is None else _describe_answer(answer, guesses, language),
        "explanation": "" if answer is None and data.question else step.explanation,
        "controls": controls.describe_group(state, names, language),
        "charts": data.charts,
        "plays": setup.step == "play",
        "probe": setup.probe or None,
        "is_modified": state.content_key[:2] != expected.content_key[:2],
        "has_other_data": guided_steps.has_other_data(state, data_step),
    }


def _describe_answer(answer: int, guesses: dict[int, str], language: str) -> str:
    if answer == guided_steps.CORRECT_ANSWER:
        return translate("lesson.guess.right" if guesses else "guide.done", language)
    return translate("guide.wrong", language, right=guesses[0]) if answer in guesses else ""


def describe_glossary(lesson: str, language: str) -> dict[str, dict[str, str]]:
    guide = course.load_guide(lesson, language)
    return {"symbols": guide.header.data.symbols if guide else {}, "terms": course.collect_terms(language)}


def get_glossary_blocks(controller: LessonController, language: str) -> Iterator[str]:
    """Yield the panel that lists the lesson's symbols and the course's terms."""
    for kind, definitions in describe_glossary(controller.lesson_name, language).items():
        entries = [(name.partition("|")[0], definition) for name, definition in definitions.items()]
        entries.sort(key=lambda entry: entry[0].casefold())
        yield f"**{translate(f'guide.{kind}', language)}**"
        yield "\n".join(f"- **{name}**: {definition}" for name, definition in entries)
