"""Latencies for one visitor in Chromium, against stock Streamlit apps in the same run.

python -m benchmarks.visitor [clicks] [playback] [loading] [moving] [panels]
    [--pages NAME…] [--points N…] [--repeats N]
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from statistics import median

import numpy as np
from playwright.sync_api import Browser, Page, expect, sync_playwright

from core.colour import warm_up
from core.lessons import registry
from core.session.persistence import serialization
from core.session.workspace import Workspace
from tests.support.browser import LAPTOP, STREAMLIT_COMMAND, Board, Server, launch_chromium, wait_until_idle
from ui.server.warm_up import IDLE_SECONDS

LESSONS = list(registry.LESSONS)
CLICK_COUNT, LOAD_COUNT, RELOAD_COUNT = 11, 5, 4
CLICK_PAUSE_MS = 350  # longer than a double click, and than the front end's idle delay
MAX_MISSED_CLICKS = 20
TARGET_SPEEDUP, HEAVY_TARGET_SPEEDUP, HEAVY_LESSONS = 6, 4, ("network", "compare")
FIRST_POINT = ".js-plotly-plot .scatterlayer .point, .fs-stage image"

# Milliseconds from `pointerdown` until the frame after the one in which the point count changed, and until
# the frame after the last request that the click caused. Null if the click added no point.
START_CLICK_TIMER = """count => {
  const readCount = new Function(`return ${count}`), before = readCount();
  const nextFrame = () => new Promise(requestAnimationFrame);
  window.clickTimes = new Promise((resolve) => addEventListener("pointerdown", async ({timeStamp}) => {
    const elapsed = () => performance.now() - timeStamp;
    const timeAfterPaint = () => new Promise((done) => setTimeout(() => done(elapsed())));
    do {
      await nextFrame();
      if (elapsed() > 3000 && (readCount() ?? before) === before) return resolve(null);
    } while ((readCount() ?? before) === before);
    const painted = timeAfterPaint();
    while (document.querySelector(".fs-busy")) await nextFrame();
    resolve(Promise.all([painted, timeAfterPaint()]));
  }, {once: true, capture: true}));
}"""
BOARD_POINT_COUNT = "document.querySelector('[data-testid=board]').dataset.points"
STOCK_POINT_COUNT = (
    "document.querySelector('.scatterlayer .trace')?.querySelectorAll('.point').length || null"
)
GET_CENTRES = """(elements) => elements.map((element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
})"""
MEASURE_FRAME_RATE = """async () => {
  const play = document.querySelector("[data-action=play]"), times = [];
  play.click();
  while (times.length < 2 || (play.ariaLabel === "Pause" && times.at(-1) - times[0] < 5000))
    times.push(await new Promise(requestAnimationFrame));
  return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
}"""
MEASURE_PANEL_SECONDS = """async (button) => {
  const start = performance.now();
  const READY = ".fs-panel[aria-busy=false]:not(:has([aria-busy=true]))";
  button.click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(READY));
  await new Promise((done) => setTimeout(done));
  return (performance.now() - start) / 1000;
}"""


@dataclass
class Options:
    pages: list[str]
    point_counts: list[int]
    repeat_count: int | None


def create_stock_server(script: str) -> Server:
    return Server(program=(*STREAMLIT_COMMAND, f"benchmarks/stock/{script}.py"))


def get_lesson_url(server: Server, name: str, point_count: int) -> str:
    """Return a link to an example of `point_count` points, if the lesson's examples can be sized."""
    controller = Workspace().get_controller(name)
    if controller.lesson_class.dataset_group.presets:
        controller.set_setting("size", point_count)
    return f"{server.url}/{name}#lesson={serialization.create_links(controller.state)['address']}"


def get_random_positions(page: Page) -> list[tuple[float, float]]:
    box = page.locator(".nsewdrag").first.bounding_box()
    assert box
    fractions = np.random.default_rng(0).uniform(0.1, 0.9, (200, 2))
    return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in fractions]


def get_stock_grid_positions(page: Page) -> list[tuple[float, float]]:
    """Return the centres of the hidden markers, shuffled. The stock app ignores a click between them."""
    centres = page.locator(".scatterlayer .trace").last.locator(".point").evaluate_all(GET_CENTRES)
    return [(x, y) for x, y in np.random.default_rng(0).permutation(centres)]


