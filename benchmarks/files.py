"""The peak memory of converting a 24 MP file, on Linux: python -m benchmarks.files [PHOTO]"""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms
from pillow_heif import register_heif_opener

from core.colour import load_image

ROOT = Path(__file__).parents[1]
SAMPLE_PATHS = sorted((ROOT / "core/colour/samples").glob("*.jpg"))
FAST_SAVE_OPTIONS: dict[str, Any] = {"avif": {"speed": 10}, "heic": {"enc_params": {"preset": "ultrafast"}}}
# Prints how many bytes one conversion adds to the peak memory of a process that has loaded its kernels.
PEAK_MEMORY_SCRIPT = """
import pathlib, re, sys
from core.colour.cli import main
def read_status_bytes(name):
    return 1024 * int(re.search(name + r":\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
assert main([sys.argv[1], *sys.argv[3:]]) == 0
idle = read_status_bytes("VmRSS")
assert main(sys.argv[2:]) == 0
print(read_status_bytes("VmHWM") - idle)
"""


def resize_photo(source: Path, megapixels: float) -> Image.Image:
    """Return `source` at `megapixels`, with noise if it is enlarged, or it would compress far too well."""
    image = Image.fromarray(load_image(source)[..., :3])
    scale = math.sqrt(megapixels * 1e6 / (image.width * image.height))
    image = image.resize((round(image.width * scale), round(image.height * scale)))
    if scale < 1.5:
        return image
    grain = np.random.default_rng(0).integers(-3, 4, (image.height, image.width, 3), np.int16)
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


def run_command(*command: object) -> str:
    return subprocess.run([*map(str, command)], cwd=ROOT, check=True, capture_output=True, text=True).stdout


def measure_memory(directory: Path, photo_path: Path) -> None:
    register_heif_opener()
    opaque = resize_photo(photo_path, 24)
    translucent = opaque.copy()
    translucent.putalpha(Image.linear_gradient("L").resize(translucent.size))
    rotated_exif = Image.Exif()
    rotated_exif[0x0112] = 6
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped_profile = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    opaque.save(directory / "plain.jpg", quality=90)
    opaque.save(directory / "rotated.jpg", quality=90, exif=rotated_exif, icc_profile=swapped_profile)
    translucent.save(directory / "alpha.png", compress_level=1)
    for suffix in ("webp", "avif", "heic", "tiff"):
        opaque.save(directory / f"plain.{suffix}", **FAST_SAVE_OPTIONS.get(suffix, {}))
    print("\n| 24 MP file | peak bytes a pixel, above idle |\n| --- | --- |")
    for name, source, *options in (
        ("JPEG to PNG", "plain.jpg"),
        ("JPEG with a profile and a rotation, dithered", "rotated.jpg", "--dither", "floyd-steinberg"),
        ("JPEG, fitted to a file size", "plain.jpg", "--max-size", "3MB"),
        ("JPEG to WebP", "plain.jpg", "--format", "webp"),
        *((f"{name} to PNG", f"plain.{name.lower()}") for name in ("WebP", "AVIF", "HEIC", "TIFF")),
        ("PNG with alpha to PNG", "alpha.png"),
        ("PNG with alpha to GIF", "alpha.png", "--format", "gif"),
    ):
        output = "-f", "-o", directory / "out", "--format", "png"
        command = sys.executable, "-c", PEAK_MEMORY_SCRIPT, SAMPLE_PATHS[0], directory / source
        peak_bytes = run_command(*command, *output, *options)
        print(f"| {name} | {int(peak_bytes) / 24e6:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, default=SAMPLE_PATHS[0], help="it is resized to 24 MP")
    with tempfile.TemporaryDirectory() as directory:
        measure_memory(Path(directory), parser.parse_args().photo)


if __name__ == "__main__":
    main()
