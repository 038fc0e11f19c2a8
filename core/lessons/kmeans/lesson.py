"""The k-means lesson."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ... import checks, kmeans
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Arithmetic, Handles, Question
from ...board.theme import SYMBOLS, get_group_colour
from ...board.view import View
from ...kmeans import Step
from ...run import Floats, Run, Stop
from ...source_code import listing
from ...source_code.listing import Listing
from .. import settings
from ..arithmetic import format_rounded
from ..capabilities import CompleteLesson, Script, format_call
from ..incremental import start_fit
from ..lesson import Exercise
from ..number_format import format_vector
from ..settings import Choice, Number, SettingValues, Switch, always
from ..specification import Experiment
from . import calculations
from .drawing import KMeansRenderer, get_centroid_name

TYPICAL_STEP_COUNT = 100  # on a large table; it scales the progress bar
COST_AND_CENTRE_LATEX = {
    "euclidean": (
        r"\lVert \mathbf{x}_i - \mathbf{m}_{c(\mathbf{x}_i)} \rVert^2",
        r"\tfrac{1}{N_c} \sum_{c(\mathbf{x}_i) = c} \mathbf{x}_i",
    ),
    "manhattan": (
        r"\lVert \mathbf{x}_i - \mathbf{m}_{c(\mathbf{x}_i)} \rVert_1",
        r"\mathrm{median}\, \{ \mathbf{x}_i : c(\mathbf{x}_i) = c \}",
    ),
    "cosine": (
        r"(1 - \cos \angle (\mathbf{x}_i, \mathbf{m}_{c(\mathbf{x}_i)}))",
        r"\mathbf{s} / \lVert \mathbf{s} \rVert,\ \ "
        r"\mathbf{s} = \sum_{c(\mathbf{x}_i) = c} \mathbf{x}_i / \lVert \mathbf{x}_i \rVert",
    ),
}


class KMeansLesson(KMeansRenderer, CompleteLesson):
    name = "kmeans"
    source_module = kmeans
    max_playback_frames = 60
    settings = (
        Number("k", 3, 1, len(SYMBOLS), resets_handles_when=always),
        Choice("start", "random", ("random", "k-means++"), resets_handles_when=always),
        replace(settings.create_seed_setting(default=8, resets_handles_when=always), location="sidebar"),
        Choice("similarity", "euclidean", ("euclidean", "manhattan", "cosine")),
        Switch("swaps", False),
    )
    primary_settings = ("k",)
    experiments = (
        Experiment("start", {"seed": 0}, pinned={"seed": 8}, panel="starts"),
        Experiment("swaps", {"example": "many", "k": 9, "seed": 1, "swaps": True}, pinned={"swaps": False}),
        Experiment("empty", {}, handle_positions=[(-5, -10), (4, 3), (-19, 18)]),
        Experiment("rings", {"example": "rings", "k": 2, "swaps": True}),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        cost, centre = COST_AND_CENTRE_LATEX[setting_values["similarity"]]
        return (
            r"c(\mathbf{x}) = \arg\max_c\, \mathrm{sim}(\mathbf{x}, \mathbf{m}_c)",
            r"J = \sum_i " + cost,
            r"\mathbf{m}_c \leftarrow " + centre,
        )

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        return stage if stage == "model" else f"{stage}.{setting_values['similarity']}"

    @property
    def fit_options(self) -> dict[str, Any]:
        options = self._select_settings("k", "start", "swaps", "similarity", "standardise", "seed")
        centroids = self.manual_centroids
        return options if centroids is None else options | {"k": len(centroids), "start": centroids}

    def fit(self) -> Run[Step]:
        return start_fit(TYPICAL_STEP_COUNT, kmeans.fit, self.points.xy, **self.fit_options)

    @cached_property
    def manual_centroids(self) -> Floats | None:
        """The handle positions, if there is one per cluster. There may be fewer clusters than `k`."""
        k, options = self.setting_values["k"], self._select_settings("similarity", "standardise")
        handles = self.handle_positions
        if handles is None or len(handles) > k or np.abs(handles).max() > checks.MAX_MAGNITUDE**0.5:
            return None
        if len(handles) < k:
            k = len(kmeans.fit(self.points.xy, k, swaps=False, max_steps=0, **options).last.working)
        return handles if len(handles) == k else None

    def get_handles(self) -> Handles:
        if self.manual_centroids is None:
            return Handles(self.get_centroid_positions(self.steps[0]))
        return Handles(self.manual_centroids[: len(self.run.last.working)], is_user_set=True)

    def get_caption(self, step: Step) -> str:
        if step.kind == "start":
            start = self.setting_values["start"] if self.manual_centroids is None else "manual"
            return self.translate(f"start.{start}")
        if step.kind == "assign":
            if step.number == 1 or step.rows is not self.get_previous_step(step).rows:
                return self.translate("assign.first_cosine" if self.cosine_radius else "assign.first")
            return self.translate("assign.some" if step.changed else "assign.none", count=step.changed)
        if step.kind == "swap":
            return self.translate("swap")
        if step.reseeded:
            return self.translate("reseeded", count=len(step.reseeded))
        return self.translate(f"move.{step.similarity if step.rows is None else 'weighted'}")

    def get_arithmetic(self, step: Step) -> Arithmetic:
        return calculations.build_arithmetic(self, step)

    def get_pseudo_code_line(self, step: Step) -> int:
        has_converged = step is self.run.last and self.run.stop == Stop.CONVERGED
        return 4 if has_converged else {"start": 0, "assign": 2, "move": 3, "swap": 5}[step.kind]

    def get_pseudo_code(self) -> list[str]:
        return super().get_pseudo_code() + [self.translate("pseudo_swap")] * self.setting_values["swaps"]

    def describe_stop_reason(self) -> list[str]:
        kinds = [step.kind for step in self.steps]
        reason = self.translate(f"stop.{self.run.stop}", count=kinds.count("move"))
        swaps = [
            self.translate("stop.swaps" if "swap" in kinds else "stop.no_swap", count=kinds.count("swap"))
        ]
        k, requested_k = len(self.run.last.working), self.setting_values["k"]
        key = "k_reduced" if self.cosine_radius is None else "k_reduced_cosine"
        notes = [self.translate(key, count=k, requested=requested_k)] if k < requested_k else []
        return [reason, *swaps * self.setting_values["swaps"], *notes]

    def get_metrics(self) -> dict[str, Callable[[Step], float]]:
        return {"objective": lambda step: step.objective}

    @property
    def metric_unit(self) -> object:
        return self._select_settings("similarity", "standardise")

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        if next_step.kind == "assign":
            return None
        j = self.select_example_centroid(next_step)
        return Question(
            self.translate("question", name=get_centroid_name(j)), self.get_centroid_positions(next_step)[[j]]
        )

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        if self.cosine_radius and not step.scaling.apply(position).any():
            return self.translate("probe_origin"), []
        j = int(step.predict([position])[0])
        cost = format_rounded(self.zero_cost_roundoff(self.compute_costs(step, position[None])[j, 0]))
        sentence = self.translate(
            "probe", point=format_vector(position), name=get_centroid_name(j), cost=cost
        )
        connector = Path([position, self.get_centroid_positions(step)[j]], get_group_colour(j), dash="dot")
        return sentence, [connector, Markers([position], get_group_colour(j), symbol="diamond")]

    def get_parameters(self, step: Step) -> dict[str, float]:
        return {f"m{j + 1}_{'xy'[axis]}": float(value) for (j, axis), value in np.ndenumerate(step.centres)}

    def subsample_for_worksheet(self, point_count: int, seed: int) -> Self:
        return super().subsample_for_worksheet(max(point_count, self.setting_values["k"] + 3), seed)

    def create_exercise(self, step: Step) -> Exercise:
        """Ask for the costs and clusters of an assignment, and for the centroids of any other step."""
        xy, names = self.points.xy, [get_centroid_name(j) for j in range(len(step.working))]
        given_columns = dict(zip("xy", self.transform_points(xy).T, strict=True))
        if step.kind != "assign" or step.rows is not None:
            centroids = zip(names, step.working, strict=True)
            results = {
                f"{name} {axis}": v
                for name, centroid in centroids
                for axis, v in zip("xy", centroid, strict=True)
            }
            # The initial J is that of the first assignment, which the next exercise asks for.
            objective = {} if step.kind == "start" else {"J": step.objective}
            return Exercise(given_columns, {}, results | objective)
        headings = [self.translate("cost.at", name=name) for name in names]
        costs = dict(zip(headings, self.compute_costs(step, xy), strict=True))
        nearest = {self.translate("cluster"): [names[j] for j in step.predict(xy)]}
        return Exercise(given_columns, {**costs, **nearest}, {"J": step.objective})

    def get_worked_example(self, step: Step) -> Arithmetic:
        return []

    def describe_givens(self, step: Step) -> list[str]:
        return [self.translate(f"given.{step.kind}")] if step.kind in ("assign", "move") else []

    def get_predictions(self) -> dict[str, np.ndarray]:
        return {self.translate("cluster"): self.run.last.predict(self.points.xy) + 1}

    def create_script(self) -> Script:
        code = f"run = {format_call('fit', 'points', **self.fit_options)}\nresult = run.last.centres"
        return Script(code, self.run.last.centres)

    def get_listing(self) -> Listing:
        return listing.build_listing(kmeans, self.similarity.cost, self.similarity.update)
