"""The rich display of a run that is a cell's result."""

from typing import Any

from ..text import translate
from . import has_widgets
from .replay import BoardRun


def create_mime_bundle(run: Any, **options: Any) -> Any:
    """Return a board for `run` if it can be plotted, with plain text for viewers without a kernel."""
    if run.call.points is None and not isinstance(run, BoardRun):
        return None
    if not has_widgets():
        return {"text/plain": f"{run!r}\n{translate('notebook.needs_extra')}"}
    from .playback import Playback

    bundle, metadata = Playback(run)._repr_mimebundle_(**options) or ({}, {})
    return {**bundle, "text/plain": repr(run)}, metadata
