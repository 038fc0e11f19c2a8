"""A neural network: layers of units, each an activation h of a weighted sum of the layer below.

Model       z = h(W·z′ + b), layer by layer from z′ = x. The last layer's sum a gives the prediction p:
            σ(a) for two classes, softmax(a) for more, and a itself for a curve
Criterion   E = the mean of −log(p of the true class), or of ½ (p − t)² for a curve; plus ½ λ Σ W²
Fit         back-propagation: δ = p − t at the output, and δ′ = h′·Wᵀδ one layer down.
            A weight's gradient g is the δ above it times the z below it, and w ← w − η·g
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .errors import InputError
from .logistic import sigmoid
from .numerics.layers import Layers, initialise_weights, split_columns, unpack_layers, validate_layer_sizes
from .numerics.scaling import Scaling
from .run import Floats, Ints, StepGenerator, Stop, run_to_end
from .softmax import softmax
from .utils.recording import record_arguments

ArrayFunction = Callable[[Floats], Floats]
Rows = Sequence[int] | Ints | slice
Solver = Callable[[Floats, dict[str, Any]], Floats]

DEFAULT_UPDATE_COUNT = 6000  # the default number of epochs gives about this many updates
MAX_STORED_WEIGHTS = 4_000_000  # over all steps of a run; beyond it, only every n-th epoch is stored
DIVERGENCE_THRESHOLD = 1e9  # on the magnitude of any weight

# Each h, and its derivative h′ in terms of z = h(a).
ACTIVATIONS: dict[str, tuple[ArrayFunction, ArrayFunction]] = {
    "tanh": (lambda a: 2 * sigmoid(2 * a) - 1, lambda z: 1 - z * z),  # np.tanh takes twice as long
    "relu": (lambda a: np.maximum(a, 0), np.sign),
    "sigmoid": (sigmoid, lambda z: z * (1 - z)),
    "linear": (np.positive, np.ones_like),
}


def forward(layers: Layers, x: Floats, h: ArrayFunction) -> tuple[list[Floats], Floats]:
    """Return the input z of each layer, and the last layer's sums a. Each column of `x` is a point."""
    z = [x]
    for W, b in layers[:-1]:
        z.append(h(W @ z[-1] + b))  # [start, sgd, momentum, adam]
    W, b = layers[-1]
    return z, W @ z[-1] + b  # [start, sgd, momentum, adam]


def compute_probabilities(a: Floats) -> Floats:
    """Return σ(a) for a single output, and softmax(a) for several."""
    return sigmoid(a) if len(a) == 1 else softmax(a.T).T


def backward(layers: Layers, z: list[Floats], output_δ: Floats, derivative: ArrayFunction) -> list[Floats]:
    """Return each layer's δ = ∂E/∂a, the derivative of the error with respect to its units' sums."""
    δ = [output_δ]
    for (W, _), z_in in zip(layers[:0:-1], z[:0:-1], strict=True):
        δ.insert(0, derivative(z_in) * np.dot(W.T, δ[0]))  # [sgd, momentum, adam]
    return δ


def compute_gradient(layers: Layers, z: list[Floats], δ: list[Floats], λ: float) -> Floats:
    g = []
    for (W, _), z_in, δ_out in zip(layers, z, δ, strict=True):
        g += [δ_out @ z_in.T + λ * W, δ_out.sum(axis=1)]  # [sgd, momentum, adam] for W, and for b
    return np.concatenate(g, axis=None)


def sgd(g: Floats, state: dict[str, Any]) -> Floats:
    return g  # [sgd]


def momentum(g: Floats, state: dict[str, Any]) -> Floats:
    v = state["v"] = 0.9 * state.get("v", 0) + g  # [momentum] the velocity
    return v


def adam(g: Floats, state: dict[str, Any]) -> Floats:
    n = state["n"] = state.get("n", 0) + 1
    m = state["m"] = 0.9 * state.get("m", 0) + 0.1 * g  # [adam] the moving average of g
    v = state["v"] = 0.999 * state.get("v", 0) + 0.001 * g * g  # [adam] and of g²
    return m / (1 - 0.9**n) / (np.sqrt(v / (1 - 0.999**n)) + 1e-8)  # [adam]


def run_minibatch_descent(
    net: Network, w: Floats, batches: Iterator[tuple[Ints, float]], solver: Solver, λ: float
) -> Iterator[None]:
    """Update the weights `w` in place, once for each (row indices, learning rate η) in `batches`."""
    layers, (h, derivative) = unpack_layers(w, net.sizes), ACTIVATIONS[net.activation]  # views of w
    state: dict[str, Any] = {}
    for batch, η in batches:
        x, t = net.x.take(batch, axis=1), net.t.take(batch, axis=1)
        z, a = forward(layers, x, h)  # [sgd, momentum, adam]
        p = a if net.classes is None else compute_probabilities(a)  # [sgd, momentum, adam]
        δ = backward(layers, z, (p - t) / len(batch), derivative)  # [sgd, momentum, adam]
        w -= η * solver(compute_gradient(layers, z, δ, λ), state)  # [sgd, momentum, adam]
        yield


