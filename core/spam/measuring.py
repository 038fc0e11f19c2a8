"""Extraction of Spambase's features from a text.

Word         100 × its count / the number of words; a word is a run of letters and digits, in any case
Character    100 × its count / the number of characters
Capitals     the mean, maximum and total length of the runs of capital letters
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..data import load_spambase
from ..errors import InputError
from ..run import Floats

MAX_TEXT_LENGTH = 100_000
CHARACTER_FEATURES = (";", "(", "[", "!", "$", "#")
CAPITAL_FEATURES = ("capitals_mean", "capitals_longest", "capitals_total")

# In English prose, about one word in three is among these. Other languages have hardly any of them.
_COMMON_ENGLISH = re.compile(
    "the|and|of|to|you|your|is|are|be|for|that|this|it|with|we|our|have|has|at|from|or|not|if|can|by|my|"
    "please|thanks|now|get|they|there|would|about"
)


@dataclass(frozen=True)
class MailFeatures:
    values: Floats  # (57,) in the order of the data's columns
    counts: Counter[str]  # of each lower-cased word, and of each of `CHARACTER_FEATURES`
    word_count: int
    foreign_word_count: float  # an estimate of the words in non-Latin scripts
    english_fraction: float  # the fraction of all words that match `_COMMON_ENGLISH`


def extract_features(text: str) -> MailFeatures:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError("mail.too_long", maximum=MAX_TEXT_LENGTH)
    text = unicodedata.normalize("NFKC", text).replace("\r\n", "\n").strip()
    word_counts = Counter(word.lower() for word in re.findall("[A-Za-z0-9]+", text))
    character_counts = Counter({character: text.count(character) for character in CHARACTER_FEATURES})
    # Spambase's capital statistics are never below 1.
    run_lengths = [len(run) for run in re.findall("[A-Z]+", text)] or [1]
    word_count = word_counts.total()

    capital_statistics = np.mean(run_lengths), max(run_lengths), sum(run_lengths)
    features = dict(zip(CAPITAL_FEATURES, capital_statistics, strict=True))
    features |= {character: 100 * count / max(len(text), 1) for character, count in character_counts.items()}
    names = load_spambase().names
    values = [features.get(name, 100 * word_counts[name] / max(word_count, 1)) for name in names]

    # Japanese has no spaces, so three letters of another script count as a word.
    foreign_count = len(re.findall(r"[^\W\x00-\x7f]", text)) / 3
    english_count = sum(count for word, count in word_counts.items() if _COMMON_ENGLISH.fullmatch(word))
    english_fraction = english_count / max(word_count + foreign_count, 1)
    counts = word_counts + character_counts
    return MailFeatures(np.array(values, dtype=float), counts, word_count, foreign_count, english_fraction)
