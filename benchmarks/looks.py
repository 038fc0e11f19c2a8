"""File size, perceived quality and time, against pngquant, libimagequant and gifsicle.

    python -m benchmarks.looks --folders FOLDER ... --large PHOTO ... --in-memory FOLDER --animations GIF ...

Each FOLDER holds PNG files. Requires the programs pngquant, gifsicle and butteraugli_main (from libjxl).
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from ssimulacra2.ssimulacra2 import compute_ssimulacra2

from core.colour import Options, Picture, convert, load_image, load_picture, warm_up
from core.colour.kernels.pixels import Bytes
from core.colour.quantisation_search import QuantisationSearch

from .colour_peers import prepare_libimagequant
from .files import resize_photo, run_command

MAX_SCORE = 90  # a higher SSIMULACRA2 is visually no better
CROP_SIZE = 1500, 1000  # of a larger image, only a central crop of this size is scored
SCORED_FRAME_COUNT = 5
REDUCE_COMMAND = (sys.executable, "-m", "core.colour")


def measure_min_seconds(functions: Sequence[Callable[[], object]], round_count: int) -> list[float]:
    """Return each function's minimum time. Calls are interleaved, so that load affects all equally."""
    times = [math.inf] * len(functions)
    for _ in range(round_count):
        for index, function in enumerate(functions):
            start = time.perf_counter()
            function()
            times[index] = min(times[index], time.perf_counter() - start)
    return times


def encode_crop_on_grey(pixels: Bytes) -> bytes:
    """Return the central crop of `pixels`, composited over grey, as a PPM file."""
    top, left = (
        max(size - max_size, 0) // 2 for size, max_size in zip(pixels.shape, CROP_SIZE[::-1], strict=False)
    )
    crop = Image.fromarray(pixels[top : top + CROP_SIZE[1], left : left + CROP_SIZE[0]]).convert("RGBA")
    Image.alpha_composite(Image.new("RGBA", crop.size, "grey"), crop).convert("RGB").save(
        file := BytesIO(), "PPM"
    )
    return file.getvalue()


def compute_score(original: Bytes, reduced: Bytes) -> float:
    return compute_ssimulacra2(BytesIO(encode_crop_on_grey(original)), BytesIO(encode_crop_on_grey(reduced)))


def measure_result(source: Path, result: Path) -> tuple[float, float, float]:
    """Return the size in bytes of `result`, its SSIMULACRA2, and its butteraugli 3-norm."""
    pair = load_image(source), load_image(result)
    files = result.with_suffix(".a.ppm"), result.with_suffix(".b.ppm")
    for file, pixels in zip(files, pair, strict=True):
        file.write_bytes(encode_crop_on_grey(pixels))
    distance = float(run_command("butteraugli_main", *files).split()[-1]) + 0.01
    return result.stat().st_size, min(compute_score(*pair), MAX_SCORE), distance


def print_header(*headings: str) -> None:
    print("\n| " + " | ".join(headings) + " |\n|" + " --- |" * len(headings))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare_with_pngquant(
    name: str, files: list[Path], options: Sequence[str], peer_options: Sequence[str], round_count: int
) -> None:
    """Print a row for file-to-file conversion, including process start-up."""
    output_directory = files[0].parent / "fitscope"
    commands = (
        (*REDUCE_COMMAND, *files, "-f", "-o", f"{output_directory}/", *options),
        ("pngquant", "--strip", "-f", "--ext", ".peer", *peer_options, *files),
    )
    seconds, peer_seconds = measure_min_seconds(
        [partial(run_command, *command) for command in commands], round_count
    )
    metrics = np.array([measure_result(file, output_directory / file.name) for file in files])
    peer_metrics = np.array([measure_result(file, file.with_suffix(".peer")) for file in files])
    size, _, distance = np.exp(np.log(np.abs(metrics / peer_metrics)).mean(axis=0))
    gains = metrics[:, 1] - peer_metrics[:, 1]
    quality_cells = f"{gains.mean():+.1f}", f"{gains.min():+.1f}", f"{distance:.2f}"
    settings = f"{' '.join(options) or 'default'} / {' '.join(peer_options) or 'default'}"
    print_row(
        name, settings, f"{size:.2f}", *quality_cells, f"{seconds:.1f} s", f"{peer_seconds / seconds:.1f}×"
    )


