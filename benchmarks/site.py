"""The static site against the app, in Chromium and in one run.

python -m benchmarks.site [--pages NAME…] [--loads N]

Both are on loopback, and each load has an empty browser cache. The app's server has already served the page.
The site's server compresses nothing, so its byte counts are upper bounds for any other server.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from core.lessons import registry
from core.site.builder import build_site
from tests.support.browser import LAPTOP, TIMEOUT_MS, Board, Server, launch_chromium
from tests.support.file_server import FileServer, serve_directory

from .visitor import BOARD_POINT_COUNT, FIRST_POINT, LESSONS, measure_click_ms

PLOT_SHOWN = f"document.querySelector('{FIRST_POINT}')"
PYTHON_READY = "document.querySelector('[data-testid=status]').hidden"


def create_page(browser: Browser) -> Page:
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(TIMEOUT_MS)
    return page


def measure_load(browser: Browser, url: str, *conditions: str) -> list[float]:
    """Return the seconds from navigation until each of the JavaScript `conditions` holds."""
    with create_page(browser) as page:
        start, seconds = time.perf_counter(), []
        page.goto(url, wait_until="commit")
        for condition in conditions:
            page.wait_for_function(condition)
            seconds.append(time.perf_counter() - start)
        return seconds


def measure_click(browser: Browser, url: str) -> float:
    with create_page(browser) as page:
        Board(page, url, details=False).click_button("Last step")  # stops autoplay
        return measure_click_ms(page, BOARD_POINT_COUNT)


def measure_megabytes(browser: Browser, site: FileServer, name: str) -> tuple[float, float]:
    """Return what is transferred before the worker starts, and in all with the formulas shown."""
    site.responses.clear()
    with create_page(browser) as page:
        Board(page, f"{site.url}/{name}/", details=False).root.locator("[data-action=details]").click()
        page.wait_for_selector(".katex")
        page.wait_for_load_state("networkidle")
    paths, sizes = zip(*site.responses, strict=True)
    worker_index = next(index for index, path in enumerate(paths) if path.endswith("/worker.js"))
    return sum(sizes[:worker_index]) / 1e6, sum(sizes) / 1e6


def measure_row(browser: Browser, server_url: str, site: FileServer, name: str, load_count: int) -> str:
    app_url, site_url = f"{server_url}/{name}", f"{site.url}/{name}/"
    measure_load(browser, app_url, PLOT_SHOWN)
    # Interleaved, so that background load slows both alike.
    samples = [
        measure_load(browser, app_url, PLOT_SHOWN) + measure_load(browser, site_url, PLOT_SHOWN, PYTHON_READY)
        for _ in range(load_count)
    ]
    cells = [f"{median(seconds):.2f} s" for seconds in zip(*samples, strict=True)]
    editable = registry.get_lesson_class(name).dataset_group.is_editable
    cells += [f"{measure_click(browser, url):.0f} ms" if editable else "" for url in (app_url, site_url)]
    cells += [f"{size:.2f} MB" for size in measure_megabytes(browser, site, name)]
    return f"| /{name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", nargs="+", default=LESSONS, choices=LESSONS)
    parser.add_argument("--loads", type=int, default=3)
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory:
        print(f"The whole site is {build_site(Path(directory)) / 1e6:.1f} MB.\n")
        print("| lesson | plot: app | site | Python ready | click: app | site | before Python | in all |")
        print("| --- |" + " ---: |" * 7)
        with serve_directory(directory) as site, Server() as app, sync_playwright() as playwright:
            browser = launch_chromium(playwright)
            for name in arguments.pages:
                print(measure_row(browser, app.url, site, name, arguments.loads), flush=True)


if __name__ == "__main__":
    main()
