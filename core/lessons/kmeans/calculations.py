"""The arithmetic of a k-means step, worked through for one point or one centroid."""

from collections.abc import Callable

import numpy as np

from ...board.renderer import Arithmetic, Equation
from ...kmeans import Step
from ..arithmetic import (
    MIN_DIGITS,
    count_distinguishing_digits,
    describe_change,
    format_calculation,
    format_rounded,
    parenthesise_negative,
    zero_roundoff,
)
from .drawing import KMeansRenderer, get_centroid_name

# The cost of the point (x, y) at the centroid (a, b): as it is printed, and as a function.
COST_FORMULAS: dict[str, tuple[str, Callable[..., float]]] = {
    "euclidean": ("({x} − {a})² + ({y} − {b})²", lambda x, y, a, b: (x - a) ** 2 + (y - b) ** 2),
    "manhattan": ("|{x} − {a}| + |{y} − {b}|", lambda x, y, a, b: abs(x - a) + abs(y - b)),
    "cosine": ("1 − {x} × {a} − {y} × {b}", lambda x, y, a, b: 1 - x * a - y * b),
}


def build_arithmetic(lesson: KMeansRenderer, step: Step) -> Arithmetic:
    objective = lesson.zero_cost_roundoff(step.objective)
    if step.kind == "start":
        return [lesson.translate("start.objective", objective=format_rounded(objective))]
    items = _describe_assignment(lesson, step) if step.kind == "assign" else _describe_move(lesson, step)
    if step.rows is not None:
        items.append(lesson.translate("sampled_stage", count=len(step.rows)))
    previous_objective = lesson.zero_cost_roundoff(lesson.get_previous_step(step).objective)
    trend, objectives = describe_change(previous_objective, objective)
    return [*items, lesson.translate(trend, **objectives)]


def _describe_assignment(lesson: KMeansRenderer, step: Step) -> Arithmetic:
    i = lesson.select_example_point(step)
    xy = lesson.points.xy[[i]]
    j, costs = int(step.predict(xy)[0]), lesson.compute_costs(step, xy)[:, 0]
    point, centre = zero_roundoff([lesson.transform_points(xy)[0], step.working[j]], lesson.data_scale)
    runners_up = [other for other in costs.argsort() if other != j][:1]
    digits = (runners_up and count_distinguishing_digits(costs[j], costs[runners_up[0]])) or MIN_DIGITS
    template, compute_cost = COST_FORMULAS[step.similarity]
    x, y, a, b, cost = format_calculation(
        lesson.zero_cost_roundoff(costs[j]), compute_cost, *point, *centre, digits=digits
    )
    if lesson.cosine_radius:
        x, y = map(parenthesise_negative, (x, y))
    formula = template.format(x=x, y=y, a=parenthesise_negative(a), b=parenthesise_negative(b))
    items: Arithmetic = [
        lesson.translate(f"cost.{step.similarity}", index=i + 1, name=get_centroid_name(j)),
        Equation(f"d = {formula} = {cost}"),
    ]
    for runner_up in runners_up:
        cost = format_rounded(lesson.zero_cost_roundoff(costs[runner_up]), digits)
        items.append(lesson.translate("cost.runner_up", name=get_centroid_name(runner_up), cost=cost))
    return items + _describe_unscaled_centroid(lesson, step, j)


def _describe_move(lesson: KMeansRenderer, step: Step) -> Arithmetic:
    j = lesson.select_example_centroid(step)
    name, position = get_centroid_name(j), zero_roundoff(step.working[j], lesson.data_scale)
    digits = count_distinguishing_digits(lesson.get_previous_step(step).working[j], position) or MIN_DIGITS
    chain = format_rounded(position, digits)
    if step.kind == "swap" or step.reseeded:
        sentence = lesson.translate("jump.swap" if step.kind == "swap" else "jump.reseeded", name=name)
    elif step.rows is not None:
        sentence = lesson.translate("largest_move.weighted", name=name)
    else:
        members = lesson.transform_points(lesson.points.xy[step.labels == j])
        sentence = lesson.translate(f"largest_move.{step.similarity}", name=name, count=len(members))
        if step.similarity != "manhattan":
            total = zero_roundoff(members.sum(axis=0), lesson.data_scale)
            divisor = (np.hypot(*total) or 1) if lesson.cosine_radius else len(members)
            chain = "{} / {} = {}".format(
                *format_calculation(position, np.divide, total, divisor, digits=digits)
            )
    return [sentence, Equation(f"{name} ← {chain}"), *_describe_unscaled_centroid(lesson, step, j)]


def _describe_unscaled_centroid(lesson: KMeansRenderer, step: Step, j: int) -> Arithmetic:
    if not lesson.setting_values["standardise"]:
        return []
    bounds = lesson.points.default_bounds
    digits = MIN_DIGITS + int(bounds.offset_digits.max())
    position = format_rounded(zero_roundoff(lesson.get_centroid_positions(step)[j], bounds.size), digits)
    return [lesson.translate("unscaled_position"), Equation(f"{get_centroid_name(j)} = {position}")]
