"""Regenerate the manual's comparison with pngquant, both at their defaults: python -m docs.comparison"""

import subprocess
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from core.colour import convert, load_picture

OUTPUT_PATH = Path(__file__).parent / "images" / "comparison.png"
CROP_SIZE, ZOOM, LABEL_HEIGHT, GAP = (150, 95), 2, 24, 6


def open_sample(name: str) -> Image.Image:
    return Image.open(str(files("core.colour") / "samples" / f"{name}.jpg"))


def draw_text_card() -> Image.Image:
    """Draw small text and a drop shadow on a two-dimensional gradient."""
    y, x = np.mgrid[:400, :640]
    image = Image.fromarray(np.dstack([90 + x / 4, 110 + y / 3, 240 - x / 6]).round().astype(np.uint8))
    shadow = Image.new("L", image.size)
    ImageDraw.Draw(shadow).rounded_rectangle((200, 128, 440, 288), 12, fill=130)
    image.paste("black", mask=shadow.filter(ImageFilter.GaussianBlur(10)))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((200, 120, 440, 280), 12, fill="white")
    for line in range(8):
        colour = ("black", "#b22", "#555")[line % 3]
        draw.text(
            (212, 130 + 18 * line), "Each pixel takes one of k colours.", colour, ImageFont.load_default(12)
        )
    return image


def main() -> None:
    scenes = [
        (open_sample("astronaut"), (150, 75)),
        (open_sample("rocket"), (230, 90)),
        (draw_text_card(), (130, 225)),
    ]
    width, height = CROP_SIZE[0] * ZOOM, CROP_SIZE[1] * ZOOM
    sheet = Image.new("RGB", (3 * width + 2 * GAP, len(scenes) * (height + LABEL_HEIGHT)), "white")
    for row, (image, (left, top)) in enumerate(scenes):
        image.save(file := BytesIO(), "PNG", icc_profile=None)
        original = file.getvalue()
        versions = {
            "original PNG": original,
            "pngquant": subprocess.check_output(["pngquant", "--strip", "-"], input=original),
            "Fitscope": convert([load_picture(original)])[0].data,
        }
        for column, (name, data) in enumerate(versions.items()):
            x, y = column * (width + GAP), row * (height + LABEL_HEIGHT)
            crop = (
                Image.open(BytesIO(data))
                .convert("RGB")
                .crop((left, top, left + CROP_SIZE[0], top + CROP_SIZE[1]))
            )
            sheet.paste(crop.resize((width, height), Image.Resampling.NEAREST), (x, y + LABEL_HEIGHT))
            label = f"{name}, {len(data) / 1000:.0f} kB"
            ImageDraw.Draw(sheet).text((x + 2, y + 5), label, "black", ImageFont.load_default(14))
    sheet.save(OUTPUT_PATH, optimize=True)


if __name__ == "__main__":
    main()
