"""Frees the memory of expired sessions.

Streamlit drops a closed tab's session only when another tab closes after its time to live, and
.streamlit/config.toml turns off its garbage collection after each run.
"""

import asyncio
import ctypes
import gc
import platform
import sys
from collections.abc import Callable, Iterable
from typing import Any

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

SWEEP_INTERVAL_SECONDS = 5


async def free_expired_sessions() -> None:
    """Sweep expired sessions periodically. Run this on the server's event loop, which owns the sessions."""
    module_count, sweep_media = 0, _detach_media_sweep(get_instance().media_file_mgr)
    while True:
        await asyncio.sleep(SWEEP_INTERVAL_SECONDS)
        any_expired = _close_expired_sessions(get_instance())
        sweep_media()
        if any_expired:
            gc.unfreeze()
            gc.collect()
            await asyncio.to_thread(_trim_heap)
        if any_expired or module_count != len(sys.modules):
            gc.freeze()  # or automatic collections would pause every visitor to traverse the libraries
            module_count = len(sys.modules)


def drop_uploads(file_ids: Iterable[str]) -> None:
    """Delete Streamlit's copies of uploaded files, which it would keep until the session ends."""
    context: Any = get_script_run_ctx()
    for file_id in file_ids:
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def _detach_media_sweep(media_manager: Any) -> Callable[[], None]:
    """Disable Streamlit's sweep of orphaned media files, and return it for the caller to schedule.

    Streamlit sweeps after every run of every visitor, and the second sweep deletes a deferred download,
    possibly before the browser has fetched it.
    """
    sweep, media_manager.remove_orphaned_files = media_manager.remove_orphaned_files, lambda: None
    return sweep


def _close_expired_sessions(runtime: Any) -> bool:
    """Close the expired sessions, and return whether there were any."""
    sessions = [info.session for _, info in runtime._session_mgr._session_storage._cache.expire()]
    for session in sessions:
        session.shutdown()
        _drop_session_data(runtime, session)
    return bool(sessions)


def _drop_session_data(runtime: Any, session: Any) -> None:
    """Clear `session`'s data, since local variables of Streamlit's main loop still reference it."""
    session._session_state = SessionState()  # `clear` would keep the widgets' callbacks and options
    session._client_state = ClientState()  # the widgets' last values, such as pasted cells
    session._fragment_storage.clear()
    session.flush_browser_queue()
    variables = runtime._loop_coroutine_task.get_coro().cr_frame.f_locals
    if getattr(variables.get("active_session_info"), "session", None) is session:
        variables.get("msg_list", []).clear()  # it may include a table's preview


def _trim_heap() -> None:
    """Return freed memory to the operating system. glibc would otherwise keep it for reuse."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
