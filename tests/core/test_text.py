from pathlib import Path
from string import Formatter

import pytest

from core import text

CATALOGUE_DIRECTORY = Path(text.__file__).parent
NAMESPACES = sorted({path.stem for path in CATALOGUE_DIRECTORY.glob("*/*.toml")})


def get_placeholders(namespace, language):
    """Return the placeholder names by key, except for `_one` entries: Japanese has no singular form."""
    return {
        key: {name for _, name, _, _ in Formatter().parse(entry) if name is not None}
        for key, entry in text.load_catalogue(namespace, language).items()
        if not key.endswith("_one")
    }


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_both_languages_have_the_same_keys_and_placeholders(namespace):
    assert get_placeholders(namespace, "ja") == get_placeholders(namespace, "en")


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_singular_placeholders_are_subset_of_plural(namespace):
    plurals = get_placeholders(namespace, "en")
    for key, entry in text.load_catalogue(namespace, "en").items():
        if key.endswith("_one"):
            names = {name for _, name, _, _ in Formatter().parse(entry) if name}
            assert names <= plurals[key.removesuffix("_one")] | {"count"}