TEXTBOOK = (
    forward,
    compute_probabilities,
    backward,
    compute_gradient,
    run_minibatch_descent,
    sgd,
    momentum,
    adam,
)
SOLVERS: dict[str, tuple[Solver, float]] = {
    "sgd": (sgd, 0.1),
    "momentum": (momentum, 0.05),
    "adam": (adam, 0.05),
}


@dataclass(frozen=True)
class Network:
    """The architecture and training data, which all steps share."""

    sizes: tuple[int, ...]  # of the inputs, each hidden layer, and the outputs
    activation: str
    scaling: Scaling
    x: Floats  # (inputs, N): the points after `scaling`
    t: np.ndarray  # (outputs, N): one-hot classes; for a curve, t after `target_scaling`
    classes: np.ndarray | None  # the sorted labels; a single output represents the second
    target_scaling: Scaling | None  # None for a classifier


@dataclass(frozen=True)
class Step:
    number: int  # the number of completed epochs
    kind: str  # "start", or the solver
    weights: Floats  # all weights as one vector, for the points after `network.scaling`
    rate: float  # η in this epoch
    network: Network

    @property
    def layers(self) -> Layers:
        """Each layer's W (units, inputs) and b (units, 1)."""
        return unpack_layers(self.weights, self.network.sizes)

    @cached_property
    def error(self) -> float:
        """E on the training points, without the penalty."""
        return self.compute_error(slice(None))

    def compute_error(self, rows: Rows) -> float:
        a, t = self._run_forward(self.network.x[:, rows]), self.network.t[:, rows]
        if self.network.classes is None:
            return float(np.mean((a - t) ** 2) / 2)
        logits = np.vstack([0 * a, a]) if len(a) == 1 else a
        return float(np.mean(np.logaddexp.reduce(logits - np.sum(a * t, axis=0), axis=0)))

    def passes(self, rows: Rows) -> tuple[list[Floats], Floats, list[Floats]]:
        """Run the forward and backward pass on training `rows`. Return each z, the last a, and each δ."""
        net, (h, derivative) = self.network, ACTIVATIONS[self.network.activation]
        z, a = forward(self.layers, net.x[:, rows], h)
        p = a if net.classes is None else compute_probabilities(a)
        return z, a, backward(self.layers, z, p - net.t[:, rows], derivative)

    def predict(self, points: ArrayLike) -> np.ndarray:
        """Return the label, or for a curve the value, for each row of `points`."""
        net, a = self.network, self.compute_outputs(points)
        if net.target_scaling is not None:
            return net.target_scaling.invert(a)[:, 0]
        return np.asarray(net.classes)[(a[:, 0] > 0).astype(int) if a.shape[1] == 1 else a.argmax(axis=1)]

    def probabilities(self, points: ArrayLike) -> Floats:
        """Return the class probabilities, with shape (n_samples, n_classes), ordered as `network.classes`."""
        p = compute_probabilities(self.compute_outputs(points).T)
        return (np.vstack([1 - p, p]) if len(p) == 1 else p).T

    def compute_outputs(self, points: ArrayLike) -> Floats:
        """Return the last layer's sums a, with shape (n_samples, n_outputs)."""
        x = self.network.scaling.apply(checks.validate_points(points, self.network.sizes[0]))
        return self._run_forward(x.T).T

    def _run_forward(self, x: Floats) -> Floats:
        layers, (h, _) = self.layers, ACTIVATIONS[self.network.activation]
        with np.errstate(over="ignore", invalid="ignore"):
            a = np.hstack([forward(layers, chunk, h)[1] for chunk in split_columns(x, self.network.sizes)])
        if not np.abs(a).max() < checks.MAX_MAGNITUDE**3:
            raise InputError("fit.prediction_overflow")
        return a


@record_arguments
@run_to_end
def fit(
    points: ArrayLike, labels: ArrayLike, hidden: Sequence[int] = (8, 8), seed: int = 0, **options: Any
) -> StepGenerator[Step]:
    """Train a classifier by back-propagation.

    Parameters
    ----------
    points : array-like of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,)
        Class labels of any sortable type.
    hidden : sequence of int
        Number of units in each hidden layer.
    seed : int
    **options
        See `generate_steps`. The defaults take a second or two; `epochs=200` is quick for 100 points.

    Returns
    -------
    Run[Step]
        The start, then one step for each epoch, or for every n-th epoch of a large run.
    """
    return generate_steps(points, labels, hidden, seed, **options)


