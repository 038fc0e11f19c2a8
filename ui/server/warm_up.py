"""Slow imports and kernel compilation, run in the background once no page is loading."""

import asyncio
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from core.board.files import PLOTLY_PATH

from . import memory, startup
from .assets import compress_file

# Runs at normal priority: the image pages wait for it, and a busy machine would starve a niced process.
COMPILE_SCRIPT = "from core.colour import warm_up; warm_up()"
IDLE_SECONDS, MAX_DELAY_SECONDS = 7, 60
_serving, _page_loading, _compiler_lock = threading.Event(), threading.Event(), threading.Lock()
_compilers: list[subprocess.Popen[bytes]] = []


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    startup.announce_server()
    _serving.set()
    threading.Thread(target=_run_warm_up, daemon=True).start()
    sweep_task = asyncio.create_task(memory.free_expired_sessions())
    yield
    sweep_task.cancel()
    for compiler in _compilers:
        compiler.terminate()


def postpone_warm_up() -> None:
    _page_loading.set()


@cache
def load_kernels() -> None:
    """Wait for the compiler process, then load the colour kernels from its cache.

    Compiling in this process too would stall the lessons and double the memory use.
    """
    if _serving.is_set():
        _get_compiler_process().wait()
    import_module("core.colour").warm_up()


def _get_compiler_process() -> subprocess.Popen[bytes]:
    """Return the process that compiles the kernels, starting it once. In a thread it would hold the GIL."""
    with _compiler_lock:
        if not _compilers:
            root_directory = Path(__file__).parents[2]
            _compilers.append(subprocess.Popen([sys.executable, "-c", COMPILE_SCRIPT], cwd=root_directory))
    return _compilers[0]


def _run_warm_up() -> None:
    compress_file(PLOTLY_PATH)
    deadline = time.monotonic() + MAX_DELAY_SECONDS
    while _page_loading.wait(IDLE_SECONDS) and time.monotonic() < deadline:
        _page_loading.clear()
    import_module("scipy.spatial")
    if _get_compiler_process().wait() == 0:
        load_kernels()
