"""Layers of a k-means run: cells, centroids, their trajectories, and the points that a step affects."""

from functools import cached_property

import numpy as np

from ...board import drawing
from ...board.layers import Label, Layer, Markers, Path
from ...board.theme import get_group_colour
from ...board.view import View
from ...clustering.similarity import SIMILARITIES, Similarity
from ...kmeans import Step
from ...lloyd import get_tie_break_factors
from ...run import Floats, Ints
from ..arithmetic import zero_roundoff
from ..dataset_groups import CLUSTERS
from ..incremental import cache_by_step_count
from ..lesson import Lesson
from ..number_format import add_subscript

MAX_HIGHLIGHTED_POINTS = 120


def get_centroid_name(cluster: int) -> str:
    return add_subscript("m", cluster + 1)


class KMeansRenderer(Lesson[Step]):
    dataset_group = CLUSTERS
    _cell_cache: tuple[tuple[int, View], list[Layer]] | None = None  # a move reuses its assignment's cells

    @cached_property
    def similarity(self) -> Similarity:
        return SIMILARITIES[self.setting_values["similarity"]]

    def transform_points(self, xy: Floats) -> Floats:
        """Return `xy` in the algorithm's space: scaled, and normalised for cosine similarity."""
        return self.similarity.preprocess(self.steps[0].scaling.apply(xy))

    def compute_costs(self, step: Step, xy: Floats) -> Floats:
        """Return the cost of each point at each centroid, with shape (k, n_samples)."""
        return self.similarity.compute_cost_matrix(self.transform_points(xy), step.working)

    @cached_property
    def cosine_radius(self) -> float | None:
        """The points' median norm, at which cosine centroids (directions) are drawn; otherwise None."""
        if self.setting_values["similarity"] != "cosine":
            return None
        return float(np.median(np.hypot(*self.steps[0].scaling.apply(self.points.xy[self.points.shown]).T)))

    @cached_property
    def data_scale(self) -> float:
        """The extent of the points in the algorithm's space."""
        transformed = self.transform_points(self.points.xy[self.points.shown])
        extent = float(np.ptp(transformed, axis=0).max() or np.abs(transformed).max())
        return 1.0 if self.cosine_radius else extent

    def zero_cost_roundoff(self, value: float) -> float:
        """Return the cost `value`, or 0 if it is only floating-point error."""
        power = 1 if self.setting_values["similarity"] == "manhattan" else 2
        return float(zero_roundoff(value, self.data_scale**power))

    def get_centroid_positions(self, step: Step) -> Floats:
        """Return the centroids in board coordinates, with shape (k, 2)."""
        return step.scaling.invert(step.working * (self.cosine_radius or 1))

    def get_previous_step(self, step: Step) -> Step:
        return self.steps[max(0, step.number - 1)]

    def get_assignment_step(self, step: Step) -> Step:
        """Return the step that assigned the clusters, which do not change while the centroids move."""
        return step if step.kind == "assign" else self.get_previous_step(step)

    def get_point_groups(self, step: Step) -> Ints:
        shown = self.points.shown
        if step.labels is None:
            return np.full(len(shown), -1)
        if step.rows is not None:
            return self.get_assignment_step(step).predict(self.points.xy[shown])
        return step.labels[shown].astype(int)

    def draw_cells(self, step: Step, view: View) -> list[Layer]:
        """Return each cluster's decision region."""
        k, assignment_step = len(step.working), self.get_assignment_step(step)
        if step.labels is None or k == 1:
            return []
        cached = self._cell_cache  # read once: an export may be drawing in another thread
        if cached is None or cached[0] != (assignment_step.number, view):
            draw = (
                self._draw_voronoi_cells if self.similarity.is_squared_distance else self._draw_contour_cells
            )
            cached = self._cell_cache = (assignment_step.number, view), draw(assignment_step, view)
        return cached[1]

    def _draw_voronoi_cells(self, step: Step, view: View) -> list[Layer]:
        cells = drawing.compute_voronoi_cells(step.working, step.scaling.apply(view.corners))
        return [drawing.fill_region(step.scaling.invert(cell), j) for j, cell in enumerate(cells)]

    def _draw_contour_cells(self, step: Step, view: View) -> list[Layer]:
        """Return, for each centroid, the region where its cost is the lowest, traced on a grid."""
        k, grid = len(step.working), view.sample_grid(128, 72)
        costs = self.compute_costs(step, grid.reshape(-1, 2)) * get_tie_break_factors(k)[:, None]
        lowest, second_lowest = np.partition(costs, 1, axis=0)[:2]
        margins = (np.where(costs == lowest, second_lowest, lowest) - costs).reshape(k, *grid.shape[:2])
        return [drawing.draw_region(grid, margin, j) for j, margin in enumerate(margins)]

    @property
    @cache_by_step_count
    def trajectories(self) -> Floats:
        """The centroid positions, with shape (n_steps, k, 2)."""
        return np.array([self.get_centroid_positions(step) for step in self.steps])

    def draw_trajectories(self, step: Step) -> list[Layer]:
        step_numbers = [s.number for s in self.steps[: step.number] if s.kind != "assign"]
        last_segments = drawing.join_segments(
            self.get_centroid_positions(self.get_previous_step(step)), self.get_centroid_positions(step)
        )
        polylines = drawing.join_polylines(self.trajectories[step_numbers].swapaxes(0, 1))
        return [
            Path(polylines, "muted", width=1.5, above=True),
            Path(last_segments, "muted", width=1.5, transition_key="last_step", above=True),
            Markers(self.trajectories[0], "muted", hollow=True, size=7),
        ]

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return [
            Markers(self.get_centroid_positions(step), symbol="star", size=20, transition_key="centroids")
        ]

    def draw_centroids(self, step: Step) -> list[Layer]:
        positions = self.get_centroid_positions(step)
        label_offset = (0, self.points.default_bounds.size[1] / 32)
        layers: list[Layer] = []
        if self.cosine_radius:
            origin = np.broadcast_to(step.scaling.centre, positions.shape)
            rays = drawing.join_segments(origin, positions)
            layers.append(Path(rays, "muted", width=1, dash="dash", transition_key="rays"))
        for j, position in enumerate(positions):
            name = get_centroid_name(j)
            layers.append(
                Markers([position], get_group_colour(j), symbol="star", size=20, transition_key=name)
            )
            layers.append(Label([position + label_offset], text=name, transition_key=f"{name} label"))
        return layers

    def find_reassigned_rows(self, step: Step) -> Ints:
        """Return the displayed rows whose cluster changed in `step`."""
        previous_labels = self.get_point_groups(self.get_previous_step(step))
        return self.points.shown[(previous_labels >= 0) & (previous_labels != self.get_point_groups(step))]

    def select_example_point(self, step: Step) -> int:
        """Return the row with the closest two costs, among the reassigned rows if there are any."""
        rows = self.find_reassigned_rows(step) if len(self.find_reassigned_rows(step)) else self.points.shown
        costs = np.sort(self.compute_costs(step, self.points.xy[rows]), axis=0)
        return int(rows[(costs[:2].max(axis=0) - costs[0]).argmin()])

    def select_example_centroid(self, step: Step) -> int:
        """Return the centroid that was swapped or reseeded, or else the one that moved most."""
        if step.jumped is not None or step.reseeded:
            return step.reseeded[0] if step.jumped is None else step.jumped
        return int(np.hypot(*(step.working - self.get_previous_step(step).working).T).argmax())

    def draw(self, step: Step, view: View) -> list[Layer]:
        xy, positions, highlights = self.points.xy, self.get_centroid_positions(step), list[Layer]()
        if step.kind == "assign":
            i = self.select_example_point(step)
            nearest_centroids = positions[self.compute_costs(step, xy[[i]])[:, 0].argsort()[:2]]
            segments = drawing.join_segments(xy[[i] * len(nearest_centroids)], nearest_centroids)
            reassigned = xy[self.find_reassigned_rows(step)[:MAX_HIGHLIGHTED_POINTS]]
            highlights = [
                Path(segments, "accent", width=1.5, dash="dot"),
                Markers(reassigned, "muted", hollow=True, size=16),
                Markers(xy[[i]], "accent", hollow=True, size=22),
            ]
        elif step.kind == "swap" or step.reseeded:
            relocated = list(step.reseeded) or [self.select_example_centroid(step)]
            highlights = [Markers(positions[relocated], "accent", hollow=True, size=40)]
        elif step.kind == "move":
            j = self.select_example_centroid(step)
            members = xy[self.points.shown[self.get_point_groups(step) == j][:MAX_HIGHLIGHTED_POINTS]]
            segments = drawing.join_segments(members, positions[[j] * len(members)])
            highlights = [Path(segments, get_group_colour(j), width=0.7)]
        return [
            *self.draw_cells(step, view),
            *highlights,
            *self.draw_trajectories(step),
            *self.draw_centroids(step),
        ]
