"""Regenerate the home page's cards and the README's images from real runs: python -m docs.pictures"""

import io
from importlib.resources import files
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import Browser, Page, sync_playwright

from core.board.layers import Arrow, Axes, Label
from core.board.theme import PALETTES
from core.board.view import View
from core.colour import Options, convert, load_image, load_picture, reduce_colours
from core.exports.animation import create_gif_job
from core.exports.figure import build_figure
from core.frontend.contents import CARD_DIRECTORY
from core.guides.course import load_guide
from core.lessons import registry
from core.session.workspace import Workspace
from tests.support.browser import LAPTOP, Board, Server, launch_chromium, wait_until_idle
from tests.support.exports import render_export, render_frames
from tests.support.frontend_server import FrontendServer

IMAGE_DIRECTORY = Path(__file__).parent / "images"
CARD_SIZE = (600, 260)
CHART_SIZE = (450, 195)  # of a card's chart, which sets the relative size of its points and lines
LINK_PREVIEW_SIZE = {"width": 1200, "height": 630}
SCREENSHOT_GUIDE_STEP = 4
COLOUR_COUNT = 4
GAP, SWATCH_SIZE = 4, 36  # pixels


def render_colour_card() -> Image.Image:
    """Render a sample photo beside its reduced version, with the palette below that."""
    pixels = load_image(str(files("core.colour") / "samples" / "coffee.jpg"))
    width, height = CARD_SIZE[0] // 2, CARD_SIZE[1]
    before = np.array(ImageOps.fit(Image.fromarray(pixels), (width, height)))
    reduced = reduce_colours(before, COLOUR_COUNT)
    after = reduced.palette[reduced.indices]
    after[-SWATCH_SIZE:] = reduced.palette.repeat(width // COLOUR_COUNT, axis=0)
    after[:, :GAP] = after[-SWATCH_SIZE - GAP : -SWATCH_SIZE] = 255
    return Image.fromarray(np.hstack([before, after]))


def render_reduce_card() -> Image.Image:
    """Render a sample photo, split by a divider between the original and the reduced version."""
    photo = load_picture(str(files("core.colour") / "samples" / "rocket.jpg"))
    (result,) = convert([photo])
    pixels, middle = result.palette[result.indices[0]], photo.frames[0].shape[1] // 2
    pixels[:, :middle] = photo.frames[0][:, :middle]
    image = ImageOps.fit(Image.fromarray(pixels), CARD_SIZE, centering=(0.5, 0.7))
    x, y, draw = CARD_SIZE[0] // 2, CARD_SIZE[1] // 2, ImageDraw.Draw(image)
    draw.line([(x, 0), (x, CARD_SIZE[1])], "white", GAP)
    draw.circle((x, y), SWATCH_SIZE, PALETTES["light"]["accent"], "white", GAP)
    for direction in (-1, 1):
        draw.line(
            [(x + 9 * direction, y - 11), (x + 20 * direction, y), (x + 9 * direction, y + 11)], "white", GAP
        )
    return image


def render_card(page: Page, name: str, theme: str) -> Image.Image:
    """Render the last step of the default example of lesson `name`, without text."""
    lesson = Workspace().get_controller(name).get_lesson("en")
    view = View.from_points(lesson.points.xy, 0.12)
    lesson = lesson.copy_with(
        view=view, axes=Axes(view, equal_aspect=lesson.axes.equal_aspect, is_frameless=True)
    )
    palette = PALETTES[theme] | {"paper": PALETTES[theme]["panel"]}
    figure = build_figure(lesson, [len(lesson.steps) - 1], CHART_SIZE)
    for layers in (figure["background"], figure["frames"][0]["layers"]):
        layers[:] = [
            replace(layer, text="") if isinstance(layer, Arrow | Label) else layer for layer in layers
        ]
    return render_frames(page, figure, palette)[0].resize(CARD_SIZE, Image.Resampling.LANCZOS)


def capture_screenshots(browser: Browser, url: str) -> dict[Path, bytes]:
    """Return the README's picture of a guide's step, and the picture of a pasted link."""
    page = browser.new_page(viewport=LAPTOP, locale="en", reduced_motion="reduce")
    board = Board(page, f"{url}/perceptron", details=False)
    step = load_guide("perceptron").steps[SCREENSHOT_GUIDE_STEP - 1]
    for _ in range(SCREENSHOT_GUIDE_STEP - 1):
        board.guide.get_by_role("button", name="Next").click()
    wait_until_idle(page)
    board.guide.get_by_role("button", name=step.data.right).click()
    wait_until_idle(page)
    lesson_image = convert([load_picture(page.screenshot())], Options(k=256))[0].data
    page = browser.new_page(viewport=LINK_PREVIEW_SIZE, locale="en", reduced_motion="reduce")
    Board(page, url)
    page.wait_for_load_state("networkidle")
    return {
        IMAGE_DIRECTORY / "lesson.png": lesson_image,
        CARD_DIRECTORY / "preview.jpg": page.screenshot(type="jpeg", quality=80),
    }


def encode_webp(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "WEBP", quality=82)
    return file.getvalue()


def main() -> None:
    images = {
        CARD_DIRECTORY / "colour.webp": encode_webp(render_colour_card()),
        CARD_DIRECTORY / "reduce.webp": encode_webp(render_reduce_card()),
    }
    with Server() as server, FrontendServer() as frontend, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page = browser.new_page(viewport=LAPTOP, locale="en")
        Board(page, f"{frontend.url}/logistic")
        for name in registry.LESSONS:
            if CARD_DIRECTORY / f"{name}.webp" in images:  # one image serves both themes
                continue
            for theme in PALETTES:
                images[CARD_DIRECTORY / f"{name}-{theme}.webp"] = encode_webp(render_card(page, name, theme))
        job = create_gif_job(Workspace().get_controller("kmeans").get_lesson("en"))
        images[IMAGE_DIRECTORY / "demo.gif"] = render_export(page, job, PALETTES["light"])
        images |= capture_screenshots(browser, server.url)
    for path, data in images.items():
        path.write_bytes(data)
        print(f"{path.name}: {len(data) / 1000:.0f} kB")


if __name__ == "__main__":
    main()
