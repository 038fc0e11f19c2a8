"""The colour lesson: k-means on a sample of a photo's pixels, shown as the repainted photo."""

from collections.abc import Callable, Mapping
from operator import attrgetter

import numpy as np

from ...board.drawing import to_data_url
from ...board.layers import Axes, Label, Layer, Raster
from ...board.points import Points
from ...board.renderer import Arithmetic, Equation, SideChart, SideChartRenderer
from ...board.scene import join_sentences
from ...board.view import View
from ...pixels import kmeans
from ...pixels.converter import PaletteMapping
from ...pixels.image import SampledImage
from ...pixels.kmeans import Step
from ...pixels.palette_files import to_hex
from ...pixels.png import encode_true_colour_png
from ...pixels.samples import SAMPLES, load_sample
from ...pixels.spaces import Bytes
from ...run import Run
from .. import arithmetic
from ..capabilities import SupportsSourceListing, SupportsStepTable
from ..dataset_groups import DatasetGroup
from ..number_format import add_subscript
from ..settings import SettingValues
from ..specification import Experiment
from . import drawing
from .settings import DITHER, SEED, SPACE, START, STRENGTH, K, get_dither_options

NO_POINTS = Points(np.empty((0, 2)), np.empty(0, int), View(0, 1, 0, 1))  # the pixels are not board points
PHOTOS = DatasetGroup(
    "photos",
    {},
    dict.fromkeys(SAMPLES, lambda: NO_POINTS),
    can_standardise=False,
    is_editable=False,
    has_images=True,
)


