"""What a page shows besides its board and its open panel. static/page.d.ts declares the results."""

from typing import Any

from ..lessons import registry
from ..session.workspace import LessonController
from ..text import load_catalogue, translate
from . import controls, experiments, guide, panels


def describe_lesson_page(controller: LessonController, language: str) -> dict[str, Any]:
    state, lesson_class = controller.state, controller.lesson_class
    name, present = lesson_class.name, state.presentation_controls
    unavailable = () if controller.workspace.image_converter.has_reducer else lesson_class.reducer_settings
    presented = None if present is None else [controls.describe_group(state, present, language)]
    cards = lesson_class.get_formula_cards(state.setting_values, language, state.point_set.class_count)
    panel_titles = panels.get_titles(controller, language)
    related_lesson = registry.COUNTERPARTS.get(controller.lesson_name)
    credit = lesson_class.get_credit(state.point_set.base, language)
    return {
        "title": load_catalogue(name, language).get("title", ""),
        "presenting": present is not None,
        "settings": presented or controls.describe_sidebar(state, language, unavailable),
        "primary_blocks": panels.describe_primary_blocks(controller, language) if present is None else [],
        "guide": guide.describe_guide(state, language) if present is None else None,
        "stages": [card.markdown for card in cards] if present is None or "formulas" in present else [],
        "experiments": [
            (experiment.name, translate(f"{name}.experiment.{experiment.name}.question", language))
            for experiment in lesson_class.experiments
            if experiment.panel in (None, *panel_titles)
        ],
        "card": experiments.describe_card(state, language),
        "pinned": state.pin is not None,
        "panels": list(panel_titles.items()),
        "open_panel": state.panel if state.panel in panel_titles and present is None else None,
        "notice": controller.notice and controller.notice.sentence(language),
        "link": related_lesson and (related_lesson, f"{translate(f'{name}.other', language)} →"),
        "credit": "" if credit in controller.get_renderer(language, finish=False).get_footnote() else credit,
    }


def collect_page_text(language: str) -> dict[str, str]:
    """Return the labels that the page's own scripts show."""
    text = load_catalogue("lesson", language) | {"render_failed": translate("export.render_failed", language)}
    text["credits"] = translate("app.credits", language)
    return text | {f"guide.{key}": value for key, value in load_catalogue("guide", language).items()}
