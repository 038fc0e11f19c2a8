"""The settings of both network lessons, and the limits on a run's work."""

from dataclasses import replace

from ... import network
from ...numerics.layers import INITIAL_SCALES
from .. import settings
from ..settings import (
    Choice,
    DiscreteSlider,
    Number,
    Setting,
    SettingValues,
    Switch,
    always,
    create_log_scale,
)

MAX_LAYERS, MAX_UNITS = 4, 16
# Limits on weight updates and on rows × epochs, which keep a run to a few seconds.
MAX_UPDATES, MAX_SAMPLE_PASSES = 20_000, 4_000_000
MIN_EPOCHS = 10  # those limits never reduce the epochs below this


def _create_units_setting(layer: int) -> Number:
    setting = Number(f"units{layer}", 6, 1, MAX_UNITS, namespace="network")
    setting = replace(setting, enabled_when=lambda values: values["layers"] >= layer)
    return replace(setting, resets_handles_when=always) if layer == 1 else setting


ARCHITECTURE_SETTINGS: tuple[Setting, ...] = (
    Number("layers", 2, 0, MAX_LAYERS, namespace="network", resets_handles_when=always),
    *(_create_units_setting(layer) for layer in range(1, MAX_LAYERS + 1)),
    Choice(
        "activation",
        "tanh",
        (*network.ACTIVATIONS,),
        namespace="network",
        enabled_when=lambda values: values["layers"] > 0,
    ),
)
TRAINING_SETTINGS: tuple[Setting, ...] = (
    Choice("solver", "adam", (*network.SOLVERS,), namespace="network"),
    DiscreteSlider("rate", 0.03, create_log_scale(-3, 1), namespace="lesson"),
    DiscreteSlider("epochs", 300, (10, 30, 100, 300, 1000, 3000), namespace="network", location="more"),
    DiscreteSlider(
        "batch", 200, (1, 2, 5, 10, 20, 50, 100, 200, 500, 2000), namespace="network", location="more"
    ),
    DiscreteSlider("penalty", 0.0003, (0.0, *create_log_scale(-5, -1)), namespace="network", location="more"),
    Switch("slow_down", True, namespace="network", location="more"),
    Choice(
        "start",
        "random",
        (*INITIAL_SCALES,),
        namespace="network",
        location="more",
        resets_handles_when=always,
    ),
    settings.create_seed_setting(),
    Number(
        "point",
        1,
        1,
        1_000_000,
        is_text_input=True,
        namespace="network",
        location="panel",
        is_display_only=True,
    ),
)
PLAIN_SGD = {"solver": "sgd", "slow_down": False, "penalty": 0.0}  # updates that can be repeated by hand


def get_hidden_sizes(setting_values: SettingValues) -> tuple[int, ...]:
    return tuple(setting_values[f"units{layer + 1}"] for layer in range(setting_values["layers"]))


def to_layer_settings(*hidden_sizes: int) -> dict[str, object]:
    """Return the setting values for hidden layers of `hidden_sizes`."""
    units = {f"units{layer}": size for layer, size in enumerate(hidden_sizes, 1)}
    return {"layers": len(hidden_sizes), **units}


def limit_batch_and_epochs(setting_values: SettingValues, row_count: int) -> tuple[int, int]:
    """Return the selected batch size and epoch count, adjusted to the work limits for `row_count` rows."""
    batch = max(setting_values["batch"], -(-row_count * MIN_EPOCHS // MAX_UPDATES))
    max_epochs = min(MAX_UPDATES // -(-row_count // batch), MAX_SAMPLE_PASSES // row_count)
    return batch, min(setting_values["epochs"], max(MIN_EPOCHS, max_epochs))
