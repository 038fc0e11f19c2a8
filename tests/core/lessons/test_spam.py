import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from core import data, logistic, perceptron, spam
from core.board import scene
from core.lessons.spam import panels
from core.lessons.spam.lesson import SpamLesson
from core.lessons.spam.lesson import load_example_mails as examples
from core.run import Stop
from core.session.persistence import link, serialization
from core.text import translate
from tests.support.arithmetic import (
    approx_caption,
    configure_controller,
    fit_experiment,
    get_equations,
    parse_numbers,
)
from tests.support.messages import match_message


def fit_with_mail(text, **settings):
    controller = configure_controller(SpamLesson, **settings)
    controller.update_state(text=text)
    lesson = controller.get_lesson("en")
    return lesson, lesson.draw_background(lesson.axes.default_bounds)


@pytest.mark.parametrize("method", ["gradient", "newton"])
def test_reported_test_accuracy_matches_scikit_learn(method):
    training, test = spam.get_training_set(), spam.get_test_set()
    oracle = LogisticRegression(alpha=0, tol=1e-10).fit(training.columns("$", "!"), training.labels)
    accuracy = oracle.score(test.columns("$", "!"), test.labels)
    stop, test_summary = (
        configure_controller(SpamLesson, method=method).get_lesson("en").describe_stop_reason()
    )
    assert match_message("logistic.stop.converged").fullmatch(stop)
    assert re.findall(r"[\d.]+%", test_summary) == [f"{accuracy:.1%}", f"{(test.labels == 0).mean():.1%}"]


@pytest.mark.parametrize("classifier", ["logistic", "perceptron"])
def test_caption_weights_match_steps(classifier):
    lesson = configure_controller(SpamLesson, classifier=classifier).get_lesson("en")
    assert lesson.source_module is {"logistic": logistic, "perceptron": perceptron}[classifier]
    for before, step in zip(lesson.steps, lesson.steps[1:6], strict=False):
        values = parse_numbers(get_equations(lesson, step)[0])
        assert [*values[:3], *values[-3:]] == approx_caption([*before.working, *step.working])


def test_score_and_stop_reason_agree_at_any_threshold():
    lesson = configure_controller(SpamLesson, threshold=0.9).get_lesson("en")
    expected = np.mean((lesson.test_decision_values >= np.log(9)) == spam.get_test_set().labels)
    assert lesson.format_score(lesson.run.last).endswith(f"{expected:.1%}")
    assert f"{expected:.1%}" in lesson.describe_stop_reason()[-1]


def test_lesson_opens_on_verdict_and_editor_of_example_mail():
    controller = configure_controller(SpamLesson)
    assert controller.state.panel == "mail"
    verdict, editor, *_ = panels.render_mail_panel(controller.get_lesson("en"), None)
    assert match_message("spam.mail.spam").fullmatch(verdict)
    assert editor.text == examples()["spam_loan"]


def test_all_training_mails_are_plotted_and_duplicate_fraction_is_reported():
    lesson = configure_controller(SpamLesson).get_lesson("en")
    multiplicities = scene.build_point_list(lesson.points, is_editable=False)["counts"]
    assert multiplicities.sum() == len(spam.get_training_set().labels)
    assert "44%" in lesson.get_footnote()


def test_mail_marker_is_at_log_feature_frequencies():
    text = "Send $5 and $6 now! " + "That is all for you and the rest of them. " * 5
    _, (star, label) = fit_with_mail(text)
    assert_allclose(star.xy[0], np.log(100 * np.array([2, 1]) / len(text.strip()) + 0.02))
    assert f"{spam.classify_text(text).probability:.1%}" in label.text


@pytest.mark.parametrize("text", ["Happy birthday, Mum!", "$$$!", "お誕生日おめでとう。" * 30])
@pytest.mark.parametrize("second", ["!", "$"])
def test_unclassifiable_text_is_in_view_without_probability(text, second):
    lesson, (star, label) = fit_with_mail(text, second=second)
    low, high = lesson.axes.default_bounds.corners
    assert np.all((low < star.xy[0]) & (star.xy[0] < high))
    assert "%" not in label.text


@pytest.mark.parametrize("text", ["", " \n", "word " * 30_000], ids=["empty", "blank", "too long"])
def test_empty_or_oversized_text_has_no_marker(text):
    assert fit_with_mail(text)[1] == []


