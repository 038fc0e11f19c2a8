"""Setting declarations, from which widgets, link parameters and validation are derived.

A setting's label is the catalogue key `<namespace>.setting.<name>`, its optional help text
`<namespace>.help.<name>`, and an option's label `<namespace>.choice.<name>.<option>`. The namespace is the
lesson's name, unless the setting has its own.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

from ..errors import InputError
from ..text import load_catalogue, translate
from .number_format import format_number

SettingValues = Mapping[str, Any]
Condition = Callable[[SettingValues], bool]
Formatter = Callable[[Any, str], str]  # (value, language) -> text


def always(_: SettingValues) -> bool:
    return True


def never(_: SettingValues) -> bool:
    return False


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    _: KW_ONLY
    namespace: str = ""
    location: Literal["sidebar", "more", "panel"] = "sidebar"  # "more" is a collapsed section.
    enabled_when: Condition = always  # whether it has an effect, given the other values
    resets_handles_when: Condition = never  # whether changing it discards the handle positions
    resets_with_data: bool = False  # it returns to its default when other data is loaded
    is_display_only: bool = False  # it changes what is shown but not the run, so worksheets omit it

    def is_valid(self, value: object) -> bool:
        raise NotImplementedError

    def validate_value(self, value: Any) -> Any:
        """Return `value`, decoded from JSON, as this setting's type. Raise InputError if it is invalid."""
        if type(value) is int and type(self.default) is float and abs(value) < 2**53:
            value = float(value)  # JavaScript writes 1.0 as 1
        if not self.is_valid(value):
            raise InputError("share.invalid_setting", name=self.name)
        return value

    def get_label(self, namespace: str, language: str) -> str:
        return translate(f"{self.namespace or namespace}.setting.{self.name}", language)

    def get_help(self, namespace: str, language: str) -> str | None:
        return load_catalogue(self.namespace or namespace, language).get(f"help.{self.name}")

    def format_value(self, value: Any, namespace: str, language: str) -> str:
        return format_number(value)


@dataclass(frozen=True)
class Switch(Setting):
    def is_valid(self, value: object) -> bool:
        return isinstance(value, bool)

    def format_value(self, value: Any, namespace: str, language: str) -> str:
        return translate("export.sheet.on" if value else "export.sheet.off", language)


@dataclass(frozen=True)
class Choice(Setting):
    options: tuple[str, ...]
    formatter: Formatter | None = None  # for options that the catalogue does not list

    def is_valid(self, value: object) -> bool:
        return value in self.options

    def get_option_label(self, option: str, namespace: str, language: str) -> str:
        if self.formatter:
            return self.formatter(option, language)
        return translate(f"{self.namespace or namespace}.choice.{self.name}.{option}", language)

    def format_value(self, value: Any, namespace: str, language: str) -> str:
        return self.get_option_label(value, namespace, language)


@dataclass(frozen=True)
class MultiSelect(Choice):
    """A list of any of `options`, without duplicates."""

    def is_valid(self, value: Any) -> bool:
        is_valid_list = isinstance(value, list) and all(v in self.options for v in value)
        return is_valid_list and len(set(value)) == len(value)

    def format_value(self, value: Any, namespace: str, language: str) -> str:
        labels = [self.get_option_label(option, namespace, language) for option in value]
        return ", ".join(labels) or translate("app.none", language)


@dataclass(frozen=True)
class Number(Setting):
    """A slider from `minimum` to `maximum`. Its values are integers if `default` is one."""

    minimum: float
    maximum: float
    step: float = 1
    is_text_input: bool = False  # a number input instead, as for a seed

    def is_valid(self, value: Any) -> bool:
        return type(value) is type(self.default) and self.minimum <= value <= self.maximum


@dataclass(frozen=True)
class DiscreteSlider(Setting):
    """A slider over the listed `values`, for quantities that span orders of magnitude."""

    values: tuple[float, ...]
    formatter: Formatter | None = None

    def is_valid(self, value: object) -> bool:
        return type(value) in (int, float) and value in self.values

    def format_value(self, value: Any, namespace: str, language: str) -> str:
        return self.formatter(value, language) if self.formatter else format_number(value)


@dataclass(frozen=True)
class Colours(Setting):
    """A list of hex colour codes, entered as text."""

    is_single: bool = False  # one colour, from a colour picker

    def is_valid(self, value: object) -> bool:
        return isinstance(value, str)


def create_log_scale(
    min_exponent: int, max_exponent: int, mantissas: tuple[int, ...] = (1, 3)
) -> tuple[float, ...]:
    """Return logarithmically spaced values: (0.01, 0.03, 0.1, 0.3, 1) for the exponents −2 and 0."""
    return (
        *(float(f"{m}e{exponent}") for exponent in range(min_exponent, max_exponent) for m in mantissas),
        10.0**max_exponent,
    )


def create_seed_setting(
    enabled_when: Condition = always, default: int = 0, resets_handles_when: Condition = never
) -> Number:
    setting = Number("seed", default, 0, 9999, is_text_input=True, namespace="lesson", location="more")
    return replace(setting, enabled_when=enabled_when, resets_handles_when=resets_handles_when)
