"""The open panel as the data that static/blocks.js renders, and the files that it offers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from ..board.charts import Chart
from ..errors import InputError
from ..lessons import blocks, registry
from ..lessons.blocks import Block
from ..lessons.number_format import format_number
from ..pixels.converter import JobPending
from ..session.point_set import compute_digest
from ..session.workspace import LessonController
from ..text import translate
from . import controls, standard_panels
from .standard_panels import BlockData


def get_titles(controller: LessonController, language: str) -> dict[str, str]:
    """Return the title of each available panel, by name."""
    name = controller.lesson_name
    titles = {panel: translate(f"{name}.panel.{panel}", language) for panel in registry.get_panels(name)}
    standard_names = standard_panels.list_names(controller)
    return titles | {panel: translate(f"lesson.panel.{panel}", language) for panel in standard_names}


def get_update(
    controller: LessonController, language: str, known_version: tuple[str, str], idle: bool
) -> dict[str, Any]:
    """Return the open panel's blocks if the page needs them now, or else whether its own are stale.

    A change of a setting updates the panel immediately. A change of the points or the step does so only when
    the user is `idle`, since a panel may cost more than the fit.
    """
    state = controller.state
    is_fitted = controller.get_renderer(language, finish=False).progress is None
    data = state.point_set.base_id, state.table is None, state.image and state.image.id
    immediate_version = compute_digest(state.lesson, state.panel, state.setting_values, state.text, data)
    version = immediate_version, compute_digest(state.id, state.pin and state.pin.id, state.step, is_fitted)
    is_stale = version != known_version
    if version[0] == known_version[0] and not (is_stale and idle):
        return {"stale": is_stale}
    descriptions = []
    try:
        for block in _get_blocks(controller, language):
            descriptions.append(_describe_block(block, controller, language))
    except InputError as error:
        descriptions.append(blocks.Caution(blocks.escape_markdown(error.sentence(language))))
    # An incomplete panel is stale at once, so the page requests it again.
    is_pending = any(isinstance(block, blocks.Status) and block.is_pending for block in descriptions)
    version = version[0], "" if is_pending else version[1]
    return {"stale": is_pending, "name": state.panel, "version": version, "blocks": descriptions}


def describe_primary_blocks(controller: LessonController, language: str) -> list[object]:
    return [
        _describe_block(block, controller, language) for block in _get_primary_blocks(controller, language)
    ]


def create_file(controller: LessonController, file_name: str, language: str) -> dict[str, Any]:
    """Return the reply to a request for `file_name`, which the primary or the open panel offers."""
    try:
        offered = chain(_get_primary_blocks(controller, language), _get_blocks(controller, language))
        for download in _find_downloads(offered):
            if download.file_name == file_name:
                content = download.create_content()
                return {"file": content.encode() if isinstance(content, str) else content}
    except JobPending:
        return {"pending": True}
    except InputError as error:
        return {"error": error.sentence(language)}
    return {"error": translate("lesson.file_unavailable", language)}


def _get_primary_blocks(controller: LessonController, language: str) -> Iterable[Block]:
    if panel := registry.get_primary_panel(controller.lesson_name):
        with suppress(InputError):  # the board shows the fit's error
            return panel(*standard_panels.get_current_step(controller, language))
    return ()


def _get_blocks(controller: LessonController, language: str) -> Iterable[Block | BlockData]:
    name = controller.state.panel
    if name is None or name not in get_titles(controller, language):
        return ()
    if name in standard_panels.PANELS:
        return standard_panels.PANELS[name](controller, language)
    lesson, step = standard_panels.get_current_step(controller, language)
    return registry.get_panels(controller.lesson_name)[name](lesson, step)


def _find_downloads(content: Iterable[Block | BlockData]) -> Iterator[blocks.Download]:
    for block in content:
        if isinstance(block, blocks.Download):
            yield block
        elif isinstance(block, blocks.Columns):
            yield from _find_downloads(child for column in block.columns for child in column)


def _describe_block(block: Block | BlockData, controller: LessonController, language: str) -> object:
    match block:
        case str():
            return {"kind": "text", "text": block}
        case Chart():
            return {"kind": "chart", **vars(block)}
        case blocks.DataTable(columns):
            cells = [map(_format_cell, np.asarray(column).tolist()) for column in columns.values()]
            return {"kind": "rows", "headings": list(columns), "rows": list(zip(*cells, strict=True))}
        case blocks.Controls(names):
            groups = [controls.describe_group(controller.state, names, language)]
            return {"kind": "controls", "groups": groups}
        case blocks.TextEditor(text, examples, key_prefix):
            keys = ("example", "own", "text", "judge", "private")
            labels = {key: translate(f"{key_prefix}.{key}", language) for key in keys}
            return {"kind": "text_input", "text": text, "examples": list(examples.items()), "labels": labels}
        case blocks.Download(label=label, file_name=name, primary=primary):
            return {"kind": "download", "label": label, "name": name, "primary": primary}
        case blocks.Columns(columns, widths):
            children = [
                [_describe_block(child, controller, language) for child in column] for column in columns
            ]
            return {"kind": "columns", "columns": children, "widths": widths}
    return block


def _format_cell(value: object) -> str:
    return format_number(value) if isinstance(value, float) else str(value)
