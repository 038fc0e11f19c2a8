import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from benchmarks.tab import Student, Tab
from tests.support.browser import ROOT, STREAMLIT_COMMAND, TIMEOUT_MS, Server
from ui.server import memory

# inspected_app.py reports "table", "cells" and "mail" for as long as it finds these markers.
TABLE = b"private-table-0001,y,kind\n1,2,a\n2,1,b\n3,5,a\n4,0,b\n"
INVALID_CELLS = "private-cells-0003"  # rejected, so it stays in the text area
MAIL = "Dear private-mail-0002, claim your prize"


@pytest.fixture(scope="module")
def server():
    program = (*STREAMLIT_COMMAND, "tests/ui/server/inspected_app.py")
    with Server(
        "--server.disconnectedSessionTTL=1", program=program, env={"PYTHONPATH": str(ROOT)}
    ) as server:
        yield server


def get_live_data(url):
    return set(requests.get(f"{url}/live-data", timeout=TIMEOUT_MS / 1000).json())


async def import_table(url):
    async with Tab(url, "perceptron") as tab:
        student = Student(tab)
        await student.open_lesson()
        await tab.trigger_event("import", True)
        await tab.select_file(await tab.upload_file("table.csv", TABLE))
        await student.send_request()
        assert student.view["points"]["x"] == [1, 2, 3, 4]
        [paste_box] = [state for widget_id, state in tab.widgets.items() if "upload-paste" in widget_id]
        paste_box.string_value = INVALID_CELLS
        await tab.rerun_script()
        return get_live_data(url)


async def paste_mail(url):
    async with Tab(url, "spam") as tab:
        student = Student(tab)
        await student.send_request(restore={})
        for transport in (tab.post_request, tab.send_fallback_request):
            student.transport = transport
            student.record_action("write", text=f"{MAIL} {student.request_count}")
            await student.send_request()
        return get_live_data(url)


@pytest.mark.parametrize(
    ("run_scenario", "expected"),
    [
        (import_table, {"RequestHandler", "File", "ParsedTable", "DataFrame", "table", "cells"}),
        (paste_mail, {"RequestHandler", "mail"}),
    ],
    ids=["table", "mail"],
)
def test_last_session_data_is_freed_on_expiry(server, run_scenario, expected):
    with ThreadPoolExecutor() as pool:  # Playwright may have an event loop in this thread
        assert pool.submit(asyncio.run, run_scenario(server.url)).result() >= expected
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while live_data := get_live_data(server.url):
        assert time.monotonic() < deadline, f"still in memory: {live_data}"
        time.sleep(0.5)


def test_download_survives_runs_that_end_before_it_is_fetched():
    media_manager = MediaFileManager(storage := MemoryMediaFileStorage("/media"))
    sweep = memory._detach_media_sweep(media_manager)
    name = media_manager.execute_deferred(
        media_manager.add_deferred(lambda: b"image", "image/png", "1")
    ).rpartition("/")[2]
    for _ in range(3):
        media_manager.remove_orphaned_files()  # as Streamlit does after a run
    sweep()
    assert storage.get_file(name).content == b"image"
    sweep()
    with pytest.raises(MediaFileStorageError):
        storage.get_file(name)
