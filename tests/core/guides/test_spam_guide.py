"""The claims and tasks of the spam filter's guide."""

import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, precision_score, recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import data, spam
from core.guides.course import load_guide
from core.spam.measuring import extract_features
from tests.support.guides import GuideSession

STEPS = load_guide("spam").steps
FEATURE_NAMES = spam.get_feature_names()
TRAINING_SET, TEST_SET = spam.get_training_set(), spam.get_test_set()


@pytest.fixture(scope="module")
def session():
    return GuideSession("spam")


@pytest.fixture(scope="module")
def reference_filter():
    classifier = LogisticRegression(alpha=spam.PENALTY, solver="newton-cholesky", tol=1e-8)
    return make_pipeline(StandardScaler(), classifier).fit(TRAINING_SET.values, TRAINING_SET.labels)


@pytest.fixture
def classify_mail(reference_filter):
    def compute_probability(text):
        p = reference_filter.predict_proba([np.log(extract_features(text).values + 0.02)])[0, 1]
        assert spam.classify_text(text).probability == pytest.approx(p, abs=1e-3)
        return p

    return compute_probability


def get_weights(reference_filter, *names):
    return reference_filter[-1].coef_[0, [FEATURE_NAMES.index(name) for name in names]]


def test_step_1_loan_is_spam_and_choosing_meeting_completes_task(session, classify_mail):
    mails = data.load_example_mails()
    assert session.open_step(1).lesson.mail == mails["spam_loan"]
    assert classify_mail(session.lesson.mail) > 0.99
    session.assert_quotes(
        *(session.lesson.translate(f"mail.{k}") for k in ("example", "examples.work_meeting"))
    )
    assert session.set_setting("first", "free").view["answer"] is None
    session.open_step(1).send_actions({"do": "write", "text": mails["work_meeting"]})
    assert session.view["answer"] == 0
    assert classify_mail(session.lesson.mail) < 0.01
    assert classify_mail(session.show_outcome(1).lesson.mail) < 0.01


def test_step_2_mails_without_either_sign_share_one_point(session):
    lesson = session.show_outcome(2).lesson
    mail = lesson.mail.strip()
    assert lesson.mail_position == pytest.approx(
        [np.log(100 * mail.count(s) / len(mail) + 0.02) for s in "$!"]
    )
    assert lesson.points.xy.min(axis=0) == pytest.approx([np.log(0.02)] * 2)
    has_neither_sign = np.isclose(lesson.points.xy, np.log(0.02)).all(axis=1)
    spam_count = lesson.points.label[has_neither_sign].sum()
    session.assert_quotes(f"{has_neither_sign.mean():.0%} of", f"{spam_count} spams")


def test_step_3_two_features_beat_baseline_and_last_step_completes_task(session):
    model = LogisticRegression(alpha=0, tol=1e-8).fit(TRAINING_SET.columns("$", "!"), TRAINING_SET.labels)
    accuracy = model.score(TEST_SET.columns("$", "!"), TEST_SET.labels)
    assert session.open_step(3).lesson.count_test_outcomes().accuracy == pytest.approx(accuracy, abs=0.002)
    session.assert_quotes(
        f"{len(TRAINING_SET.labels):,} training",
        f"another {len(TEST_SET.labels):,}",
        f"gets {accuracy:.0%} right",
        f"gets {1 - TEST_SET.labels.mean():.0%}.",
    )
    for number, answer in ((1, None), (None, 0)):
        session.send_actions({"do": "step", "run": session.controller.state.id, "step": number})
        assert session.view["answer"] == answer


def test_step_4_george_has_negative_weight_and_completes_task(session):
    assert np.all(session.open_step(4).run_step.weights[1:] > 0)
    assert session.set_setting("first", "free").view["answer"] is None
    assert session.set_setting("first", "george").view["answer"] == 0
    assert session.run_step.weights[1] < 0
    labels = TRAINING_SET.labels[~np.isclose(TRAINING_SET.columns("george")[:, 0], np.log(0.02))]
    session.assert_quotes(f"of {len(labels)} training", f"only {labels.sum()} are")