class ColourLesson(SupportsSourceListing, SupportsStepTable, SideChartRenderer):
    name = "colour"
    dataset_group = PHOTOS
    source_module = kmeans
    replays_runs = False
    max_playback_frames = 24
    settings = (K, START, SPACE, DITHER, STRENGTH, SEED)
    primary_settings = ("k", "start")
    reducer_settings = ("dither", "strength")
    experiments = (
        Experiment("start", {"start": "split"}, pinned={"start": "random"}),
        Experiment("double", {"k": 16}, pinned={"k": 8}, panel="trade_offs"),
    )
    image: SampledImage  # set by `fit`

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        return (
            r"\mathbf{x}_i \approx \mathbf{m}_{c(i)}, \quad c(i) \in \{1, \dots, k\}",
            r"E = \tfrac{1}{3N} \sum_i \lVert \mathbf{x}_i - \mathbf{m}_{c(i)} \rVert^2",
            r"\mathbf{m}_c \leftarrow \tfrac{1}{N_c} \sum_{c(i) = c} \mathbf{x}_i",
        )

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return True

    @classmethod
    def create_axes(cls, points: Points) -> Axes:
        return Axes(points.default_bounds, equal_aspect=True, is_frameless=True)

    @classmethod
    def draw_input(cls, setting_values: SettingValues, image: SampledImage | None) -> Raster:
        image = image or load_sample(setting_values["example"])
        return Raster(to_data_url(encode_true_colour_png(image.preview)), drawing.get_bounds(image))

    def fit(self) -> Run[Step]:
        self.image = self.own_image or load_sample(self.setting_values["example"])
        self.axes = Axes(drawing.get_bounds(self.image), equal_aspect=True, is_frameless=True)
        k = self.setting_values["k"]
        self.max_frames_per_reply = 4 if k <= 32 else 1  # the time to draw a frame grows with k
        return self.fit_palette(k)

    def fit_palette(self, k: int) -> Run[Step]:
        options = self._select_settings("start", "space", "seed")
        return kmeans.fit(self.image.colours, self.image.counts, k, **options)

    @property
    def is_exact(self) -> bool:
        """Whether the palette has room for every colour."""
        return len(self.steps) == 1

    def get_mapping(self, step: Step) -> PaletteMapping:
        can_dither = self.image_converter.has_reducer and step.error > 0
        palette = tuple(map(tuple, step.palette.tolist()))
        dither_options = get_dither_options(self.setting_values) if can_dither else {}
        return PaletteMapping(palette, self.setting_values["space"], **dither_options)

    def map_preview(self, step: Step) -> Bytes:
        """Return the palette index of each pixel that the board shows."""
        return self.image_converter.map_preview(self.image, self.get_mapping(step))

    def draw_background(self, view: View) -> list[Layer]:
        return [drawing.draw_checkerboard(self.axes.default_bounds)] * (self.image.preview.shape[2] == 4)

    def draw(self, step: Step, view: View) -> list[Layer]:
        return [drawing.draw_image(self.image, self.map_preview(step), step.palette)]

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return []  # a pinned run appears only in the criterion plot

    def get_swatches(self, step: Step) -> list[str]:
        return [*map(to_hex, step.palette)]

    def get_side_chart(self) -> SideChart:
        cloud = drawing.get_cloud(self.image)
        centres = (cloud.project_palette(step.palette) for step in self.steps)
        bounds = View.from_points(np.vstack([cloud.raster.bounds.corners, *centres]), 0.01)
        title = Label([(bounds.centre[0], bounds.y1)], "muted", text=self.translate("scatter.name"))
        axes = Axes(bounds._replace(y1=bounds.y1 + bounds.size[1] / 6), equal_aspect=True, is_frameless=True)
        return SideChart(axes, [cloud.raster, title], self.translate("scatter.description"))

    def draw_side_chart(self, step: Step) -> list[Layer]:
        palettes = [earlier.palette for earlier in self.steps[: step.number + 1]]
        return drawing.draw_centres(drawing.get_cloud(self.image), palettes)

    def get_metrics(self) -> Mapping[str, Callable[[Step], float]]:
        return {f"/colour.error.{self.setting_values['space']}": attrgetter("error")}

    def get_parameters(self, step: Step) -> Mapping[str, float]:
        channels = "RGBA"[: self.image.preview.shape[2]]
        return {
            add_subscript(channel, number): level
            for number, colour in enumerate(step.palette.tolist(), 1)
            for channel, level in zip(channels, colour, strict=False)
        }

    def get_pseudo_code_line(self, step: Step) -> int:
        return 4 if step is self.steps[-1] else 0 if step.number == 0 else 3

    def get_caption(self, step: Step) -> str:
        if step.kind == "start":
            key = "exact" if self.is_exact else f"start.{self.setting_values['start']}"
        else:
            key = "reseed" if step.reseeded else step.kind
        return self.translate(f"event.{key}", count=len(step.palette))

    def get_arithmetic(self, step: Step) -> Arithmetic:
        if self.is_exact:
            return []
        pixel_count = self.image.counts.sum()
        total, _, error = arithmetic.format_calculation(
            step.error, lambda total, count: total / (3 * count), step.error * 3 * pixel_count, pixel_count
        )
        return [
            *self._describe_longest_move(step),
            self.translate("arithmetic.error", count=int(pixel_count)),
            Equation(f"E = {total} / (3 × {pixel_count:.0f}) = {error}"),
            *[self.translate("dithered")] * bool(self.get_mapping(step).dither),
        ]

    def _describe_longest_move(self, step: Step) -> Arithmetic:
        if step.sizes is None:
            return []
        previous = self.steps[step.number - 1]
        distances = np.linalg.norm(step.means - previous.means, axis=1) * (step.sizes > 0)
        if not distances.any():
            return []
        index = int(distances.argmax())
        mean, size = arithmetic.zero_roundoff(step.means[index, :3], 255), step.sizes[index]
        sums, count, result = arithmetic.format_calculation(mean, np.divide, mean * size, size)
        return [
            self.translate("arithmetic.move", number=index + 1, count=int(size)),
            Equation(f"{add_subscript('m', index + 1)} ← {sums} / {count} = {result}"),
        ]

    def describe_stop_reason(self) -> list[str]:
        return [] if self.is_exact else [self.translate(f"stop.{self.run.stop}", count=len(self.steps) - 1)]

    @property
    def credit(self) -> str:
        return "" if self.own_image else self.translate(f"photo_credit.{self.setting_values['example']}")

    def get_footnote(self) -> str:
        sentences = [self.credit or self.translate("own_image")]
        if self.image.frame_count > 1:
            sentences.append(self.translate("first_frame", count=self.image.frame_count))
        if get_dither_options(self.setting_values) and not self.image_converter.has_reducer:
            sentences.append(self.translate("no_dithering"))
        return join_sentences(sentences, self.language)