def compare_with_libimagequant(photos: list[Bytes], k: int, round_count: int) -> None:
    """Print a row for quantisation from pixels to indices. Fitscope's PNG writer encodes both results."""
    rows = []
    for pixels in photos:
        run_peer, to_pixels = prepare_libimagequant(pixels, k, dither=False)
        times = measure_min_seconds([partial(_quantise_in_memory, pixels, k), run_peer], round_count)
        results = [convert([Picture((image,))], Options(k))[0] for image in (pixels, to_pixels(run_peer()))]
        score, peer_score = (compute_score(pixels, result.palette[result.indices[0]]) for result in results)
        rows.append(
            (len(results[0].data) / len(results[1].data), times[0], times[1] / times[0], score - peer_score)
        )
    size, seconds, speed = np.exp(np.log(np.array(rows)[:, :3]).mean(axis=0))
    print_row(
        k, f"{size:.2f}", f"{np.mean(rows, axis=0)[3]:+.1f}", f"{1000 * seconds:.1f} ms", f"{speed:.1f}×"
    )


def _quantise_in_memory(pixels: Bytes, k: int) -> object:
    return QuantisationSearch([Picture((pixels,))], Options(k)).find_best()


def compare_with_gifsicle(source: Path) -> None:
    """Print a row for Fitscope's GIF at the lowest `looks` that scores no less than gifsicle's."""
    original = load_picture(source)

    def compute_mean_score(file: bytes) -> float:
        result = load_picture(file)  # gifsicle merges identical frames, so they are matched by time
        timestamps = np.linspace(0.1, 0.9, SCORED_FRAME_COUNT) * sum(original.durations)
        frames = (
            [animation.frames[n] for n in np.cumsum(animation.durations).searchsorted(timestamps)]
            for animation in (original, result)
        )
        return float(np.mean([*map(compute_score, *frames, strict=True)]))

    def encode_gif(looks: int) -> bytes:
        return convert([original], Options(format="gif", looks=looks))[0].data

    def run_gifsicle() -> bytes:
        return subprocess.check_output(["gifsicle", "-w", "-O3", "--lossy", source])

    target = compute_mean_score(peer_gif := run_gifsicle())
    looks = bisect_left(range(100), target, key=lambda looks: compute_mean_score(encode_gif(looks)))
    seconds, peer_seconds = measure_min_seconds([partial(encode_gif, looks), run_gifsicle], 1)
    print_row(
        source.name,
        f"{target:.1f}",
        looks,
        f"{len(encode_gif(looks)) / len(peer_gif):.2f}",
        f"{seconds:.2f} s",
        f"{peer_seconds:.2f} s",
    )


def main(temporary_directory: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--folders", "--large", "--in-memory", "--animations"):
        parser.add_argument(name, nargs="+", type=Path, default=[])
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    # A normal installation caches bytecode, whatever this environment specifies.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(temporary_directory / "bytecode")
    warm_up()
    run_command(*REDUCE_COMMAND, "--help")

    print_header("images", "ours / pngquant", "bytes", "SSIMULACRA2", "worst", "butteraugli", "time", "speed")
    for index, directory in enumerate(arguments.folders):
        (copy_directory := temporary_directory / str(index)).mkdir()
        large_enough = [file for file in sorted(directory.glob("*.png")) if min(Image.open(file).size) >= 64]
        files = [Path(shutil.copyfile(file, copy_directory / file.name)) for file in large_enough]
        compare_with_pngquant(f"{directory.name}, {len(files)}", files, (), (), arguments.rounds)
    for source in arguments.large:
        resize_photo(source, 12).save(file := temporary_directory / f"{source.stem}.png", compress_level=4)
        for options, peer_options in (((), ()), (("-k", "256"), ("--nofs",))):
            compare_with_pngquant(f"{source.stem}, 12 MP", [file], options, peer_options, arguments.rounds)
    for directory in arguments.in_memory:
        print_header("k", "bytes", "SSIMULACRA2", "time", "speed")
        for k in (16, 64, 256):
            compare_with_libimagequant(
                [*map(load_image, sorted(directory.glob("*.png")))], k, 2 * arguments.rounds
            )
    print_header(
        "animation", "gifsicle's score", "our looks", "bytes", "our time in memory", "gifsicle's time"
    )
    for source in arguments.animations:
        compare_with_gifsicle(source)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
