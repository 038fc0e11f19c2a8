"""Latency of changing k in the colour lesson in Chromium, against libimagequant on the same pixels.

    python -m benchmarks.colour_page [PHOTO] [--rounds N] [--textbook]

Each time is measured from the key press on the slider. Without a photo, a sample is enlarged to 12 MP. The
lesson is set to splitting in XYB, as in the library; --textbook keeps its random start in sRGB.
"""

import argparse
import timeit
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.colour_peers import prepare_libimagequant
from benchmarks.photo import create_photo
from core.colour import load_image, warm_up
from core.lessons.colour.settings import K
from tests.support.browser import LAPTOP, Board, Server, launch_chromium
from tests.support.colour_page import expect_status, upload_image

K_VALUES = (16, 64, 256)
TARGET_RATIO = 0.5

# Seconds from the next key press until the new image is painted, and until its actual byte count is shown.
START_TIMER = """k => {
  const find = (selector) => document.querySelector(selector);
  const getImageUrl = () => find(".fs-stage image").href.baseVal;
  const nextFrame = () => new Promise(requestAnimationFrame);
  const previousUrl = getImageUrl();
  window.times = new Promise((resolve) => addEventListener("keydown", async ({ timeStamp }) => {
    const getElapsedSeconds = () => (performance.now() - timeStamp) / 1000;
    while (getImageUrl() === previousUrl || find(".fs-swatches").childElementCount !== k) await nextFrame();
    await Object.assign(new Image(), { src: getImageUrl() }).decode();
    await nextFrame();
    await nextFrame();
    const painted = getElapsedSeconds();
    while (!find("[data-testid=image-status]").textContent.includes(`${k} colours`)) await nextFrame();
    resolve([painted, getElapsedSeconds()]);
  }, { once: true, capture: true }));
}"""


def change_k(page: Page, k: int) -> list[float]:
    previous_index = K.values.index(k) - 1
    page.get_by_role("slider", name="Number of colours k").fill(str(previous_index))
    expect_status(page, f"{K.values[previous_index]} colours")
    page.wait_for_timeout(500)
    page.evaluate(START_TIMER, k)
    page.get_by_role("slider", name="Number of colours k").press("ArrowRight")
    return page.evaluate("times")


def measure_k_changes(data: bytes, round_count: int, start: str, space: str) -> dict[int, list[list[float]]]:
    pixels, times = load_image(data), defaultdict(list)
    warm_up()  # the server then finds the kernels compiled
    with Server() as server, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for _ in range(round_count):  # a new visitor each time, so that no result comes from the cache
            page = browser.new_page(viewport=LAPTOP, locale="en-GB")
            board = Board(page, f"{server.url}/colour")
            page.get_by_role("radio", name=start).click()
            board.select_option("Colour space", space)
            upload_image(page, "photo", data)
            expect_status(page, f"{len(data):,}")
            for k in K_VALUES:
                page_seconds = change_k(page, k)
                run_peer, _ = prepare_libimagequant(pixels, k, dither=False)
                times[k].append([*page_seconds, timeit.timeit(run_peer, number=1)])
            page.close()
    print(f"{pixels.shape[1]} × {pixels.shape[0]} pixels, the median of {round_count} rounds\n")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--textbook", action="store_true")
    arguments = parser.parse_args()
    method = ("Random", "sRGB") if arguments.textbook else ("Splitting", "XYB")
    times = measure_k_changes(
        arguments.photo.read_bytes() if arguments.photo else create_photo(), arguments.rounds, *method
    )
    print(f"| k | repainted | file ready | libimagequant alone | ratio | under {TARGET_RATIO} |")
    print("| --: | --: | --: | --: | --: | --- |")
    for k, samples in times.items():
        painted, ready, peer_seconds = map(median, zip(*samples, strict=True))
        ratio = painted / peer_seconds
        cells = f"{painted:.2f} s | {ready:.2f} s | {peer_seconds:.2f} s | {ratio:.2f}"
        print(f"| {k} | {cells} | {'yes' if ratio < TARGET_RATIO else 'no'} |")


if __name__ == "__main__":
    main()
