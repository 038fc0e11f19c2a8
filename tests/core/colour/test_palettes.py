import json
import random
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from core.colour.palettes import BUILT_IN, parse_palette, read_palette, write_palette
from core.errors import InputError
from core.pixels.palette_files import PALETTE_FORMATS
from core.text import translate

COLOURS = ((255, 136, 0), (0, 17, 34))
PALETTE_TEXTS = [
    "#ff8800\n#001122\n",
    "FF8800\r\n001122\r\n\r\n",
    "ff8800\r001122",
    "#f80, #012, #f80",
    '"#ff8800";"0x001122";',
    "＃ｆｆ８８００、＃００１１２２",
    "# Sunset\n#ff8800 // orange\n; night\n#001122ff",
    "rgb(255, 136, 0) rgb(0 17 34)",
    ";paint.net Palette File\nFFff8800\nFF001122",
    "; Forest\r\nFFff8800\r\nFF001122\r\n",
    ";Facade colours\n;FF445566\nFFff8800 ; orange\nFF001122",
    "FFff8800\nFF001122\n",
    "; alpha comes last\nff8800ff\n001122ff",
    "GIMP Palette\nName: 夕焼け\nColumns: 2\n# note\n255 136   0\tdeep orange\n  0  17  34 100\n",
    "GIMP Palette\nChannels: RGBA\n255 136 0 255 a\n0 17 34 255 b",
    "/* #abcdef */ :root { --facade: #ff8800;\n --b:#001122 }",
    '["#ff8800", [0, 17, 34]]',
    '```json\n// mine\n["#ff8800", "#001122"]\n```',
    "sep=;\nff8800;001122",
    '{"orange": "ff8800", "night": "001122"}',
]


@pytest.mark.parametrize("text", PALETTE_TEXTS)
def test_all_syntaxes_and_encodings_give_same_colours(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_palette(text.encode(encoding)) == COLOURS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_either_byte_order_is_read_with_or_without_bom(encoding, bom):
    assert read_palette(f"{bom}#ff8800\n#001122\n".encode(encoding)) == COLOURS


def test_names_in_legacy_encoding_are_ignored():
    text = "GIMP Palette\nName: 夕焼け\n255 136 0 だいだい色\n0 17 34 濃紺\n"
    assert read_palette(text.encode("shift_jis")) == COLOURS


@pytest.mark.parametrize("format", PALETTE_FORMATS)
@pytest.mark.parametrize(
    "palette", [COLOURS, ((0, 0, 0, 0), (1, 2, 3, 128), (9, 9, 9, 255)), BUILT_IN["greys-256"]]
)
def test_written_palette_round_trips_with_any_name(format, palette):
    name = 'a"*/ {\n1 2 3\u2028#ffffff \udc80'  # ends with a lone surrogate
    assert read_palette(write_palette(np.uint8(palette), format, name).encode()) == palette


def test_json_output_has_name_and_hex_codes():
    assert json.loads(write_palette(COLOURS, "json", "x")) == {"name": "x", "colours": ["#ff8800", "#001122"]}


@pytest.mark.parametrize(
    ("text", "code", "values"),
    [
        ("#ff8800\n#ff88zz", "bad_line", {"line": 2, "text": "#ff88zz"}),
        ("255 128 100", "bad_colour", {"text": "255"}),
        ("red, #001122", "bad_colour", {"text": "red"}),
        ("rgb(300, 0, 0)", "bad_colour", {"text": "rgb(300, 0, 0)"}),
        ("GIMP Palette\n1 2 3\n1 2 300", "bad_gpl_line", {"line": 3, "text": "1 2 300"}),
        (":root {\n--a: #ff8800;\n--b: hsl(0 0% 0%); }", "bad_line", {"line": 3, "text": "hsl(0"}),
        (":root { --a: #ff8800; --b: #001", "unbalanced_braces", {}),
        ('["#ff8800"', "json_syntax_error", {"line": 1, "column": 11}),
        ("[[1, 2]]", "bad_json", {}),
        (" \n", "empty", {}),
        (" ".join(f"{value:06x}" for value in range(257)), "too_many_colours", {"limit": 256}),
        (" " * 2_000_000, "too_long", {}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_palette_raises_input_error(text, code, values):
    with pytest.raises(InputError) as exc_info:
        parse_palette(text)
    assert (exc_info.value.code, exc_info.value.values) == (f"palette.{code}", values)


def test_deeply_nested_json_raises_input_error():
    with pytest.raises(InputError) as exc_info:
        parse_palette("[" * 100_000)
    # Whether the parser overflows before it reaches the end depends on the stack size.
    assert exc_info.value.code in ("palette.bad_json", "palette.json_syntax_error")


def test_binary_file_raises_input_error():
    with pytest.raises(InputError) as exc_info:
        read_palette(bytes(range(256)))
    assert exc_info.value.code == "palette.not_text"


def test_swatch_image_colours_are_read_in_order():
    def read_swatch(pixels):
        file = BytesIO()
        Image.fromarray(pixels).save(file, "PNG")
        return read_palette(file)

    assert (
        read_swatch(np.uint8([[[*COLOURS[0], 255], [7, 7, 7, 0], [*COLOURS[1], 255]]]).repeat(4, 1))
        == COLOURS
    )
    with pytest.raises(InputError) as exc_info:
        read_swatch(np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8))
    assert exc_info.value.code == "palette.too_many_swatch_colours"


def test_built_in_palettes_have_display_names():
    assert all(translate(f"palette.built_in.{name}") for name in BUILT_IN)
    assert {level for colour in BUILT_IN["web-safe"] for level in colour} == set(range(0, 256, 51))


def test_corrupt_palette_loads_or_raises_input_error(fuzz_seed):
    rng = random.Random(fuzz_seed)
    for _ in range(3000):
        text, other = rng.choices(PALETTE_TEXTS, k=2)
        index = rng.randrange(len(text))
        text = (
            text[:index]
            + rng.choice([other[index : index + 5], chr(rng.randrange(0x3000)), ""])
            + text[index + 1 :]
        )
        try:
            palette = np.array(read_palette(text.encode()))
        except InputError as error:
            assert str(error)
        else:
            assert palette.shape[1] in (3, 4)
            assert 0 <= palette.min() <= palette.max() <= 255
