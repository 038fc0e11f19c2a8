"""The spam panels: the user's email, distribution shift, more features, and the cost of a threshold."""

from collections.abc import Iterator

import numpy as np

from ... import scores, spam
from ...board import charts
from ...errors import InputError
from ...logistic import sigmoid
from ...spam.measuring import CAPITAL_FEATURES
from ..blocks import Aside, Block, Caution, Columns, Controls, TextEditor, escape_markdown
from ..number_format import format_number, format_percent
from ..shared.threshold_report import THRESHOLD_MARKER, render_threshold_report
from .lesson import SpamLesson, format_probability, load_example_mails, uses_logistic

MAX_CONTRIBUTIONS = 10


def render_mail_panel(lesson: SpamLesson, _: object) -> Iterator[Block]:
    examples = {
        lesson.translate(f"mail.examples.{name}"): text for name, text in load_example_mails().items()
    }
    editor = TextEditor(lesson.mail, examples, "spam.mail")
    try:
        prediction = spam.classify_text(lesson.mail)
    except InputError as error:
        yield from (Caution(escape_markdown(error.sentence(lesson.language))), editor)
        return
    threshold = lesson.setting_values["threshold"]
    predicted_class = "spam" if prediction.probability >= threshold else "ham"
    # The verdict comes first, so that a narrow column shows it together with the editor.
    yield lesson.translate(
        f"mail.{predicted_class}", p=format_probability(prediction.probability), threshold=f"{threshold:.0%}"
    )
    yield editor
    yield from _render_contributions(lesson, prediction)


def _render_contributions(lesson: SpamLesson, prediction: spam.Prediction) -> Iterator[Block]:
    bias = round(prediction.base_logit, 2)
    total_contribution = round(sum(term.logit for term in prediction.terms), 2)
    contribution_text = f"{'−' if total_contribution < 0 else '+'} {format_number(abs(total_contribution))}"
    yield lesson.translate(
        "mail.sum",
        base=format_number(bias),
        contributions=contribution_text,
        f=format_number(round(bias + total_contribution, 2)),
    )
    bars = {}
    for term in prediction.terms[:MAX_CONTRIBUTIONS]:
        key = "mail.statistic" if term.feature in CAPITAL_FEATURES else "mail.occurs"
        label = lesson.translate(
            key, name=_get_feature_label(lesson, term.feature), value=format_number(term.value, 3)
        )
        bars[label] = term.logit
    yield _create_bar_chart("reasons", lesson.translate("mail.contribution"), bars)


def render_distribution_shift_panel(lesson: SpamLesson, _: object) -> Iterator[Block]:
    """Show the predictions for present-day emails, with the features that contribute most to each."""
    lines, error_count = [], 0
    for name, text in load_example_mails().items():
        if "today" in name:
            prediction, is_spam = spam.classify_text(text), name.startswith("spam")
            is_predicted_spam = prediction.probability >= lesson.setting_values["threshold"]
            error_count += is_predicted_spam != is_spam
            supporting = [term for term in prediction.terms if (term.logit > 0) == is_predicted_spam]
            outcome = "age.correct" if is_predicted_spam == is_spam else "age.incorrect"
            cells = [
                lesson.translate(f"mail.examples.{name}"),
                lesson.translate("spam" if is_spam else "ham"),
                lesson.translate(outcome, p=format_probability(prediction.probability)),
                escape_markdown(
                    ", ".join(_get_feature_label(lesson, term.feature) for term in supporting[:3])
                ),
            ]
            lines.append(" | ".join(cells))
    test_accuracy = format_percent(
        spam.get_model().compute_confusion(lesson.setting_values["threshold"]).accuracy
    )
    explanation = lesson.translate(
        "age.explain", accuracy=test_accuracy, error_count=error_count, count=len(lines)
    )
    rows = "\n".join([lesson.translate("age.header"), "-|-|-|-", *lines])
    yield Columns([[explanation], [rows, Aside(lesson.translate("age.credit"))]], [2, 3])


