"""Background compilation of the colour kernels."""

import os

import pytest

from ui.server import warm_up


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="process priorities are POSIX-specific")
def test_compiler_keeps_server_priority(monkeypatch):
    monkeypatch.setattr(warm_up, "_compilers", [])
    with warm_up._get_compiler_process() as compiler:
        os.waitid(os.P_PID, compiler.pid, os.WEXITED | os.WNOWAIT)  # unreaped, so its priority is readable
        assert os.getpriority(os.PRIO_PROCESS, compiler.pid) == os.getpriority(os.PRIO_PROCESS, 0)
    assert compiler.returncode == 0
