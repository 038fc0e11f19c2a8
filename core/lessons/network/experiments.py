"""The network lesson's experiments. Tests check what each answer claims."""

from ..specification import Experiment
from .settings import PLAIN_SGD, to_layer_settings

LARGE_NETWORK = to_layer_settings(16, 16)
NOISY_DATA = {"example": "overlap", "size": 100, "noise": 1.3, "sample": 1}
SPIRAL_SETTINGS = LARGE_NETWORK | {"size": 260, "held_out": 0.25}

EXPERIMENTS = (
    Experiment("xor", to_layer_settings(2) | {"example": "xor", "lines": True, "seed": 6}),
    Experiment(
        "paper",
        to_layer_settings(2)
        | PLAIN_SGD
        | {"example": "xor", "size": 4, "noise": 0.0, "rate": 1.0, "seed": 1},
        panel="worked",
        step=0,
    ),
    Experiment("linear", {"activation": "linear"}, pinned={"activation": "tanh"}),
    Experiment("zeros", {"start": "zeros"}, pinned={"start": "random"}),
    Experiment("features", to_layer_settings() | {"inputs": ["x²", "y²"]}),
    Experiment("solvers", {"example": "moons"}, pinned={"solver": "sgd"}),
    Experiment(
        "vanishing",
        to_layer_settings(6, 6, 6, 6) | PLAIN_SGD | {"activation": "sigmoid", "rate": 0.3},
        pinned={"activation": "tanh"},
        panel="gradients",
    ),
    Experiment(
        "overfit",
        LARGE_NETWORK | NOISY_DATA | {"held_out": 0.5, "epochs": 1000, "penalty": 0.0},
        pinned={"penalty": 0.03},
    ),
    Experiment("spirals", SPIRAL_SETTINGS | {"example": "spirals"}, pinned={"solver": "sgd"}),
    Experiment("three_spirals", SPIRAL_SETTINGS | {"example": "three_spirals"}),
)
