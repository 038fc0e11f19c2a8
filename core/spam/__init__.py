"""A spam filter: logistic regression on Spambase, evaluated on held-out mails."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from .. import checks, logistic
from ..data import LabelledData, load_spambase
from ..errors import InputError
from ..run import Floats, Run
from ..scores import Confusion, confusion
from ..text import translate
from .measuring import CAPITAL_FEATURES, CHARACTER_FEATURES, extract_features

DEFAULT_FEATURES = ("$", "!")
LOG_OFFSET = 0.02  # most frequencies are 0, which has no logarithm
TEST_FRACTION = 0.25
PENALTY = 1.0  # some rare words never occur in spam, and would otherwise get an infinite weight
MIN_WORD_COUNT = 25  # in a shorter text, a single word or character has a very high frequency
MIN_ENGLISH_FRACTION = 0.08


@dataclass(frozen=True)
class FeatureImportance:
    feature: str
    weight: float  # per standard deviation; positive indicates spam
    accuracy_drop: float  # on the held-out mails, when the feature is replaced by its mean


@dataclass(frozen=True)
class Model:
    features: tuple[str, ...]
    run: Run[logistic.Step]
    probabilities: Floats  # of spam, for each held-out mail
    importances: tuple[FeatureImportance, ...]  # in descending order of |weight|

    def compute_confusion(self, threshold: float = 0.5) -> Confusion:
        """Return the confusion matrix on the test set. A false positive is a legitimate mail marked spam."""
        return confusion(self.probabilities, get_test_set().labels, threshold)


@dataclass(frozen=True)
class LogitTerm:
    feature: str
    value: float  # the count of the word or character, or the statistic of capitals
    logit: float  # its contribution to f; positive indicates spam


@dataclass(frozen=True)
class Prediction:
    probability: float  # σ(`base_logit` + the logits of `terms`)
    base_logit: float  # f for a mail with none of the words and characters, and average capitals
    terms: tuple[LogitTerm, ...]  # in descending order of |logit|


def get_feature_names() -> tuple[str, ...]:
    return load_spambase().names


def describe_feature(feature: str, language: str = "en") -> str:
    """Return the display name of `feature`, for a menu or an axis."""
    kind = feature if feature in CAPITAL_FEATURES else "sign" if feature in CHARACTER_FEATURES else "word"
    return translate(f"mail.feature.{kind}", language, name=feature)


def log_transform(values: Floats) -> Floats:
    return np.log(values + LOG_OFFSET)


def get_training_set() -> LabelledData:
    """Return the training mails, log-transformed and shuffled. Label 1 is spam."""
    return _split_data()[0]


def get_test_set() -> LabelledData:
    return _split_data()[1]


def get_model(feature_names: Sequence[str] | None = None) -> Model:
    """Return the cached model on `feature_names`, or on all 57 features."""
    names = get_feature_names() if feature_names is None else _validate_feature_names(feature_names)
    return _fit_model(names)


def transform_text(text: str, feature_names: Sequence[str] = DEFAULT_FEATURES) -> Floats:
    """Return the log-transformed values of `feature_names` for `text`."""
    values = log_transform(extract_features(text).values)
    return values[[get_feature_names().index(name) for name in _validate_feature_names(feature_names)]]


def classify_text(text: str) -> Prediction:
    """Classify `text` with the full model. Raise `InputError` if it is too short, too long or not English."""
    mail = extract_features(text)
    total_word_count = mail.word_count + mail.foreign_word_count
    if mail.english_fraction < MIN_ENGLISH_FRACTION and total_word_count >= MIN_WORD_COUNT:
        raise InputError("mail.not_english")
    if mail.word_count < MIN_WORD_COUNT:
        raise InputError("mail.too_short", count=mail.word_count, minimum=MIN_WORD_COUNT)

    w, z = get_model().run.last.weights, log_transform(mail.values)
    is_capital_feature = np.isin(get_feature_names(), CAPITAL_FEATURES)
    baseline = np.where(is_capital_feature, get_model().run.last.scaling.centre, np.log(LOG_OFFSET))
    terms = [
        LogitTerm(name, float(value if name in CAPITAL_FEATURES else mail.counts[name]), float(logit))
        for name, value, logit in zip(get_feature_names(), mail.values, w[1:] * (z - baseline), strict=True)
        if value
    ]
    return Prediction(
        float(logistic.probability(w, z[None])[0]),
        float(w[0] + w[1:] @ baseline),
        tuple(sorted(terms, key=lambda term: -abs(term.logit))),
    )


def _validate_feature_names(feature_names: Sequence[str]) -> tuple[str, ...]:
    if not len(feature_names):
        raise InputError("mail.no_features")
    options = get_feature_names()
    return tuple(dict.fromkeys(checks.validate_choice("feature", name, options) for name in feature_names))


@cache
def _split_data() -> tuple[LabelledData, LabelledData]:
    """Return the training and test sets. Duplicates stay in one set, so that none leaks into the other."""
    mails, rng = load_spambase(), np.random.default_rng(0)
    _, group_indices = np.unique(mails.values, axis=0, return_inverse=True)
    is_test = (rng.random(group_indices.max() + 1) < TEST_FRACTION)[group_indices]
    training_set, test_set = (
        LabelledData(mails.names, log_transform(mails.values[rows]), mails.labels[rows], mails.label_names)
        for rows in (rng.permutation(np.flatnonzero(mask)) for mask in (~is_test, is_test))
    )
    return training_set, test_set


@lru_cache(maxsize=64)
def _fit_model(feature_names: tuple[str, ...]) -> Model:
    run = logistic.fit(get_training_set().columns(*feature_names), get_training_set().labels, penalty=PENALTY)
    points, t, step = get_test_set().columns(*feature_names), get_test_set().labels, run.last
    terms = step.scaling.apply(points) * step.working[1:]
    f = step.working[0] + terms.sum(axis=1)
    accuracy = confusion(f, t, threshold=0).accuracy
    importances = [
        FeatureImportance(name, float(weight), accuracy - confusion(f - term, t, threshold=0).accuracy)
        for name, weight, term in zip(feature_names, step.working[1:], terms.T, strict=True)
    ]
    importances.sort(key=lambda importance: -abs(importance.weight))
    return Model(feature_names, run, logistic.probability(step.weights, points), tuple(importances))