def test_step_5_only_office_words_get_spam_through(session, reference_filter, classify_mail):
    mail = session.open_step(5).lesson.mail
    accuracy = reference_filter.score(TEST_SET.values, TEST_SET.labels)
    session.assert_quotes(f"uses {len(FEATURE_NAMES)}", f"{accuracy:.0%} of the test set")
    office_words, denial = re.findall("“(.+?)”", STEPS[4].explanation)
    reversed_mail = " ".join(reversed(re.split(r"(?<=[.!]) ", mail)))
    assert classify_mail(reversed_mail) == pytest.approx(classify_mail(mail))
    assert min(classify_mail(mail), classify_mail(f"{denial}. {mail}")) > 0.99
    assert session.show_outcome(5).lesson.mail == f"{office_words}. {mail}"
    assert classify_mail(session.lesson.mail) < 0.01
    assert np.all(get_weights(reference_filter, "george", "hp", "meeting") < -0.5)


@pytest.mark.parametrize(
    ("template", "expected_answer"),
    [
        ("{mail} Honestly, this is not spam.", None),
        ("", None),
        ("George", None),  # too short to classify
        ("{mail} George, see you at the HP meeting.", 0),
    ],
)
def test_step_5_task_is_completed_only_by_mail_that_passes(session, classify_mail, template, expected_answer):
    mail = session.open_step(5).lesson.mail
    assert session.reply["page"]["open_panel"] == "mail"
    session.assert_quotes(f"**{session.lesson.translate('mail.judge')}**", "under 50%")
    assert session.lesson.compute_spam_probability(session.run_step) == pytest.approx(
        classify_mail(mail), abs=1e-3
    )
    assert (
        session.send_actions({"do": "write", "text": template.format(mail=mail)}).view["answer"]
        == expected_answer
    )


def test_step_6_higher_threshold_trades_recall_for_precision(session, reference_filter):
    t, p = TEST_SET.labels, reference_filter.predict_proba(TEST_SET.values)[:, 1]
    session.open_step(6)
    for threshold, template in (
        (0.5, "At {}, it loses {} real test mails, and lets {} spams"),
        (0.9, "At {} it loses only {}, but lets {} through"),
    ):
        _, false_positives, false_negatives, _ = confusion_matrix(t, p >= threshold).ravel()
        session.assert_quotes(template.format(threshold, false_positives, false_negatives))
        counts = spam.get_model().compute_confusion(threshold)
        assert (counts.false_positives, counts.false_negatives) == (false_positives, false_negatives)
    assert precision_score(t, p >= 0.9) > precision_score(t, p >= 0.5)
    assert recall_score(t, p >= 0.9) < recall_score(t, p >= 0.5)
    assert session.set_setting("threshold", 0.7).view["answer"] is None
    assert session.set_setting("threshold", 0.9).view["answer"] == 0


def test_step_7_phishing_mail_passes_filter(session, reference_filter, classify_mail):
    mail = session.show_outcome(7).lesson.mail
    session.assert_quotes(mail, "under 1%")
    assert classify_mail(mail) < 0.01
    assert np.all(get_weights(reference_filter, "project", "meeting") < 0)
    assert "password" not in FEATURE_NAMES


def test_step_8_threshold_changes_predictions_but_not_weights(session):
    weights, xy = session.open_step(8).run_step.weights, session.lesson.points.xy
    before = session.lesson.classifier_lesson.classify(session.run_step, xy)
    after = session.show_outcome(8).lesson.classifier_lesson.classify(session.run_step, xy)
    assert session.run_step.weights == pytest.approx(weights)
    assert np.array_equal(after, expit(weights[0] + xy @ weights[1:]) >= 0.9)
    assert 0 < after.sum() < before.sum()
