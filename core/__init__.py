"""The algorithms of Fitscope. README.md in this directory gives a reading order."""

from .utils import hooks


def _display_run(run: object, **options: object) -> object:
    from .notebook import display  # deferred, because it loads every lesson and the widget library

    return display.create_mime_bundle(run, **options)


hooks.display_run = _display_run
