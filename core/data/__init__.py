"""Four small public data sets, and example mails. CREDITS.md gives their sources and licences."""

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..run import Floats, Ints

DATA_DIRECTORY = Path(__file__).parent


@dataclass(frozen=True)
class LabelledData:
    names: tuple[str, ...]  # of the columns of `values`
    values: Floats  # (n_samples, n_features)
    labels: Ints  # indices into `label_names`
    label_names: tuple[str, ...]

    def __post_init__(self) -> None:
        # The arrays are cached and shared between sessions.
        self.values.flags.writeable = self.labels.flags.writeable = False

    def columns(self, *names: str) -> Floats:
        """Return the columns called `names`, with shape (n_samples, len(names))."""
        return self.values[:, [self.names.index(name) for name in names]]


@cache
def penguins() -> LabelledData:
    """Return four measurements of 342 penguins of three species."""
    return _load_species_csv("penguins.csv")


@cache
def iris() -> LabelledData:
    """Return four measurements of 150 flowers of three species."""
    return _load_species_csv("iris.csv")


def _load_species_csv(filename: str) -> LabelledData:
    cells = np.loadtxt(DATA_DIRECTORY / filename, dtype=str, delimiter=",")
    species, labels = np.unique(cells[1:, 0], return_inverse=True)
    return LabelledData(
        tuple(cells[0, 1:].tolist()), cells[1:, 1:].astype(float), labels, tuple(species.tolist())
    )


@cache
def load_spambase() -> LabelledData:
    """Return 57 features of 4,601 mails. A column named by a word or character holds its percentage."""
    with gzip.open(DATA_DIRECTORY / "spambase.csv.gz", "rt", encoding="ascii") as file:
        names = file.readline().split(",")[:-1]
        table = np.loadtxt(file, delimiter=",")
    return LabelledData(tuple(names), table[:, :-1], table[:, -1].astype(np.intp), ("not_spam", "spam"))


def load_cafe_turnover() -> tuple[NDArray[np.datetime64], Floats]:
    """Return the first day of each month, and Australia's spending on eating out in billions of AUD."""
    months, turnover = np.loadtxt(DATA_DIRECTORY / "auscafe.csv", dtype=str, delimiter=",", skiprows=1).T
    return months.astype("datetime64[D]"), turnover.astype(float)


def load_example_mails() -> dict[str, str]:
    """Return the mail texts by name. Names of spam start with "spam"; "today" marks present-day mails."""
    return {
        path.stem: path.read_text(encoding="utf-8") for path in sorted(DATA_DIRECTORY.glob("mails/*.txt"))
    }