def test_mail_text_is_excluded_from_links_files_and_other_sessions():
    controller = configure_controller(SpamLesson)
    controller.get_lesson("en")
    before = (
        serialization.create_links(controller.state),
        link.encode_file(serialization.serialise_state(controller.state)),
    )
    controller.update_state(text="The code for the safe is 4711.")
    assert controller.get_lesson("en").mail == controller.state.text
    assert (
        serialization.create_links(controller.state),
        link.encode_file(serialization.serialise_state(controller.state)),
    ) == before
    assert configure_controller(SpamLesson).get_lesson("en").mail in examples().values()


def test_logistic_regression_converges_where_perceptron_does_not():
    lesson = fit_experiment(SpamLesson, "overlap")
    assert (lesson.run.stop, lesson.pinned.run.stop) == (Stop.NOT_SEPARABLE, Stop.CONVERGED)
    assert np.ptp([step.mistakes for step in lesson.steps[-20:]]) > 100
    ham_points, spam_points = (
        {*map(tuple, lesson.points.xy[lesson.points.label == label])} for label in (0, 1)
    )
    assert ham_points & spam_points
    assert len(lesson.get_criterion_chart().series) == 2


def test_george_and_hp_have_negative_weights():
    lesson = fit_experiment(SpamLesson, "george")
    assert lesson.run.stop == Stop.CONVERGED
    assert np.all(lesson.run.last.weights[1:] < 0)


def test_all_features_raise_accuracy_and_none_dominates():
    lesson = fit_experiment(SpamLesson, "more")
    assert lesson.setting_values["use_all"]
    assert ((lesson.test_decision_values >= 0) == spam.get_test_set().labels).mean() == pytest.approx(
        0.81, abs=0.005
    )
    assert spam.get_model().compute_confusion().accuracy == pytest.approx(0.93, abs=0.005)
    assert max(part.accuracy_drop for part in spam.get_model().importances) < 0.04


def test_filter_misclassifies_present_day_mails():
    lesson = fit_experiment(SpamLesson, "age")
    probabilities = {name: spam.classify_text(text).probability for name, text in examples().items()}
    assert probabilities["today_birthday"] > 0.9
    assert probabilities["spam_today_phishing"] < 0.05
    [[explanation], [table, credit]] = next(panels.render_distribution_shift_panel(lesson, None)).columns
    accuracy = f"{spam.get_model().compute_confusion().accuracy:.1%}"
    assert explanation == translate("spam.age.explain", accuracy=accuracy, count=6, error_count=4)
    assert sum(bool(match_message("spam.age.incorrect").fullmatch(cell)) for cell in table.split(" | ")) == 4
    assert credit.text == translate("spam.age.credit")
    mails = data.load_spambase()
    spam_fractions = [
        mails.labels[mails.columns(word)[:, 0] > 0].mean()
        for word in ("free", "!", "$", "meeting", "project")
    ]
    assert max(spam_fractions[3:]) < 0.2 < 0.6 < min(spam_fractions[:3])


@pytest.mark.parametrize("name", ["spam_loan", "family_visit"])
def test_prediction_text_states_age_of_training_data(name):
    lesson, (_, label) = fit_with_mail(examples()[name])
    sentence = next(panels.render_mail_panel(lesson, None))
    assert any(match_message(f"spam.mail.{key}").fullmatch(sentence) for key in ("spam", "ham"))
    assert "1990s" in sentence
    assert "1990s" in label.text


def test_high_threshold_trades_false_positives_for_false_negatives():
    default_counts, strict_counts = (
        spam.get_model().compute_confusion(),
        spam.get_model().compute_confusion(fit_experiment(SpamLesson, "lost").setting_values["threshold"]),
    )
    assert strict_counts.false_positives < default_counts.false_positives / 2
    assert strict_counts.false_negatives > 2 * default_counts.false_negatives


@pytest.mark.parametrize(
    ("pair", "stop"), [(("cs", "$"), Stop.STEP_LIMIT), (("edu", "telnet"), Stop.NO_FINITE_MAXIMUM)]
)
def test_stop_reason_mentions_no_unavailable_setting(pair, stop):
    lesson = configure_controller(SpamLesson, first=pair[0], second=pair[1]).get_lesson("en")
    assert lesson.run.stop == stop
    assert not re.search("λ|standardis|step limit", " ".join(lesson.describe_stop_reason()))
