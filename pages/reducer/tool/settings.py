"""The reducer's settings, and their mapping to the library's `Options`."""

from dataclasses import replace

from core.colour.formats.writers import FORMATS
from core.colour.metadata.policy import MODES
from core.colour.options import Options
from core.colour.palettes import BUILT_IN, MAX_COLOURS, Colours, parse_colour, parse_palette
from core.colour.rate_distortion.rate_weight import DEFAULT_LOOKS
from core.lessons import settings
from core.lessons.colour.settings import DITHER, STRENGTH, K, get_dither_options
from core.lessons.settings import Choice, DiscreteSlider, Number, SettingValues, Switch
from core.pixels.spaces import SPACES
from core.text import translate

AUTOMATIC = "auto"


def is_colour_mode(values: SettingValues) -> bool:
    return values["aim"] == "colours"


def is_palette_learnt(values: SettingValues) -> bool:
    return not is_colour_mode(values) or values["palette"] == "learnt"


def get_goal(values: SettingValues) -> str | None:
    """Return the name of the setting shown beside the download, or None if the palette is fixed."""
    return values["goal" if is_colour_mode(values) else "limit"] if is_palette_learnt(values) else None


def get_palette_label(option: str, language: str) -> str:
    table = "palette.built_in" if option in BUILT_IN else "tool.choice.palette"
    return translate(f"{table}.{option}", language)


def _get_format_label(option: str, language: str) -> str:
    return FORMATS[option].name if option in FORMATS else translate("tool.automatic", language)


_SETTING_LIST = (
    Choice("aim", "smaller", ("smaller", "colours")),
    Choice("limit", "looks", ("looks", "size"), enabled_when=lambda values: not is_colour_mode(values)),
    Choice("palette", "learnt", ("learnt", "own", *BUILT_IN), get_palette_label, enabled_when=is_colour_mode),
    settings.Colours(
        "own",
        "#1d1f2b, #5b45c9, #f59a42, #ffffff",
        enabled_when=lambda values: not is_palette_learnt(values) and values["palette"] == "own",
    ),
    Choice(
        "goal",
        "k",
        ("k", "quality"),
        enabled_when=lambda values: is_colour_mode(values) and is_palette_learnt(values),
    ),
    replace(DITHER, enabled_when=is_colour_mode),
    replace(STRENGTH, enabled_when=lambda values: is_colour_mode(values) and STRENGTH.enabled_when(values)),
    Choice("format", AUTOMATIC, (AUTOMATIC, *FORMATS), _get_format_label),
    settings.Colours(
        "matte", "#ffffff", is_single=True, enabled_when=lambda values: values["format"] == "gif"
    ),
    Number("width", 0, 0, 100_000, 100, is_text_input=True),
    Number(
        "k",
        32,
        2,
        MAX_COLOURS,
        is_text_input=True,
        location="more",
        enabled_when=lambda values: get_goal(values) == "k",
    ),
    Choice(
        "space", "xyb", SPACES, location="more", enabled_when=lambda values: get_goal(values) in ("k", None)
    ),
    Choice("metadata", Options.metadata, tuple(MODES), location="more"),
    Number("looks", DEFAULT_LOOKS, 0, 100, 5, location="panel"),
    Number("quality", 30.0, 15, 50, 0.5, location="panel"),
    Number("size", 100, 1, 1_000_000, 10, is_text_input=True, location="panel"),
    Switch("share", False, location="panel", enabled_when=is_palette_learnt),
    Switch("lock_all", False, location="panel"),
)
SETTINGS = {setting.name: setting for setting in _SETTING_LIST}
LOCKED = settings.Colours("locked", "")  # its value is stored per image


def create_k_slider(k: int) -> DiscreteSlider:
    """Return a slider that includes `k`, which may have been typed, among its values."""
    return DiscreteSlider("k_slider", k, tuple(sorted({*K.values, k})))


def create_options(values: SettingValues, format: str, locked: Colours = ()) -> Options:
    """Return the `Options` for the setting `values`. Hidden settings take their defaults."""
    goal = get_goal(values)
    values = {
        name: values[name] if setting.enabled_when(values) else setting.default
        for name, setting in SETTINGS.items()
    }
    return Options(
        k=values["k"] if goal == "k" else None,
        space=None if values["space"] == SETTINGS["space"].default else values["space"],
        locked=locked,
        palette=parse_palette(values["own"])
        if values["palette"] == "own"
        else BUILT_IN.get(values["palette"]),
        # As on the command line, the default leaves an animation of few colours exact.
        looks=values["looks"] if goal == "looks" and values["looks"] != DEFAULT_LOOKS else None,
        quality=values["quality"] if goal == "quality" else None,
        max_bytes=1000 * values["size"] if goal == "size" else None,
        format=format,
        matte=parse_colour(values["matte"]),
        max_width=values["width"] or None,
        metadata=values["metadata"],
        **get_dither_options(values),
    )
