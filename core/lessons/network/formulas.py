"""The three cards of a network lesson, in LaTeX."""

from ..settings import SettingValues

ACTIVATION_LATEX = {"tanh": r"\tanh(a)", "relu": r"\max(0, a)", "sigmoid": r"\sigma(a)", "linear": "a"}
DERIVATIVE_TEXT = {"tanh": "(1 − z²)", "relu": "sign(z)", "sigmoid": "z(1 − z)", "linear": "1"}
UPDATE_DIRECTION_LATEX = {"sgd": "g", "momentum": "v", "adam": r"m / \sqrt{v}"}


def get_formulas(setting_values: SettingValues, output: str, loss: str) -> tuple[str, str, str]:
    """Return the three formulas.

    `output` is the LaTeX of the output activation, and `loss` of one point's loss.
    """
    unit_formula = rf"a = \sum w z + b,\ \ z = {ACTIVATION_LATEX[setting_values['activation']]}"
    model = unit_formula if setting_values["layers"] else r"f = \sum w x + b"
    penalty = r" + \tfrac{\lambda}{2} \sum w^2" * bool(setting_values["penalty"])
    return (
        rf"{model},\ \ {output}" if output else model,
        rf"E = \tfrac{{1}}{{N}} \sum {loss}{penalty}",
        rf"g = \delta\, z,\ \ w \leftarrow w - \eta\, {UPDATE_DIRECTION_LATEX[setting_values['solver']]}",
    )
