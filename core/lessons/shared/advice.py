"""Advice on which settings to change after a run. It names only changes that the controls allow."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..lesson import Lesson
from ..settings import DiscreteSlider, Number


class Remedy(NamedTuple):
    """A change of one setting. Its text is the catalogue key `classifier.advice.<key>`."""

    key: str
    setting: str
    direction: int = 0  # +1 raises a slider and −1 lowers it
    value: object = None  # the value to select, if `direction` is 0; None is any other value

    def is_available(self, lesson: Lesson[Any]) -> bool:
        setting, current = lesson.get_all_settings()[self.setting], lesson.setting_values[self.setting]
        if not setting.enabled_when(lesson.setting_values):
            return False
        if not self.direction:
            return current != self.value
        assert isinstance(setting, Number | DiscreteSlider)
        values = (setting.minimum, setting.maximum) if isinstance(setting, Number) else setting.values
        return any(self.direction * (value - current) > 0 for value in values)


MORE_STEPS = Remedy("more_steps", "max_steps", +1)
HIGHER_RATE, LOWER_RATE = Remedy("higher_rate", "rate", +1), Remedy("lower_rate", "rate", -1)
STANDARDISE = Remedy("standardise", "standardise", value=True)


def describe_remedies(lesson: Lesson[Any], remedies: Iterable[Remedy]) -> list[str]:
    """Return a sentence with the first two of `remedies` that are available, or no sentence."""
    texts = [lesson.translate(f"/classifier.advice.{r.key}") for r in remedies if r.is_available(lesson)]
    if len(texts) > 1:
        return [lesson.translate("/classifier.advice.either", first=texts[0], second=texts[1])]
    return [lesson.translate("/classifier.advice.only", remedy=text) for text in texts]