def time_clicks(
    page: Page, count_expression: str, positions: list[tuple[float, float]]
) -> Iterator[list[float]]:
    """Yield the two times of START_CLICK_TIMER for each click that adds a point."""
    missed_count = 0
    for position in positions:
        page.mouse.move(*position)
        page.wait_for_timeout(CLICK_PAUSE_MS)
        page.evaluate(START_CLICK_TIMER, count_expression)
        page.mouse.down()
        page.mouse.up()
        times = page.evaluate("clickTimes")
        wait_until_idle(page)  # so that no trailing work slows the other app's click
        if times:  # a click on a point or a handle adds nothing
            yield times
        elif (missed_count := missed_count + 1) > MAX_MISSED_CLICKS:
            break
    raise RuntimeError(f"{page.url[:60]}: ran out of positions, with missed_count={missed_count}")


def measure_click_ms(page: Page, count_expression: str) -> float:
    """Return the median time until a click's fit is painted."""
    page.wait_for_selector(FIRST_POINT)
    clicks = time_clicks(page, count_expression, get_random_positions(page))
    return median(painted for painted, _ in islice(clicks, 1, CLICK_COUNT + 1))


def measure_clicks(browser: Browser, options: Options) -> Iterator[str]:
    """Time clicks on both apps alternately, from the same point count, so that load affects both equally."""
    yield "| page | points | click | until complete | stock app | times as fast | target |"
    yield "| --- |" + " ---: |" * 5 + " --- |"
    warm_up()  # or the server would compile its colour kernels during the clicks
    with Server() as server, create_stock_server("clickable") as stock_server:
        time.sleep(IDLE_SECONDS + 4)  # until it has loaded them
        for name, size in product(options.pages, options.point_counts):
            group = registry.get_lesson_class(name).dataset_group
            if not group.is_editable or not (group.presets or size == options.point_counts[0]):
                continue
            with browser.new_page(viewport=LAPTOP) as page, browser.new_page(viewport=LAPTOP) as stock_page:
                board = Board(page, get_lesson_url(server, name, size), details=False)
                for button in board.root.locator("[data-action=draw][aria-pressed=false]:visible").all():
                    button.click()  # real data opens with the Pan tool
                point_count = board.get_data_attribute("points")
                stock_page.goto(f"{stock_server.url}/?points={point_count}")
                stock_page.wait_for_selector(FIRST_POINT)
                wait_until_idle(stock_page)
                pairs = zip(
                    time_clicks(page, BOARD_POINT_COUNT, get_random_positions(page)),
                    time_clicks(stock_page, STOCK_POINT_COUNT, get_stock_grid_positions(stock_page)),
                    strict=False,
                )
                samples = list(islice(pairs, 1, (options.repeat_count or CLICK_COUNT) + 1))  # after a warm-up
            (painted, complete), (baseline, _) = np.median(samples, axis=0)
            target = HEAVY_TARGET_SPEEDUP if name in HEAVY_LESSONS else TARGET_SPEEDUP
            times = " | ".join(f"{ms:.0f} ms" for ms in (painted, complete, baseline))
            result = "met" if baseline >= target * painted else "MISSED"
            yield f"| /{name} | {point_count} | {times} | {baseline / painted:.1f} | {target}×: {result} |"


def measure_playback(browser: Browser, options: Options) -> Iterator[str]:
    yield "| playback | points | frames a second |\n| --- | ---: | ---: |"
    with Server() as server:
        for name in options.pages:
            with browser.new_page(viewport=LAPTOP) as page:
                board = Board(page, get_lesson_url(server, name, 500))
                board.click_button("First step")
                board.expect_data_attribute("step", 0)
                page.wait_for_timeout(2000)
                point_count = board.get_data_attribute("points")
                yield f"| /{name} | {point_count:,} | {page.evaluate(MEASURE_FRAME_RATE):.0f} |"


