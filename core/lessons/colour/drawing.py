"""The colour lesson's pictures: the repainted image, and the pixels as a cloud in colour space."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...board.drawing import create_indexed_raster, join_polylines
from ...board.layers import Dots, Layer, Path, Raster
from ...board.view import View
from ...pixels import kmeans
from ...pixels.image import SampledImage
from ...pixels.mapping import PixelMapper
from ...pixels.palette_files import to_hex
from ...pixels.spaces import Bytes
from ...run import Floats

MIN_DISPLAY_SIDE = 600  # a smaller image is upscaled by an integer factor, or the browser would blur it
CHECKER_SIDE, CHECKER_COLOURS = 12, np.array([(128, 128, 128, 24), (128, 128, 128, 80)], np.uint8)
CLOUD_POINT_COUNT, CLOUD_SIDE_PIXELS, CLOUD_COLOUR_COUNT, DOT_RADIUS = 3000, 480, 63, 2.5
CLOUD_ASPECT = np.array([0.85, 1])  # matches the side chart
CLOUD_BACKGROUND = (128, 128, 128, 40)  # so that white and black dots show on either theme
MAX_TRAILS = 64


class Cloud(NamedTuple):
    projection: Floats  # (3, 2): the colours' two principal axes, in order of increasing variance
    raster: Raster  # sampled pixels, at their colours' projections

    def project_palette(self, palette: Bytes) -> Floats:
        return (palette[palette[:, 3] > 0, :3] @ self.projection).round(1)


_clouds: WeakKeyDictionary[SampledImage, Cloud] = WeakKeyDictionary()


def get_bounds(image: SampledImage) -> View:
    return View(0, image.width, 0, image.height)


def draw_image(image: SampledImage, indices: Bytes, palette: Bytes) -> Raster:
    zoom = max(1, MIN_DISPLAY_SIDE // max(indices.shape))
    return create_indexed_raster(indices.repeat(zoom, 0).repeat(zoom, 1), palette, get_bounds(image))


def draw_checkerboard(bounds: View) -> Raster:
    width, height = np.ceil(bounds.size / bounds.size.max() * MIN_DISPLAY_SIDE).astype(int)
    squares = np.add.outer(np.arange(height) // CHECKER_SIDE, np.arange(width) // CHECKER_SIDE) % 2
    return create_indexed_raster(squares.astype(np.uint8), CHECKER_COLOURS, bounds)


def get_cloud(image: SampledImage) -> Cloud:
    if (cloud := _clouds.get(image)) is None:
        cloud = _clouds[image] = _create_cloud(image)
    return cloud


def _create_cloud(image: SampledImage) -> Cloud:
    is_visible = image.colours[:, 3] > 0
    weights = image.counts * is_visible if is_visible.any() else image.counts
    rows = np.random.default_rng(0).choice(len(weights), CLOUD_POINT_COUNT, p=weights / weights.sum())
    colours = image.colours[rows, :3]
    centred = colours - colours.mean(axis=0)
    projection = np.linalg.eigh(centred.T @ centred)[1][:, 1:]
    # Warm colours go to the right, and light ones to the top.
    projection *= np.where([projection[0, 0] < projection[2, 0], projection[:, 1].sum() < 0], -1, 1)
    return Cloud(projection, _rasterise_dots(colours, colours @ projection))


def _rasterise_dots(colours: Bytes, positions: Floats) -> Raster:
    """Return the scatter plot as one indexed image, so that playback does not redraw thousands of points."""
    extent = View.from_points(positions, 0.08)
    half_size = CLOUD_ASPECT * max(20, *(extent.size / CLOUD_ASPECT)) / 2
    box = View.from_points(np.array([extent.centre - half_size, extent.centre + half_size]), 0)
    size = (box.size * CLOUD_SIDE_PIXELS / box.size.max()).round().astype(int)
    centres = ((positions - (box.x0, box.y1)) / box.size * size * (1, -1)).round().astype(int)
    offsets = np.argwhere(np.ones((5, 5))) - 2
    x, y = (centres[:, None] + offsets[np.hypot(*offsets.T) <= DOT_RADIUS]).reshape(-1, 2).T

    mapper = PixelMapper(colours[None])
    palette = kmeans.fit(mapper.colours, np.ones(len(mapper.colours)), CLOUD_COLOUR_COUNT, start="split")
    dot_indices = mapper.find_indices(palette.last.palette, "srgb")[0] + 1
    indices = np.zeros(size[::-1], np.uint8)
    indices[y, x] = dot_indices.repeat(len(x) // len(colours))
    return create_indexed_raster(
        indices, np.vstack([CLOUD_BACKGROUND, palette.last.palette]).astype(np.uint8), box
    )


def draw_centres(cloud: Cloud, palettes: Sequence[Bytes]) -> list[Layer]:
    """Return the last of `palettes` in the cloud, with a trail through the earlier ones."""
    palette = palettes[-1]
    positions, codes = cloud.project_palette(palette), [*map(to_hex, palette[palette[:, 3] > 0, :3])]
    size = round(5 + 30 / (len(codes) + 3) ** 0.5)
    centres = Dots(positions, "paper", colours=codes, size=size, transition_key="centres")
    if len(positions) > MAX_TRAILS:
        return [centres]
    trails = join_polylines(np.stack([*map(cloud.project_palette, palettes)], axis=1))
    # A centre has the colour of the pixels around it, so it needs both a light and a dark outline.
    outlines = Dots(positions, colours=["paper"] * len(codes), size=size + 4, transition_key="outlines")
    return [Path(trails, "accent", width=2), outlines, centres]
