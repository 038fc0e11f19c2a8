"""Selects and orders a lesson's setting controls, as `SettingGroup` objects of static/page.d.ts."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from ..lessons.settings import Choice, DiscreteSlider, MultiSelect, Number, Setting, Switch
from ..session.state import DATA_SETTINGS, GENERATOR_SETTINGS, LessonState
from ..text import translate

MAX_SIDE_BY_SIDE_BYTES = 40  # of two options' labels; a Japanese character is both wider and more bytes


def describe_sidebar(
    state: LessonState, language: str, omitted: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Return the sidebar's five groups of settings, some of which may be empty."""
    settings, primary = state.lesson_class.settings, state.lesson_class.primary_settings

    def list_names(location: str) -> list[str]:
        return [s.name for s in settings if s.location == location and s.name not in (*primary, *omitted)]

    describe = partial(describe_group, state, language=language)
    return [
        describe(["example"]),
        describe(GENERATOR_SETTINGS, is_advanced=True, summary_key="lesson.change_example"),
        describe([setting.name for setting in settings if setting.name in primary]) | {"is_primary": True},
        describe([*list_names("sidebar"), "standardise"], is_advanced=True),
        describe(list_names("more"), is_advanced=True, summary_key="lesson.more"),
    ]


def describe_group(
    state: LessonState, names: Iterable[str], language: str, is_advanced: bool = False, summary_key: str = ""
) -> dict[str, Any]:
    """Describe those of the settings `names` that apply to `state`.

    The compact layout hides a group that `is_advanced`. With a `summary_key`, the group is collapsed under
    that catalogue entry.
    """
    settings, is_private = state.lesson_class.get_all_settings(), state.point_set.base.is_private
    controls = []
    for setting in (settings[name] for name in names if name in settings):
        # Editing the points hides only the example's own settings: its true function still applies.
        is_overridden = is_private or (setting.name in DATA_SETTINGS and not state.shows_example)
        values = {**state.setting_values, "example": None} if is_overridden else state.setting_values
        if not setting.enabled_when(values):
            continue
        value, placeholder = values[setting.name], "lesson.panel.data" if is_private else "data.own_points"
        if state.start is not None and isinstance(setting, Choice) and setting.resets_handles_when(values):
            value, placeholder = None, "lesson.set_manually"
        if isinstance(setting, DiscreteSlider) and value not in setting.values:  # set by a link
            slider_values = sorted((*setting.values, state.setting_values[setting.name]))
            setting = replace(setting, values=tuple(slider_values))
        control = _describe_setting(setting, state.lesson_class.name, language)
        placeholder = state.image.name if state.image else translate(placeholder, language)
        controls.append(control | {"value": value, "placeholder": placeholder})
    summary = summary_key and translate(summary_key, language)
    return {"is_advanced": is_advanced, "summary": summary, "controls": controls}


def fits_side_by_side(labels: Iterable[str]) -> bool:
    """Return whether there are two `labels`, short enough to be shown as radio buttons."""
    options = list(labels)
    return len(options) == 2 and len("".join(options).encode()) < MAX_SIDE_BY_SIDE_BYTES


def _describe_setting(setting: Setting, *context: str) -> dict[str, Any]:
    """Return a `SettingControl` without its value. `context` is the lesson's name and the language."""
    label, hint = setting.get_label(*context), setting.get_help(*context) or ""
    common: dict[str, Any] = {"name": setting.name, "label": label, "hint": hint}
    match setting:
        case Switch():
            return common | {"kind": "switch"}
        case Choice(options=options):
            labels = [setting.get_option_label(option, *context) for option in options]
            single_kind = "radio" if fits_side_by_side(labels) else "select"
            kind = "multiselect" if isinstance(setting, MultiSelect) else single_kind
            return common | {"kind": kind, "options": options, "option_labels": labels}
        case DiscreteSlider(values=values):
            labels = [setting.format_value(option, *context) for option in values]
            return common | {"kind": "discrete_slider", "options": values, "option_labels": labels}
        case Number(minimum=minimum, maximum=maximum, step=step):
            kind = "number" if setting.is_text_input else "slider"
            return common | {"kind": kind, "range": (minimum, maximum, step)}
    raise NotImplementedError(f"no control for a setting of type {type(setting).__name__}")
