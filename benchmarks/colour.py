"""Compare colour quantisers in memory, on directories of images: python -m benchmarks.colour [FOLDER ...]"""

import argparse
import shutil
import sys
import time
import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

import core.colour
from core.colour import load_image, warm_up
from core.colour.kernels.jit import get_thread_count
from core.colour.kernels.pixels import Bytes
from core.errors import InputError

from .colour_metrics import Errors, compute_errors
from .colour_peers import PEERS, Peer, TimedCall, prepare_fitscope

SAMPLE_DIRECTORY = Path(core.colour.__file__).parent / "samples"
ERROR_OFFSET = 0.01  # added to each error, so that two exact results have the ratio 1
HEADINGS = (
    "images", "k", "dither", "peer", "count", "ours, ms", "speed", "squared error", "wins, ties, losses",
    "blurred error", "CIEDE2000", "SSIM, ours / peer",
)  # fmt: skip
NOTES = """
Speed is the peer's time over ours, and errors are ours over the peer's: geometric means over the images
that both reduced, with {floor} added to each error. Two squared errors are over black and over white.
Wins are by their sum, or by the blurred error when dithering. Fitscope used up to {threads} threads.
The pngquant program's time includes reading and writing PNG.

Bounds: scikit-learn, median cut and the pngquant program got at most {slow_images} images a directory, of
at most {slow_megapixels:g} MP, and scikit-learn no k above 64. Dithering was compared from
{dither_megapixels:g} MP up. Blurred error, CIEDE2000 and SSIM were measured on about
{metric_pixels:,} pixels an image."""


class Measurement(NamedTuple):
    seconds: float
    errors: Errors


def main() -> None:
    options = _build_parser().parse_args()
    peers = [PEERS[name] for name in options.peers if name != "pngquant" or shutil.which("pngquant")]
    warnings.simplefilter("ignore", ConvergenceWarning)  # an image of fewer than k colours
    warm_up()
    print("| " + " | ".join(HEADINGS) + " |\n|" + " --- |" * len(HEADINGS))
    for directory in options.folders:
        results = _compare_reducers(directory, peers, options)
        for (dither, k, peer), pairs in sorted(results.items(), key=lambda row: row[0][:2]):
            cells = [directory.name, str(k), "FS" if dither else "none", peer, *_format_cells(pairs, dither)]
            print(f"| {' | '.join(cells)} |")
    print(NOTES.format(**vars(options), floor=ERROR_OFFSET, threads=get_thread_count()))
    if options.half:
        print(f"Only the {options.half}-numbered files of each directory were used.")


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="*", type=Path, default=[SAMPLE_DIRECTORY], help="each directory gets its own rows")
    add("-k", nargs="+", type=int, default=[16, 64, 256], help="numbers of colours")
    add("--peers", nargs="+", choices=list(PEERS), default=list(PEERS), help="the quantisers to compare with")
    add(
        "--half",
        choices=["odd", "even"],
        help="every second file only, to tune on one half and test on the other",
    )
    add("--slow-images", type=int, default=3, help="how many images of a directory the slow peers get")
    add("--slow-megapixels", type=float, default=1, help="the largest image that the slow peers get")
    add(
        "--dither-megapixels",
        type=float,
        default=8,
        help="the smallest image that is also compared with dithering",
    )
    add("--metric-pixels", type=int, default=64_000, help="pixels an image for the slow measures of error")
    return parser


def _compare_reducers(
    directory: Path, peers: list[Peer], options: argparse.Namespace
) -> dict[tuple[bool, int, str], list[tuple[Measurement, Measurement]]]:
    """Return (Fitscope, peer) measurements for each image in `directory`, keyed by (dither, k, peer name)."""
    paths = sorted(path for path in directory.iterdir() if path.is_file())
    results, slow_remaining = defaultdict(list), options.slow_images
    for path in paths[options.half == "even" :: 2 if options.half else 1]:
        try:
            pixels = load_image(path)
        except InputError as error:
            print(f"Skipped {path.name}: {error}", file=sys.stderr)
            continue
        megapixels = pixels[..., 0].size / 1e6
        include_slow = slow_remaining > 0 and megapixels <= options.slow_megapixels
        slow_remaining -= include_slow
        eligible_peers = [
            peer
            for peer in peers
            if (include_slow or not peer.is_slow) and (peer.supports_alpha or pixels.shape[2] == 3)
        ]
        for dither in (False, True)[: 1 + (megapixels >= options.dither_megapixels)]:
            for k in options.k:
                measurement = _measure_reducer(
                    prepare_fitscope(pixels, k, dither), pixels, options.metric_pixels
                )
                for peer in eligible_peers:
                    if k <= peer.max_colours and (peer.supports_dither or not dither):
                        peer_measurement = _measure_reducer(
                            peer.prepare(pixels, k, dither), pixels, options.metric_pixels
                        )
                        results[dither, k, peer.name].append((measurement, peer_measurement))
    return results


def _measure_reducer(timed_call: TimedCall, pixels: Bytes, metric_pixels: int) -> Measurement:
    """Return the errors and the minimum time of up to five runs, stopping after 0.2 s in total."""
    run, to_pixels = timed_call
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.2:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return Measurement(min(times), compute_errors(pixels, to_pixels(result), metric_pixels))


def _format_cells(pairs: list[tuple[Measurement, Measurement]], dither: bool) -> list[str]:
    seconds = np.array([[measurement.seconds for measurement in pair] for pair in pairs])
    errors = np.array([[m.errors for m in pair] for pair in pairs])  # axes: image, Fitscope or peer, metric
    mean_seconds, peer_seconds = np.exp(np.log(seconds).mean(axis=0))
    ratios = (errors[:, 0, :4] + ERROR_OFFSET) / (errors[:, 1, :4] + ERROR_OFFSET)
    black, white, blurred, ciede2000 = np.exp(np.log(ratios).mean(axis=0))
    compared_errors = errors[..., 2] if dither else errors[..., :2].sum(axis=2)
    outcomes = np.sign(compared_errors[:, 0] - compared_errors[:, 1])
    return [
        str(len(pairs)),
        f"{1000 * mean_seconds:.1f}",
        f"{peer_seconds / mean_seconds:.1f}×",
        f"{black:.3f}" if black == white else f"{black:.3f}, {white:.3f}",
        ", ".join(str(np.count_nonzero(outcomes == outcome)) for outcome in (-1, 0, 1)),
        f"{blurred:.3f}",
        f"{ciede2000:.3f}",
        "{:.4f} / {:.4f}".format(*errors[..., 4].mean(axis=0)),
    ]


if __name__ == "__main__":
    main()
