import tomllib
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.preprocessing import StandardScaler

from core import data, spam
from core.errors import InputError
from core.spam.measuring import MAX_TEXT_LENGTH, extract_features

ORDINARY_MAILS = tomllib.loads((Path(__file__).parent / "ordinary_mails.toml").read_text(encoding="utf-8"))


def test_bundled_data_sets_are_complete():
    assert data.load_spambase().values.shape == (4601, 57)
    assert data.load_spambase().labels.sum() == 1813
    assert np.bincount(data.penguins().labels).tolist() == [151, 68, 123]
    assert data.penguins().columns("body_mass_g", "bill_length_mm")[0].tolist() == [3750, 39.1]
    months, turnover = data.load_cafe_turnover()
    assert (str(months[0]), str(months[-1]), turnover[-1]) == ("1982-04-01", "2017-09-01", 3.7297)


def test_training_and_test_sets_share_no_duplicates():
    training, test = spam.get_training_set().values, spam.get_test_set().values
    assert len(training) + len(test) == 4601
    assert not set(map(tuple, training)) & set(map(tuple, test))


@pytest.mark.parametrize("feature_names", [spam.DEFAULT_FEATURES, spam.get_feature_names()])
def test_models_agree_with_scikit_learn(feature_names):
    scaler = StandardScaler().fit(spam.get_training_set().columns(*feature_names))
    training, test = (
        scaler.transform(part.columns(*feature_names))
        for part in (spam.get_training_set(), spam.get_test_set())
    )
    oracle = LogisticRegression(alpha=spam.PENALTY, solver="newton-cholesky", tol=1e-10)
    p, t = (
        oracle.fit(training, spam.get_training_set().labels).predict_proba(test)[:, 1],
        spam.get_test_set().labels,
    )
    model = spam.get_model(feature_names)
    np.testing.assert_allclose(model.probabilities, p, atol=1e-6)
    assert model.compute_confusion(0.8).precision == precision_score(t, p >= 0.8)
    assert model.compute_confusion(0.8).recall == recall_score(t, p >= 0.8)

    strongest = model.importances[0]
    j, accuracy = np.abs(oracle.coef_[0]).argmax(), oracle.score(test, t)
    test[:, j] = 0
    assert (strongest.feature, strongest.weight) == (
        feature_names[j],
        pytest.approx(oracle.coef_[0, j], abs=1e-5),
    )
    assert strongest.accuracy_drop == pytest.approx(accuracy - oracle.score(test, t))


def test_text_features_match_manual_calculation():
    text = "FREE money: $1,000 Free!"  # five words, 24 characters, and the runs FREE and F
    actual = {
        name: value
        for name, value in zip(spam.get_feature_names(), extract_features(text).values, strict=True)
        if value
    }
    characters = {"$": 100 / 24, "!": 100 / 24}
    capitals = {"capitals_mean": 2.5, "capitals_longest": 4, "capitals_total": 5}
    assert actual == {"free": 40, "money": 20, "000": 20} | characters | capitals
    np.testing.assert_allclose(spam.transform_text(text, ["free", "hp"]), np.log([40.02, 0.02]))


def test_example_and_ordinary_mails_are_classified_correctly():
    mails = [
        (text, name.startswith("spam"))
        for name, text in data.load_example_mails().items()
        if "today" not in name
    ]
    mails += [(text, kind == "spam") for kind, texts in ORDINARY_MAILS.items() for text in texts]
    assert [text for text, is_spam in mails if (spam.classify_text(text).probability > 0.5) != is_spam] == []


def test_logit_terms_sum_to_prediction():
    prediction = spam.classify_text(data.load_example_mails()["club_newsletter"])
    f = prediction.base_logit + sum(term.logit for term in prediction.terms)
    assert prediction.probability == pytest.approx(1 / (1 + np.exp(-f)))
    terms = {term.feature: term for term in prediction.terms}
    assert terms["free"].logit > 0 > terms["meeting"].logit
    assert terms["order"].value == 2


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "too_short"),
        ("Happy birthday, Mum!", "too_short"),
        (
            "来週の会議は木曜日の午後二時からに変更になりました。資料は共有フォルダにあります。" * 3,
            "not_english",
        ),
        ("Hallo, das Treffen ist am Donnerstag um zwei Uhr in unserem Büro. " * 4, "not_english"),
        ("a" * (MAX_TEXT_LENGTH + 1), "too_long"),
    ],
    ids=range(5),
)
def test_unclassifiable_text_raises_input_error(text, code):
    with pytest.raises(InputError) as error:
        spam.classify_text(text)
    assert error.value.code == f"mail.{code}"


def test_feature_display_names_are_unique():
    for language in ("en", "ja"):
        assert len({spam.describe_feature(feature, language) for feature in spam.get_feature_names()}) == 57


@pytest.mark.parametrize(("feature_names", "code"), [([], "mail.no_features"), (["unknown"], "fit.choice")])
def test_invalid_feature_names_raise_input_error(feature_names, code):
    with pytest.raises(InputError) as error:
        spam.get_model(feature_names)
    assert error.value.code == code
