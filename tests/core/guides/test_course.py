"""What every built-in guide must satisfy. The files test_<lesson>_guide.py check each one's claims."""

import re
import unicodedata
from collections import Counter
from importlib import import_module

import pytest
from msgspec.structs import replace

from core.board.renderer import Equation
from core.guides.course import COURSE, collect_terms, load_guide
from core.session import guided_steps
from core.session.state import LessonState
from core.text import LANGUAGES
from tests.support.guides import GuideSession

MAX_WORDS = {"text": 75, "explanation": 55}
FORMULA = re.compile(r"\$([^$]+)\$")
UPRIGHT_TEXT = re.compile(r"\\(?:text|mathrm|operatorname\*?)\{[^}]*\}")
pytestmark = pytest.mark.parametrize("lesson", COURSE)


def get_prose(step):
    return " ".join([step.text, step.data.question, step.data.right, *step.data.wrong, step.explanation])


def find_symbols(latex):
    """Return the letters of `latex`, with Greek commands as characters."""
    symbols = set()
    for command, letter in re.findall(r"\\([A-Za-z]+)|([^\W\d_])", UPRIGHT_TEXT.sub("", latex)):
        name = command.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
        try:
            case = "CAPITAL" if command[:1].isupper() else "SMALL"
            symbols.add(letter or unicodedata.lookup(f"GREEK {case} LETTER {name}"))
        except KeyError:
            continue
    return symbols


def test_guide_has_five_to_eight_short_steps_with_one_question_each(lesson):
    steps = load_guide(lesson).steps
    assert 5 <= len(steps) <= 8
    for step in steps:
        assert step.data.question and step.explanation, step.title
        for part, limit in MAX_WORDS.items():
            assert len(FORMULA.sub("x", getattr(step, part)).split()) <= limit, (step.title, part)


def test_languages_have_same_data_formulas_and_numbers(lesson):
    english, japanese = load_guide(lesson, "en"), load_guide(lesson, "ja")
    assert english.header.data.lesson == japanese.header.data.lesson == lesson
    assert english.header.data.symbols.keys() == japanese.header.data.symbols.keys()
    assert len(english.header.data.terms) == len(japanese.header.data.terms)
    for original, translation in zip(english.steps, japanese.steps, strict=True):
        labels = {name: getattr(original.data, name) for name in ("question", "right", "wrong")}
        assert replace(translation.data, **labels) == original.data
        assert len(translation.data.wrong) == len(original.data.wrong)
        assert set(FORMULA.findall(get_prose(translation))) == set(FORMULA.findall(get_prose(original)))
        numbers = [set(re.findall(r"\d+(?:[.,]\d+)*", get_prose(step))) for step in (original, translation)]
        assert numbers[0] <= numbers[1], original.title


def test_first_step_describes_untouched_page(lesson):
    default, state = LessonState.get_default(lesson), GuideSession(lesson).open_step(1).controller.state
    assert (state.content_key, state.panel, state.tool) == (default.content_key, default.panel, default.tool)


def test_every_symbol_is_defined(lesson):
    guide, session = load_guide(lesson), GuideSession(lesson)
    used = set()
    for number, step in enumerate(guide.steps, 1):
        fitted = session.show_outcome(number).lesson
        stages = " ".join(session.reply["page"]["stages"])
        used = used.union(*map(find_symbols, FORMULA.findall(f"{get_prose(step)} {stages}")))
        for run_step in (*fitted.steps[:3], fitted.steps[-1]):
            equations = " ".join(
                item.text for item in fitted.get_arithmetic(run_step) if isinstance(item, Equation)
            )
            used |= set(re.findall(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])|[α-ω]", equations))
    assert used - guide.header.data.symbols.keys() - collect_terms("en").keys() == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_term_is_defined_twice(lesson, language):
    def list_synonyms(name):
        guide = load_guide(name, language)
        return [
            term.casefold() for key in (guide.header.data.terms if guide else ()) for term in key.split("|")
        ]

    counts = Counter(term for name in COURSE for term in list_synonyms(name))
    assert [term for term in list_synonyms(lesson) if counts[term] > 1] == []


def test_each_goal_is_open_at_setup_and_reached_by_outcome(lesson):
    session = GuideSession(lesson)
    for number, step in enumerate(load_guide(lesson).steps, 1):
        assert session.open_step(number).lesson.steps
        assert (session.view["answer"], session.view["explanation"]) == (None, ""), step.title
        assert not (session.view["is_modified"] or session.view["has_other_data"])
        assert session.show_outcome(number).lesson.steps
        assert session.view["explanation"] == step.explanation
        assert guided_steps.is_goal_reached(session.controller, step, "en", session.view["probe"]), step.title


def test_each_step_names_only_existing_parts(lesson):
    session = GuideSession(lesson)
    for number, step in enumerate(load_guide(lesson).steps, 1):
        for answer in (None, 0):
            state = session.open_step(number, answer).controller.state
            settings = state.lesson_class.get_all_settings()
            assert all(settings[name].enabled_when(state.setting_values) for name in step.data.controls)
            assert state.tool in (None, *session.lesson.tools)
            assert session.reply["page"]["open_panel"] == state.panel
            assert "side" not in step.data.charts or session.lesson.get_side_chart()
            assert "criterion" not in step.data.charts or session.lesson.get_criterion_chart()


def test_each_step_has_claims_test(lesson):
    names = " ".join(vars(import_module(f"tests.core.guides.test_{lesson}_guide")))
    tested_numbers = set(map(int, re.findall(r"test_step_(\d)_", names)))
    assert tested_numbers == set(range(1, len(load_guide(lesson).steps) + 1))
