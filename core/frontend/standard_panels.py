"""The panels that a lesson need not define: Glossary, Source code, Your data, Share and Take away."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any, cast

from ..board.scene import get_unused_classes
from ..errors import InputError
from ..exports import predictions
from ..guides import course
from ..lessons import registry
from ..lessons.blocks import Aside, Block, Download
from ..lessons.capabilities import SupportsSourceListing
from ..lessons.lesson import Lesson
from ..session.persistence import link, serialization
from ..session.state import PRESENTATION_PARTS
from ..session.workspace import LessonController
from ..source_code import listing
from ..text import load_catalogue, translate
from .guide import get_glossary_blocks

type BlockData = dict[str, Any]  # a block as static/blocks.js receives it
type Blocks = Iterator[Block | BlockData]

DEFAULT_PRESENTED_PARTS = ("tools", "criterion")


def list_names(controller: LessonController) -> list[str]:
    """Return the available panels. A notebook lesson that wraps user code cannot be saved or exported."""
    lesson_class, is_registered = controller.lesson_class, controller.lesson_name in registry.LESSONS
    is_available = {
        "glossary": course.load_guide(controller.lesson_name, "en") is not None,
        "source": is_registered and issubclass(lesson_class, SupportsSourceListing),
        "data": lesson_class.dataset_group.is_editable,
        "share": is_registered,
        "export": is_registered,
    }
    return [name for name in PANELS if is_available[name]]


def get_current_step(controller: LessonController, language: str) -> tuple[Lesson[Any], Any]:
    """Return the fitted lesson and its step on screen. Raise InputError if there is no fit."""
    lesson = controller.get_lesson(language, finish=False)
    return lesson, lesson.steps[lesson.get_step_index(controller.state.step)]


def describe_source_file(module: ModuleType, language: str) -> str:
    return translate("lesson.source", language, path=module.__name__.replace(".", "/") + ".py")


def _get_source_blocks(controller: LessonController, language: str) -> Blocks:
    try:
        lesson, step = get_current_step(controller, language)
    except InputError:
        module = cast(type[SupportsSourceListing], controller.lesson_class).source_module
        yield describe_source_file(module, language)
        yield {"kind": "source", "text": listing.build_listing(module).text, "highlighted": []}
        return
    assert isinstance(lesson, SupportsSourceListing)
    code, step_text = lesson.get_listing(), translate("lesson.source_highlighted", language, step=step.number)
    yield f"{describe_source_file(lesson.source_module, language)} {step_text}"
    yield {"kind": "source", "text": code.text, "highlighted": code.get_step_lines(step)}


def _get_data_blocks(controller: LessonController, language: str) -> Blocks:
    state, renderer = controller.state, controller.get_renderer(language, finish=False)
    point_set, text = state.point_set, load_catalogue("upload", language)

    def create_csv() -> bytes:
        if state.table is None:
            return predictions.build_csv(renderer.copy_with())
        from ..session.own_data import download  # needs pandas, which only a host with tables has

        return download.create_csv_builder(controller, renderer.copy_with())()

    yield {"kind": "table_import", "label": text["reopen" if state.table else "open"]}
    yield f"**{text['points']}**"
    keys = ("row", "class", "cell", "new_cell", "add_row", "delete_row", "invalid_cell")
    yield {
        "kind": "point_table",
        "labels": {key: text[key] for key in keys},
        "classes": [*renderer.classes, *get_unused_classes(renderer)],
        "row_numbers": point_set.to_points().shown + 1 if point_set.hidden_count else None,
    }
    if point_set.hidden_count:
        yield Aside(translate("upload.sampled", language, shown=len(point_set.xy), count=len(point_set)))
    yield Download(text["download"], create_csv, f"fitscope-{controller.lesson_class.name}-points.csv")


def _get_share_blocks(controller: LessonController, language: str) -> Blocks:
    state, text = replace(controller.state, guide=None), load_catalogue("share", language)
    visibility = "private" if state.point_set.base.is_private else "public"
    link_text = text[f"link.{visibility if serialization.create_links(state)['full'] else 'too_long'}"]
    if state.image:
        link_text = translate("colour.no_link", language)
    yield {"kind": "link_help", "text": f"**{text['link.title']}**\n\n{link_text}"}
    yield {"kind": "board_actions", "actions": ["link"]}

    yield f"**{text['file.title']}**"
    file_name = f"{state.lesson}.fitscope.json"
    yield Download(
        text["file.save"], lambda: link.encode_file(serialization.serialise_state(state)), file_name
    )
    yield {
        "kind": "lesson_file_input",
        "label": text["file.open"],
        "max_bytes": link.MAX_FILE_BYTES,
        "too_large": translate("share.file_too_large", language, megabytes=link.MAX_FILE_BYTES // 10**6),
    }

    yield f"**{text['present.title']}**"
    settings = [
        setting
        for setting in state.lesson_class.get_all_settings().values()
        if setting.enabled_when(state.setting_values)
    ]
    parts = [(part, text[f"present.{part}"]) for part in PRESENTATION_PARTS]
    yield {
        "kind": "presentation_form",
        "parts": parts + [(setting.name, setting.get_label(state.lesson, language)) for setting in settings],
        "selected": DEFAULT_PRESENTED_PARTS,
        "labels": {key: text[f"present.{key}"] for key in ("keep", "start", "help")},
    }


def _get_export_blocks(controller: LessonController, language: str) -> Blocks:
    from ..exports import panel  # on first use, so that a page does not wait for it

    lesson = controller.get_lesson(language, finish=False)
    yield {"kind": "board_actions", "actions": ["png", "svg"]}
    yield from panel.get_blocks(lesson)


PANELS: dict[str, Callable[[LessonController, str], Iterable[Block | BlockData]]] = {
    "glossary": get_glossary_blocks,
    "source": _get_source_blocks,
    "data": _get_data_blocks,
    "share": _get_share_blocks,
    "export": _get_export_blocks,
}
