"""A self-contained HTML file that plays a run on the board, with no server and no network."""

import base64
import json
import re
from functools import cache
from typing import Any

from msgspec.structs import replace

from ..board import scene
from ..board.modules import split_at_imports, trace_imports
from ..board.protocol import to_json
from ..board.theme import PALETTES
from ..lessons.lesson import Lesson
from .templates import render_template


def build_html(lesson: Lesson[Any]) -> str:
    """Return the page, with every frame and script inline and the editing tools removed."""
    # The static site fetches these files only before the first download.
    from ..board.files import PLOTLY_PATH, STYLESHEET_PATHS

    render_bounds = scene.get_initial_render_bounds(lesson, lesson.view)
    scene_data = scene.build_scene(lesson, render_bounds)
    scene_data |= {"id": "offline", "handles": None, "data_bounds": lesson.view or lesson.data_bounds}
    if side_chart := scene_data["side_chart"]:
        scene_data["side_chart"] = replace(side_chart, is_clickable=False)
    scene_data["setup"] |= {"tools": ["pan"], "hidden_parts": ["link"], "unused_classes": []}
    frames = scene.build_frames(lesson, render_bounds, range(len(lesson.steps)))
    points = scene.build_point_list(lesson.points, lesson.dataset_group.is_editable, lesson.test_fraction)
    payload = to_json({"ack": "", "index": 0, "scene": scene_data, "frames": frames, "points": points})
    return render_template(
        "player.html",
        lesson,
        palettes=PALETTES,
        style="".join(path.read_text(encoding="utf-8") for path in STYLESHEET_PATHS),
        plotly=re.sub(r"(?i)<(?=/script|!--)", r"\\x3c", PLOTLY_PATH.read_text(encoding="utf-8")),
        import_map=_build_import_map(),
        payload=payload.decode().replace("<", r"\u003c"),  # so that no text can close the script element
    )


@cache
def _build_import_map() -> str:
    """Map offline.js and its imports to data URLs, which cannot resolve relative specifiers."""
    from ..board.files import STATIC_DIRECTORY

    paths, urls = {path.name: path for path in STATIC_DIRECTORY.glob("*.js")}, {}
    for name in trace_imports("offline.js", paths):
        source = "".join(split_at_imports(paths[name].read_text(encoding="utf-8")))
        urls[name] = f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
    return json.dumps({"imports": urls})
