"""Callbacks that the package root installs, so that the algorithms need not import a host."""

from collections.abc import Callable
from typing import Any

display_run: Callable[..., Any]  # (run, **options) -> a Jupyter MIME bundle
