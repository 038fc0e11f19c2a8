"""Base class of both network lessons: the incremental fit, the diagram and the captions."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any, ClassVar, Self

import numpy as np

from ... import checks, features, network
from ...board.diagram import Diagram, DiagramFrame
from ...board.layers import Axes
from ...board.renderer import Arithmetic, Equation, SideChart, SideChartRenderer
from ...board.view import View
from ...network import Step
from ...numerics.layers import count_weights, initialise_weights, unpack_layers
from ...numerics.scaling import Scaling
from ...run import Floats, Run, StepGenerator, Stop, select_step_indices
from ...text import load_catalogue
from ..arithmetic import count_distinguishing_digits, describe_change, format_calculation, format_rounded
from ..capabilities import CompleteLesson, Script, format_call
from ..incremental import IncrementalRun
from ..lesson import Exercise
from ..number_format import format_number, format_vector
from ..settings import Setting, SettingValues, never
from ..shared.advice import LOWER_RATE, describe_remedies
from ..shared.pipeline import PipelineStep
from . import diagnosis, settings
from .formulas import DERIVATIVE_TEXT

MAX_LAZY_METRIC_ROWS = 500
MAX_RECORDED_STEPS = 100  # every early epoch, when the weights change most, and then evenly spaced ones
MAX_WORKSHEET_WEIGHTS = 18
MAX_WORKSHEET_POINTS, WORKSHEET_RATE = 4, 0.5
MANUAL_UNIT_SLOPE = 2.0  # of a unit that the handles place, per standard deviation


class NetworkLesson(CompleteLesson, SideChartRenderer):
    source_module = network
    step_label_key = "/network.epoch"
    max_playback_frames = 48
    has_wide_side_chart = True
    replays_runs = False
    thumbnail_size: ClassVar[tuple[int, int]]  # (columns, rows) of each unit in the diagram
    fits_curve: ClassVar[bool] = False

    @property
    @abstractmethod
    def input_names(self) -> list[str]:
        """Entries of `features.NAMED_FEATURES`."""

    @property
    @abstractmethod
    def output_names(self) -> list[str]:
        """The label of each output unit."""

    @abstractmethod
    def get_manual_first_layer(self) -> tuple[Floats, Floats] | None:
        """Return the first layer's (W, b) at unit slope as the handles define it, or None if they do not."""

    @abstractmethod
    def describe_fit_quality(self) -> list[str]:
        """Describe the final error of a run that did not diverge and has no symmetric units."""

    @abstractmethod
    def is_error_plausibly_noise(self) -> bool:
        """Return whether the final training error is about as low as the data's local scatter allows."""

    @classmethod
    def get_all_settings(cls) -> dict[str, Setting]:
        """Disable the "standardise" switch: on raw coordinates the units would start saturated."""
        by_name = super().get_all_settings()
        return by_name | {"standardise": replace(by_name["standardise"], enabled_when=never)}

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return True

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        return f"/network.fit.{setting_values['solver']}" if stage == "fit" else stage

    @cached_property
    def input_scaling(self) -> Scaling:
        return Scaling.from_points(checks.validate_points(self.training_set.xy))

    def compute_features(self, xy: Floats) -> Floats:
        return features.compute_named_features(self.input_scaling.apply(xy), self.input_names)

    @cached_property
    def layer_sizes(self) -> tuple[int, ...]:
        return len(self.input_names), *settings.get_hidden_sizes(self.setting_values), len(self.output_names)

    @cached_property
    def random_weights(self) -> Floats:
        return initialise_weights(
            "random", self.layer_sizes, np.random.default_rng(self.setting_values["seed"])
        )

    @cached_property
    def fit_options(self) -> dict[str, Any]:
        """The keyword arguments of the algorithm's fit."""
        names = ("seed", "activation", "solver", "rate", "slow_down", "penalty", "start")
        options = self._select_settings(*names)
        if first_layer := self.get_manual_first_layer():
            options["start"] = self.random_weights.copy()
            W, b = unpack_layers(options["start"], self.layer_sizes)[0]
            W[:], b[:, 0] = (np.round(MANUAL_UNIT_SLOPE * part, 2) for part in first_layer)
        batch, epochs = settings.limit_batch_and_epochs(self.setting_values, len(self.training_set))
        architecture = {"hidden": self.layer_sizes[1:-1], "curve": self.fits_curve, "standardise": False}
        return architecture | options | {"batch": batch, "epochs": epochs}

    def fit(self) -> Run[Step]:
        inputs = self.compute_features(self.training_set.xy)
        targets = self.training_set.xy[:, 1] if self.fits_curve else self.training_set.label
        generator = network.generate_steps(inputs, targets, **self.fit_options)
        run = IncrementalRun(self._subsample_steps(generator), self.fit_options["epochs"])
        run.compute_steps(1)  # an epoch is slow even on few points
        return run

    def get_model(self, step: Step) -> Any:
        if self.fits_curve:
            return PipelineStep(step, Scaling.from_points(self.training_set.xy[:, :1]), np.asarray)
        return PipelineStep(
            step, self.input_scaling, partial(features.compute_named_features, inputs=self.input_names)
        )

    def _subsample_steps(self, generator: StepGenerator[Step]) -> StepGenerator[Step]:
        """Yield the steps to record, and None for the others.

        On a large table each step's metrics are computed here, so that they count towards the time slice.
        """
        recorded_epochs = set(select_step_indices(self.fit_options["epochs"] + 1, MAX_RECORDED_STEPS))
        latest = None
        try:
            while True:
                latest = (step := next(generator)) or latest
                if step and step.number in recorded_epochs:
                    if len(self.points) > MAX_LAZY_METRIC_ROWS:
                        for compute_metric in self.get_metrics().values():
                            compute_metric(step)
                    yield step
                else:
                    yield None
        except StopIteration as stop_iteration:
            if latest and latest.number not in recorded_epochs:  # the last step before divergence
                yield latest
            return stop_iteration.value

    @cached_property
    def unit_symbols(self) -> list[list[str]]:
        """Each unit's symbol, by layer: z2.3 is the third unit of the second hidden layer."""
        hidden = [
            [f"z{i}.{j + 1}" for j in range(units)] for i, units in enumerate(self.layer_sizes[1:-1], 1)
        ]
        outputs = self.layer_sizes[-1]
        return [self.input_names, *hidden, [f"f{k + 1}" for k in range(outputs)] if outputs > 1 else ["f"]]

    @cached_property
    def weight_names(self) -> list[str]:
        """The name of each entry of a step's `weights`."""
        names = []
        for sources, targets in pairwise(self.unit_symbols):
            names += [f"w({source}→{unit})" for unit in targets for source in sources]
            names += [f"b({unit})" for unit in targets]
        return names

    def get_parameters(self, step: Step) -> dict[str, float]:
        return dict(zip(self.weight_names, step.weights.tolist(), strict=True))

    def run_forward_pass(self, step: Step, xy: Floats) -> tuple[list[Floats], Floats]:
        h, _ = network.ACTIVATIONS[step.network.activation]
        return network.forward(step.layers, self.compute_features(xy).T, h)

    @cached_property
    def thumbnail_points(self) -> Floats:
        """The pixel centres of a unit's thumbnail, top row first."""
        columns, rows = self.thumbnail_size
        return (
            self.data_bounds.pad(-0.5 / columns, -0.5 / rows).sample_grid(columns, rows)[::-1].reshape(-1, 2)
        )

    @property
    def layer_names(self) -> list[str]:
        """The headings of the hidden layers and the output layer."""
        hidden = [
            self.translate("/network.diagram.layer", number=i) for i in range(1, len(self.layer_sizes) - 1)
        ]
        return [*hidden, self.translate("/network.diagram.output")]

    def get_side_chart(self) -> SideChart:
        messages = load_catalogue("network", self.language)
        diagram = Diagram(
            [*self.unit_symbols[:-1], self.output_names],
            [messages["diagram.inputs"], *self.layer_names],
            [
                f"c{label}"
                for label in ([] if self.fits_curve else self.points.present_labels[-self.layer_sizes[-1] :])
            ],
            self.data_bounds,
            self.thumbnail_size,
            {key: messages[f"diagram.{key}"] for key in ("hint", "keys", "weight", "unit", "input")},
        )
        return SideChart(
            Axes(View(0, 1, 0, 1), is_frameless=True), [], messages["diagram.description"], diagram=diagram
        )

    def get_diagram_frame(self, step: Step) -> DiagramFrame:
        z, f = self.run_forward_pass(step, self.thumbnail_points)
        if self.setting_values["activation"] == "sigmoid":
            z[1:] = [2 * values - 1 for values in z[1:]]
        if not self.fits_curve:
            f = network.compute_probabilities(f) if len(f) > 1 else 2 * network.compute_probabilities(f) - 1
        values = np.vstack([*z, f])
        levels = 127 * values / np.maximum(1, np.abs(values).max(axis=1, keepdims=True))
        weights, biases = zip(*((W.round(6), b[:, 0].round(6)) for W, b in step.layers), strict=True)
        return DiagramFrame(list(weights), list(biases), levels.round().astype(np.int8).tobytes())

    @property
    def batch_count(self) -> int:
        """The number of batches in an epoch."""
        return -(-len(self.training_set) // self.fit_options["batch"])

    def get_caption(self, step: Step) -> str:
        if step.number:
            trend, errors = describe_change(self._get_previous_step(step).error, step.error)
            return self.translate(f"/network.{trend}", **errors)
        if self.is_manual_fit:
            return self.translate("prompt" if self.get_handles() else "/network.needs_x_and_y")
        start = "manual" if self.get_manual_first_layer() else self.setting_values["start"]
        return self.translate(f"/network.start.{start}", count=len(step.weights))

    def get_arithmetic(self, step: Step) -> Arithmetic:
        if step.number == 0:
            shape, size = "-".join(map(str, self.layer_sizes)), -(-len(self.training_set) // self.batch_count)
            return [
                self.translate("/network.shape", shape=shape, count=len(step.weights)),
                self.translate("/network.initial_error"),
                Equation(f"E = {format_rounded(step.error)}"),
                self.translate("/network.updates", count=self.batch_count, size=size),
            ]
        previous = self._get_previous_step(step)
        epochs = self.translate("/network.epochs", start=previous.number, end=step.number)
        i = int(np.abs(step.weights - previous.weights).argmax())
        before, after = previous.weights[i], step.weights[i]
        if (digits := count_distinguishing_digits(before, after)) is None:
            return [epochs, self.translate("/network.negligible_update")]
        operation, sign = (np.add, "+") if after > before else (np.subtract, "−")
        old, change, new = format_calculation(after, operation, before, abs(after - before), digits=digits)
        update = Equation(f"{self.weight_names[i]} ← {old} {sign} {change} = {new}")
        is_bias = self.weight_names[i].startswith("b")
        return [epochs, self.translate(f"/network.largest_update.{'bias' if is_bias else 'weight'}"), update]

    def _get_previous_step(self, step: Step) -> Step:
        return self.steps[self.get_step_index(step.number) - 1]

    def get_pseudo_code(self) -> list[str]:
        keys = ("start", "loop", "forward", "backward", self.setting_values["solver"])
        return [self.translate(f"/network.code.{key}") for key in keys]

    def get_pseudo_code_line(self, step: Step) -> int:
        return 4 if step.number else 0

    def describe_progress(self) -> list[str]:
        epoch, epochs = self.run.last.number, self.fit_options["epochs"]
        return [self.translate("/network.stop.unfinished", epoch=epoch, epochs=epochs)]

    def describe_stop_reason(self) -> list[str]:
        last, epochs = self.run.last, self.fit_options["epochs"]
        if self.run.stop == Stop.DIVERGED or last.error > 2 * self.steps[0].error + 1:
            return [self.translate("/network.stop.diverged"), *describe_remedies(self, [LOWER_RATE])]
        sentences = (
            [self.translate("/network.stop.zeros")]
            if self.has_symmetric_units
            else self.describe_fit_quality()
        )
        if dead_count := self.count_dead_units(last):
            sentences.append(self.translate("/network.stop.dead_units", count=dead_count))
        batch = self.fit_options["batch"]
        if (batch, epochs) != (self.setting_values["batch"], self.setting_values["epochs"]):
            sentences.append(self.translate("/network.stop.limited", epochs=epochs, batch=batch))
        return sentences

    @property
    def has_symmetric_units(self) -> bool:
        return self.setting_values["layers"] > 0 and not self.steps[0].weights.any()

    def count_dead_units(self, step: Step) -> int:
        if self.setting_values["activation"] != "relu" or self.has_symmetric_units or self.points.is_sampled:
            return 0
        return sum(
            int(np.sum(~z.any(axis=1))) for z in self.run_forward_pass(step, self.training_set.xy)[0][1:]
        )

    def suggest_improvement(self) -> list[str]:
        """Return the cause and the advice for a run that ended with a substantial error."""
        cause, remedies = diagnosis.diagnose_underfitting(self, self.is_error_plausibly_noise)
        return [self.translate(f"/network.stop.{cause}"), *describe_remedies(self, remedies)]

    def get_error_metrics(self) -> dict[str, Callable[[Step], float]]:
        return {"/network.error": lambda step: step.error}

    def subsample_for_worksheet(self, point_count: int, seed: int) -> Self:
        return super().subsample_for_worksheet(min(point_count, MAX_WORKSHEET_POINTS), seed)

    def get_worksheet_settings(self) -> SettingValues:
        """Select a small network and plain SGD, with a new rate if the old one was for another setup."""
        shape = {} if self.fits_worksheet else settings.to_layer_settings(2)
        rate = (
            {} if self.fits_worksheet and self.setting_values["solver"] == "sgd" else {"rate": WORKSHEET_RATE}
        )
        return settings.PLAIN_SGD | {"batch": 200, "epochs": 10} | shape | rate

    @property
    def fits_worksheet(self) -> bool:
        return count_weights(self.layer_sizes) <= MAX_WORKSHEET_WEIGHTS

    def create_exercise(self, step: Step) -> Exercise:
        """Ask for each point's forward and backward pass, from which the next step's weights follow."""
        results = self.get_parameters(step) | {"E": step.error}
        if not self.fits_worksheet:
            return Exercise({}, {}, results)
        (z, f, δ), (inputs, *hidden, outputs) = step.passes(slice(None)), self.unit_symbols
        targets = {name.replace("f", "t"): 1.0 * t for name, t in zip(outputs, step.network.t, strict=True)}
        output_symbols = outputs if self.fits_curve else [name.replace("f", "p") for name in outputs]
        names = chain(*hidden, output_symbols, (f"δ({name})" for name in chain(outputs, *hidden[::-1])))
        columns = np.vstack([*z[1:], f if self.fits_curve else network.compute_probabilities(f), *δ[::-1]])
        given_columns = dict(zip(inputs, z[0], strict=True)) | targets
        return Exercise(given_columns, dict(zip(names, columns, strict=True)), results)

    def describe_givens(self, step: Step) -> list[str]:
        if not self.fits_worksheet or self.batch_count > 1:
            return [self.translate("/network.given.too_large")] if step.number == 1 else []
        input_count = 1 if self.fits_curve else 2
        centre, spread = format_vector(self.input_scaling.centre), format_vector(self.input_scaling.scale)
        scaling = self.translate(f"/network.given.scaling{input_count}", centre=centre, spread=spread)
        derivative = DERIVATIVE_TEXT[self.setting_values["activation"]]
        rule = self.translate("/network.given.rule", output="f" if self.fits_curve else "p", slope=derivative)
        rate = self.translate("/export.given.rate", rate=format_number(step.rate))
        return [scaling, rule, rate] if step.number == 1 else [rate]

    def create_script(self) -> Script:
        scaled = "Scaling.from_points(points).apply(points)"
        inputs = f"features.compute_named_features({scaled}, {self.input_names!r})"
        fit_call = format_call(
            "fit", "inputs", "points[:, 1]" if self.fits_curve else "label", **self.fit_options
        )
        code = f"inputs = {inputs}\nrun = {fit_call}\nresult = run.last.weights"
        return Script(code, self.run.last.weights, (features,))