def render_features_panel(lesson: SpamLesson, _: object) -> Iterator[Block]:
    yield Controls(["use_all"])
    if lesson.setting_values["use_all"]:
        model = spam.get_model()
    else:
        yield Controls(["added"])
        model = spam.get_model([*lesson.feature_pair, *lesson.setting_values["added"]])
    t = spam.get_test_set().labels
    rows = {
        lesson.translate("features.baseline"): scores.confusion(np.zeros(len(t)), t),
        lesson.translate("features.board"): lesson.count_test_outcomes(),
        lesson.translate("features.model", count=len(model.features)): model.compute_confusion(
            lesson.setting_values["threshold"]
        ),
    }
    lines = []
    for name, counts in rows.items():
        metrics = counts.accuracy, counts.precision, counts.recall
        lines.append(" | ".join([name, *("–" if v is None else format_percent(v) for v in metrics)]))
    yield "\n".join([lesson.translate("features.header", count=len(t)), "-|-:|-:|-:", *lines])

    by_name = {_get_feature_label(lesson, importance.feature): importance for importance in model.importances}
    weight_chart = _create_bar_chart(
        "weights", lesson.translate("features.weight"), {n: p.weight for n, p in by_name.items()}
    )
    accuracy_losses = {name: 100 * importance.accuracy_drop for name, importance in by_name.items()}
    loss_chart = _create_bar_chart(
        "losses", lesson.translate("features.accuracy_loss"), accuracy_losses, colour="accent"
    )
    yield Columns(
        [
            [lesson.translate("features.weights"), weight_chart],
            [lesson.translate("features.losses"), loss_chart],
        ]
    )


def render_threshold_panel(lesson: SpamLesson, _: object) -> Iterator[Block]:
    yield Controls(["threshold", "cost", "judge"])
    setting_values, t = lesson.setting_values, spam.get_test_set().labels
    uses_board_model = setting_values["judge"] == "board" and uses_logistic(setting_values)
    p = sigmoid(lesson.test_decision_values) if uses_board_model else spam.get_model().probabilities

    def compute_cost(threshold: float) -> dict[str, int]:
        counts = scores.confusion(p, t, threshold)
        false_positives, false_negatives = counts.false_positives, counts.false_negatives
        return {
            "false_positives": false_positives,
            "false_negatives": false_negatives,
            "total": setting_values["cost"] * false_positives + false_negatives,
        }

    thresholds = np.arange(1, 100) / 100
    totals = [compute_cost(candidate)["total"] for candidate in thresholds]
    current_cost, best_index = compute_cost(setting_values["threshold"]), int(np.argmin(totals))
    paragraphs = [
        lesson.translate("threshold.board" if uses_board_model else "threshold.all", count=len(t)),
        lesson.translate("threshold.cost", cost=setting_values["cost"], **current_cost),
        lesson.translate(
            "threshold.best", threshold=format_number(thresholds[best_index]), total=totals[best_index]
        ),
    ]
    axis_names = lesson.translate("threshold.x_axis"), lesson.translate("threshold.y_axis")
    marker = charts.create_scatter_trace(
        [setting_values["threshold"]],
        [current_cost["total"]],
        lesson.translate("/logistic.roc.current_threshold"),
    )
    traces = [
        charts.create_line_trace(thresholds, totals, axis_names[1]),
        marker | {"marker": THRESHOLD_MARKER},
    ]
    # The extremes of the curve would flatten its minimum.
    yaxis = {"range": [0, min(2.2 * max(current_cost["total"], totals[best_index]), 1.1 * max(totals))]}
    chart = charts.create_trace_chart("cost", axis_names[1], traces, axis_names, 220, yaxis=yaxis)
    yield Columns([paragraphs, [chart]])
    yield render_threshold_report(lesson, p, t, setting_values["threshold"])


def _get_feature_label(lesson: SpamLesson, feature: str) -> str:
    if feature in CAPITAL_FEATURES:
        return spam.describe_feature(feature, lesson.language)
    return lesson.translate("quoted", name=feature)


def _create_bar_chart(key: str, title: str, values: dict[str, float], colour: str = "") -> charts.Chart:
    """Return horizontal bars, the first on top. Without `colour`, each has that of the class it favours."""
    colours = [colour or ("c1" if value > 0 else "c0") for value in values.values()]
    bars = {"type": "bar", "orientation": "h", "x": list(values.values()), "y": list(values)}
    category_axis = {"type": "category", "autorange": "reversed", "dtick": 1, "showgrid": False}
    trace = bars | {"marker": {"color": colours}, "hoverinfo": "x+y"}
    return charts.create_trace_chart(
        key, title, [trace], (title, ""), 70 + 22 * len(values), yaxis=category_axis
    )


PANELS = {
    "mail": render_mail_panel,
    "age": render_distribution_shift_panel,
    "features": render_features_panel,
    "threshold": render_threshold_panel,
}