def _time_loads(browser: Browser, name: str) -> tuple[float, list[float]]:
    """Return the seconds from starting the server, with an empty browser cache; and of each reload."""
    with browser.new_page(viewport=LAPTOP) as page:
        start = time.perf_counter()
        with Server() if name else create_stock_server("one_chart") as server:
            page.goto(f"{server.url}/{name}", wait_until="commit")
            page.wait_for_function(f"document.querySelector('{FIRST_POINT}')")
            cold, reloads = time.perf_counter() - start, []
            for _ in range(RELOAD_COUNT):
                page.wait_for_timeout(2000)
                start = time.perf_counter()
                page.reload(wait_until="commit")
                page.wait_for_function(f"document.querySelector('{FIRST_POINT}')")
                reloads.append(time.perf_counter() - start)
    return cold, reloads


def measure_loading(browser: Browser, options: Options) -> Iterator[str]:
    yield "| first chart | cold server | ratio | first reload | ratio | later reloads | ratio |"
    yield "| --- |" + " ---: |" * 6
    # Interleaved, so that background load slows them all.
    names = ("", *options.pages)
    rounds = [
        [_time_loads(browser, name) for name in names] for _ in range(options.repeat_count or LOAD_COUNT)
    ]
    medians = [
        np.array(
            [
                median(cold for cold, _ in runs),
                median(reloads[0] for _, reloads in runs),
                np.median([reloads[1:] for _, reloads in runs]),
            ]
        )
        for runs in zip(*rounds, strict=True)
    ]
    for name, seconds in zip(names, medians, strict=True):
        cells = (
            f"{duration:.2f} s | {ratio:.2f}"
            for duration, ratio in zip(seconds, seconds / medians[0], strict=True)
        )
        yield f"| {f'/{name}' if name else 'one-chart app'} | {' | '.join(cells)} |"


def measure_autoplay(browser: Browser, options: Options) -> Iterator[str]:
    """Time autoplay's start with an empty browser cache, on a server that has already served the page."""
    yield "| first visit | playing after |\n| --- | ---: |"
    with Server() as server:
        for name in ("", *options.pages):
            seconds = []
            for _ in range(1 + (options.repeat_count or RELOAD_COUNT)):
                with browser.new_page(viewport=LAPTOP) as page:
                    start = time.perf_counter()
                    page.goto(f"{server.url}/{name}", wait_until="commit")
                    page.wait_for_function("document.querySelector('[data-action=play][aria-label=Pause]')")
                    seconds.append(time.perf_counter() - start)
            yield f"| /{name} | {median(seconds[1:]):.2f} s |"


def measure_panels(browser: Browser, options: Options) -> Iterator[str]:
    yield "| slowest panel to open | 50 points | 500 points |\n| --- | --- | --- |"
    with Server() as server:
        for name in options.pages:
            slowest = []
            for point_count in (50, 500):
                with browser.new_page(viewport=LAPTOP) as page:
                    seconds, title = max(_time_panels(Board(page, get_lesson_url(server, name, point_count))))
                    slowest.append(f"{title}: {seconds:.2f} s")
            yield f"| /{name} | {' | '.join(slowest)} |"


def _time_panels(board: Board) -> Iterator[tuple[float, str]]:
    for button in board.page.locator(".fs-pills").get_by_role("button").all():
        board.page.wait_for_timeout(500)
        yield button.evaluate(MEASURE_PANEL_SECONDS), button.inner_text()
        button.click()
        expect(board.panel).to_have_count(0)
        wait_until_idle(board.page)


BENCHMARKS = {
    "clicks": measure_clicks,
    "playback": measure_playback,
    "loading": measure_loading,
    "moving": measure_autoplay,
    "panels": measure_panels,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="*", choices=BENCHMARKS, help="default: all")
    parser.add_argument("--pages", nargs="+", default=LESSONS, choices=LESSONS)
    parser.add_argument("--points", nargs="+", type=int, default=[40], help="point counts for `clicks`")
    parser.add_argument("--repeats", type=int, help="samples for each median")
    arguments = parser.parse_args()
    options = Options(arguments.pages, arguments.points, arguments.repeats)
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for name in arguments.benchmarks or BENCHMARKS:
            for row in BENCHMARKS[name](browser, options):
                print(row, flush=True)
            print()


if __name__ == "__main__":
    main()
