"""The exception that Fitscope raises for invalid input."""

from .text import translate


class InputError(ValueError):
    """Invalid input. `code` is a key of the text catalogue, and `values` fill the message's placeholders.

    A message that pages also show names no parameter. Its `detail` value does, and only `str()` appends it.
    """

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(code)
        self.code = code
        self.values = values

    def sentence(self, language: str) -> str:
        return translate(self.code, language, **self.values)

    def copy_without_traceback(self) -> InputError:
        """Return a copy that is safe to store: a traceback would keep the rejected data alive."""
        return InputError(self.code, **self.values)

    def __str__(self) -> str:
        detail = self.values.get("detail")
        return f"{self.sentence('en')} ({detail})" if detail else self.sentence("en")
