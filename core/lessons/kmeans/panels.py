"""The k-means panels: the best and worst initialisations, and two criteria for choosing k."""

from collections.abc import Iterator

from ... import choosing_k as choosing
from ...board import charts
from ...board.points import Points
from ...clustering.swaps import MIN_RELATIVE_GAIN
from ...kmeans import Step
from ..blocks import Block, Columns
from ..number_format import format_number
from .lesson import KMeansLesson

SEED_COUNT = 20
MAX_K = 12


def render_initialisation_panel(lesson: KMeansLesson, _: Step) -> Iterator[Block]:
    shown = lesson.points.shown
    points = Points(lesson.points.xy[shown], lesson.points.label[shown], lesson.points.default_bounds)

    def fit_each_seed(start: str) -> list[KMeansLesson]:
        values = {**lesson.setting_values, "start": start, "swaps": False}
        return [type(lesson)(points, values | {"seed": seed}) for seed in range(SEED_COUNT)]

    def get_objective(trial: KMeansLesson) -> float:
        return trial.run.last.objective

    random_trials, plus_plus_trials = fit_each_seed("random"), fit_each_seed("k-means++")
    target_objective = min(map(get_objective, random_trials + plus_plus_trials)) * (1 + MIN_RELATIVE_GAIN)
    success_counts = [
        sum(get_objective(trial) <= target_objective for trial in trials)
        for trials in (random_trials, plus_plus_trials)
    ]
    yield lesson.translate(
        "starts.text", seeds=SEED_COUNT, random=success_counts[0], plus_plus=success_counts[1]
    )
    if lesson.points.is_sampled:
        yield lesson.translate("starts.sampled", count=len(shown))

    def render_trial(name: str, trial: KMeansLesson) -> list[Block]:
        last, view = trial.run.last, points.default_bounds.pad(1, 0.5)
        seed = trial.setting_values["seed"]
        title = lesson.translate(f"starts.{name}", seed=seed, objective=format_number(last.objective))
        layers = [*trial.draw_cells(last, view), *trial.draw_trajectories(last), *trial.draw_centroids(last)]
        chart = charts.create_layer_chart(
            f"start-{name}", title, lesson.axes, layers, points, trial.get_point_groups(last)
        )
        return [f"**{title}**", chart]

    best, worst = min(random_trials, key=get_objective), max(random_trials, key=get_objective)
    yield Columns([render_trial("best", best), render_trial("worst", worst)])


def render_k_selection_panel(lesson: KMeansLesson, _: Step) -> Iterator[Block]:
    options = {name: lesson.setting_values[name] for name in ("similarity", "standardise", "seed")}
    choices = choosing.by_k(lesson.points.xy, MAX_K, **options)
    silhouettes = {choice.k: choice.silhouette for choice in choices if choice.silhouette is not None}
    if not silhouettes:
        yield lesson.translate("choosing_k.none")
        return
    best_k = max(silhouettes, key=silhouettes.__getitem__)
    yield lesson.translate("choosing_k.text", best=best_k, score=format_number(silhouettes[best_k], 3))

    def render_chart(key: str, values: dict[int, float]) -> list[Block]:
        name, star = lesson.translate(key), {"color": "c1", "symbol": "star", "size": 16}
        traces = [
            charts.create_line_trace(list(values), list(values.values()), name, mode="lines+markers"),
            charts.create_scatter_trace([best_k], [values[best_k]], f"k = {best_k}", marker=star),
        ]
        chart_key = key.replace(".", "-")
        return [
            charts.create_trace_chart(
                chart_key, name, traces, ("k", name), xaxis={"dtick": 1}, showlegend=False
            )
        ]

    objectives = {choice.k: choice.objective for choice in choices}
    yield Columns(
        [render_chart("metric.objective", objectives), render_chart("choosing_k.silhouette", silhouettes)]
    )


PANELS = {"starts": render_initialisation_panel, "choosing_k": render_k_selection_panel}
