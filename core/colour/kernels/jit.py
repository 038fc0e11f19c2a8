"""JIT compilation, disk caching and threading of the colour kernels.

Kernels allocate nothing and release the GIL. Numba's own `parallel=True` is avoided, because it can abort the
process when several threads call it at once, and each session of the app runs in a thread.
"""

import hashlib
import os
import pickle
import re
import zlib
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

MAX_THREADS = 4  # each has its own lookup table, and memory bandwidth is the bottleneck beyond this
_DECORATOR_IMPORT = re.compile(rb"jit import .*\b(kernel|subroutine|inline)\b")
_compile: Any = partial(numba.njit, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a `function` that Python calls, on first use, and cache the machine code on disk."""
    compiled = _compile(function)
    with suppress(RuntimeError):  # no directory is writable, so each process compiles for itself
        compiled._cache = _KernelCache(function)
    return compiled


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a `function` that only kernels call."""
    return _compile(function, no_cpython_wrapper=True)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a `function` that only kernels call, and force it to be inlined. For per-pixel code."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


class _KernelCache(FunctionCache):
    """Numba's cache, separate for each import name of this package and invalidated by any kernel's edit."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{function.__module__}.{self._impl.filename_base}"
        self._cache_file = _ChecksummedCacheFile(self.cache_path, name, _hash_kernel_sources())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # The base method would initialise the compiler and import SciPy, which cached code does not need.
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk must not fail the reduction
            super().save_overload(sig, data)


class _ChecksummedCacheFile(IndexDataCacheFile):
    """Treats a corrupt file as a cache miss, so that corrupt machine code is never run."""

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):  # a corrupt pickle can raise almost anything
            return dict(super()._load_index())
        return {}

    def _load_data(self, name: str) -> Any:
        stored = Path(self._data_path(name)).read_bytes()
        checksum, pickled = stored[:4], stored[4:]
        return pickle.loads(pickled) if pickled and checksum == _compute_checksum(pickled) else None

    def _save_data(self, name: str, data: Any) -> None:
        pickled = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(_compute_checksum(pickled) + pickled)


def _compute_checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


@cache
def _hash_kernel_sources() -> bytes:
    """Return the SHA-256 of all kernel modules. Numba's own check misses callees in other files."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    kernel_sources = (source for source in sources if b"numba" in source or _DECORATOR_IMPORT.search(source))
    # The constants of the colour spaces are compiled into the kernels.
    constants = (path.read_bytes() for path in Path(__file__).parents[2].glob("pixels/spaces.py"))
    return hashlib.sha256(b"".join([*constants, *kernel_sources])).digest()


def get_thread_count() -> int:
    """Return the number of threads that one reduction may use. NUMBA_NUM_THREADS lowers it."""
    return min(numba.config.NUMBA_NUM_THREADS, MAX_THREADS)  # type: ignore[attr-defined]


def map_parallel[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return `[function(item) for item in items]`, computed in parallel.

    The calling thread takes items too, so a saturated pool never blocks it.
    """
    if len(items) == 1:
        return [function(items[0])]
    queue, results = deque(enumerate(items)), {}

    def drain_queue() -> None:
        while True:
            try:
                index, item = queue.popleft()
            except IndexError:
                return
            results[index] = function(item)

    worker_count = min(get_thread_count(), len(items)) - 1
    futures = [_get_pool(os.getpid()).submit(drain_queue) for _ in range(worker_count)]
    drain_queue()
    for future in futures:
        if not future.cancel():
            future.result()
    return [results[index] for index in range(len(items))]


@cache
def _get_pool(pid: int) -> ThreadPoolExecutor:
    """Return the thread pool of process `pid`. Threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS - 1, thread_name_prefix=f"colour-{pid}")
