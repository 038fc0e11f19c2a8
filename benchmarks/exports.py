"""Time each export in real Chromium, from the click until the file is saved: python -m benchmarks.exports"""

import time
from statistics import median

from playwright.sync_api import Locator, sync_playwright

from core.text import translate
from tests.support.browser import Board, Server, create_context, launch_chromium
from tests.support.lessons import LESSONS

LABELS = [
    translate(f"export.button.{name}", "en") for name in ("html", "gif", "worksheet", "key", "csv", "script")
]


def measure_download(button: Locator) -> tuple[float, int]:
    """Return the duration in seconds and the file's size in bytes."""
    start = time.perf_counter()
    with button.page.expect_download() as download:
        button.click()
    byte_count = download.value.path().stat().st_size
    return time.perf_counter() - start, byte_count


def main() -> None:
    results: dict[str, list[tuple[float, int]]] = {label: [] for label in LABELS}
    with Server() as server, sync_playwright() as playwright:
        page = create_context(launch_chromium(playwright)).new_page()
        for name in LESSONS:
            panel = Board(page, f"{server.url}/{name}").open_panel(translate("lesson.panel.export", "en"))
            for label, measurements in results.items():
                button = panel.get_by_role("button", name=label, exact=True)
                if button.count():  # not every lesson supports every export
                    measurements.append(measure_download(button))
    print("| file | median (s) | slowest (s) | largest (kB) |\n| --- | --: | --: | --: |")
    for label, measurements in results.items():
        seconds, sizes = zip(*measurements, strict=True)
        print(f"| {label} | {median(seconds):.1f} | {max(seconds):.1f} | {max(sizes) / 1000:,.0f} |")


if __name__ == "__main__":
    main()