@record_arguments
@run_to_end
def fit_curve(
    x: ArrayLike, t: ArrayLike, hidden: Sequence[int] = (8, 8), seed: int = 0, **options: Any
) -> StepGenerator[Step]:
    """Train a regressor on `x` (n_samples, n_features) and `t` (n_samples,). The rest is as in `fit`."""
    return generate_steps(x, t, hidden, seed, curve=True, **options)


def generate_steps(
    points: ArrayLike,
    targets: ArrayLike,
    hidden: Sequence[int] = (8, 8),
    seed: int = 0,
    *,
    curve: bool = False,
    activation: str = "tanh",
    solver: str = "adam",
    rate: float | None = None,
    slow_down: bool = True,
    batch: int = 200,
    penalty: float = 2e-4,
    start: str | ArrayLike = "random",
    epochs: int | None = None,
    standardise: bool = True,
) -> StepGenerator[Step]:
    """Train a network, yielding a step after each epoch and None before each batch.

    Parameters
    ----------
    activation : {"tanh", "relu", "sigmoid", "linear"}
    solver : {"adam", "momentum", "sgd"}
    rate : float, optional
        Learning rate η. The default depends on `solver` and on the widest layer.
    slow_down : bool
        Whether η decays linearly towards 0 over the second half of the epochs.
    batch : int
        Maximum batch size. Each epoch splits the points into equal batches.
    penalty : float
        L2 penalty λ on the weights, except the biases.
    start : {"random", "small", "large", "zeros"} or array-like of shape (n_weights,)
        Initialisation method, or the `weights` of a step.
    epochs : int, optional
        The default gives about 6,000 updates, and is at least 5.
    standardise : bool
        Whether to train on the z-scores of `points`.
    """
    net = _build_network(points, targets, hidden, activation, curve, standardise)
    rng = checks.create_rng(seed)
    solver_function, default_rate = SOLVERS[checks.validate_choice("solver", solver, SOLVERS)]
    rate = default_rate * min(1, 16 / max(net.sizes)) if rate is None else checks.validate_rate(rate)
    sample_count = net.x.shape[1]
    batch_count = -(-sample_count // checks.validate_integer("batch", batch, 1))
    default_epochs = max(5, DEFAULT_UPDATE_COUNT // batch_count)
    epochs = default_epochs if epochs is None else checks.validate_integer("epochs", epochs, 0)
    w = initialise_weights(start, net.sizes, rng)
    epoch_stride = 1 + epochs * len(w) // MAX_STORED_WEIGHTS

    def get_rate(epoch: int) -> float:
        return rate * min(1, 2 * (1 - (epoch - 1) / epochs)) if slow_down else rate

    def generate_batches() -> Iterator[tuple[Ints, float]]:
        for epoch in range(1, epochs + 1):
            order = rng.permutation(sample_count) if batch_count > 1 else np.arange(sample_count)
            for batch_index in range(batch_count):
                yield order[batch_index::batch_count], get_rate(epoch)

    penalty = checks.validate_non_negative("penalty", penalty)
    updates = run_minibatch_descent(net, w, generate_batches(), solver_function, penalty)
    yield Step(0, "start", w.copy(), rate, net)
    for epoch in range(1, epochs + 1):
        for _ in range(batch_count):
            yield None
            with np.errstate(over="ignore", invalid="ignore"):
                next(updates)
        if not np.abs(w).max() < DIVERGENCE_THRESHOLD:
            return Stop.DIVERGED
        if epoch % epoch_stride == 0 or epoch == epochs:
            yield Step(epoch, solver, w.copy(), get_rate(epoch), net)
    return Stop.STEP_LIMIT


def _build_network(
    points: ArrayLike,
    targets: ArrayLike,
    hidden: Sequence[int],
    activation: str,
    curve: bool,
    standardise: bool,
) -> Network:
    x, classes, target_scaling = checks.validate_points(points, name="x" if curve else "points"), None, None
    if curve:
        column = checks.validate_points(checks.validate_targets(targets, len(x)), name="t")
        target_scaling = Scaling.from_points(column)
        t = target_scaling.apply(column).T
    else:
        classes, codes = checks.encode_labels(targets, len(x))
        t = codes == np.arange(len(classes) == 2, len(classes))[:, None]
    sizes, scaling = validate_layer_sizes(x.shape[1], hidden, len(t)), Scaling.from_points(x, standardise)
    activation = checks.validate_choice("activation", activation, ACTIVATIONS)
    inputs = np.ascontiguousarray(scaling.apply(x).T)
    return Network(sizes, activation, scaling, inputs, t, classes, target_scaling)
