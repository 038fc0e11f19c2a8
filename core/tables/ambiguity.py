"""The error for a table that has more than one valid interpretation."""

from ..errors import InputError
from ..text import load_catalogue

OptionValue = bool | str | int
_CHOICES: dict[str, tuple[OptionValue, ...]] = {"day_first": (True, False), "decimal": (".", ",")}


class AmbiguousTable(InputError):
    """The file has several interpretations. Read it again with option `keyword` set to one of `choices`."""

    def __init__(self, keyword: str, column: str, value: str, choices: tuple[OptionValue, ...] = ()) -> None:
        super().__init__(f"table.ambiguous.{keyword}", column=column, value=value)
        self.keyword, self.choices = keyword, choices or _CHOICES[keyword]

    def describe_choice(self, choice: OptionValue, language: str = "en") -> str:
        """Return the label of `choice` in `language`."""
        return load_catalogue("table", language).get(f"choice.{self.keyword}.{choice}", str(choice))
