"""Why a network's run ended with a substantial error, and which settings would lower it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...network import Step
from ..lesson import Lesson
from ..shared.advice import HIGHER_RATE, LOWER_RATE, Remedy
from . import settings

# Below its rate, a solver is too slow for the examples. Above it, a higher rate may overshoot.
TYPICAL_RATES = {"sgd": 0.3, "momentum": 0.1, "adam": 0.03}
STRONG_PENALTY = 0.01  # from this λ on, the spirals cannot be learnt
MAX_OBJECTIVE_GROWTH = 2  # relative to the start
MAX_RISING_FRACTION, RISE_TOLERANCE = 0.2, 1.02  # of the steps; a smaller ratio is not a rise
PLATEAU_RATIO = 0.9  # the final error, relative to the error halfway

LOWER_PENALTY, HIGHER_PENALTY = (
    Remedy("lower_penalty", "penalty", -1),
    Remedy("higher_penalty", "penalty", +1),
)
MORE_EPOCHS = Remedy("more_epochs", "epochs", +1)
USE_ADAM = Remedy("adam", "solver", value="adam")
OTHER_SEED = Remedy("other_seed", "seed")


def diagnose_underfitting(lesson: Lesson[Step], is_noise: Callable[[], bool]) -> tuple[str, list[Remedy]]:
    """Return the cause, as a key under `network.stop`, and its remedies with the best first."""
    values, last = lesson.setting_values, lesson.run.last
    if values["layers"] == 0 or values["activation"] == "linear":
        return "linear", []
    objectives = np.array([step.error + _compute_penalty(step, values["penalty"]) for step in lesson.steps])
    rising_fraction = np.mean(objectives[1:] > RISE_TOLERANCE * objectives[:-1])
    is_penalty_strong = values["penalty"] >= STRONG_PENALTY
    if objectives.max() > MAX_OBJECTIVE_GROWTH * objectives[0] or rising_fraction > MAX_RISING_FRACTION:
        return "overshooting", [LOWER_RATE, *([LOWER_PENALTY] if is_penalty_strong else [])]

    is_slow = values["rate"] < TYPICAL_RATES[values["solver"]] and not rising_fraction
    faster = [HIGHER_RATE] if is_slow else []
    if is_penalty_strong:
        return "penalised", [LOWER_PENALTY, *faster]
    _, max_epochs = settings.limit_batch_and_epochs({**values, "epochs": np.inf}, len(lesson.training_set))
    longer = [MORE_EPOCHS] if last.number < max_epochs else []
    if last.error < PLATEAU_RATIO * lesson.steps[lesson.get_step_index(last.number // 2)].error:
        return "still_decreasing", [*longer, *faster]
    if is_slow:
        return "slow", [HIGHER_RATE, *longer]
    if is_noise():
        return "noise", []
    narrowest_layer = int(np.argmin(settings.get_hidden_sizes(values))) + 1
    return "plateau", [USE_ADAM, Remedy("more_units", f"units{narrowest_layer}", +1), OTHER_SEED]


def get_overfitting_remedies(lesson: Lesson[Any]) -> list[Remedy]:
    values = lesson.setting_values
    widest_layer = int(np.argmax(settings.get_hidden_sizes(values) or [0])) + 1
    fewer_units = Remedy("fewer_units", f"units{widest_layer}", -1)
    return [HIGHER_PENALTY, fewer_units] if values["penalty"] < STRONG_PENALTY else [fewer_units]


def _compute_penalty(step: Step, penalty: float) -> float:
    return penalty / 2 * sum(float(np.sum(W**2)) for W, _ in step.layers)
