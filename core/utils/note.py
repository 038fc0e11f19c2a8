"""A non-fatal message to the user about a result."""

from dataclasses import dataclass, field

from ..text import translate


@dataclass(frozen=True)
class Note:
    code: str  # a key of the text catalogue
    values: dict[str, object] = field(default_factory=dict)

    def sentence(self, language: str = "en") -> str:
        return translate(self.code, language, **self.values)
