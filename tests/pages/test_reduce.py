"""The image reducer without a browser: each file's output or error."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from skimage import data

from core.colour import load_image
from core.colour.cli import main
from core.colour.options import Options
from core.colour.palettes import to_hex
from core.errors import InputError
from pages.reducer import crops, viewer
from pages.reducer.images import UploadStore
from pages.reducer.tool import settings
from pages.reducer.tool.output_file import OutputFile, create_zip
from pages.reducer.tool.state import ReducerState
from tests.support.containers import LOCATION, VIDEO, make_gain_map_jpeg
from tests.support.images import PHOTO, SECRET, encode_image, make_animation, make_private_exif, open_image
from ui.server.visitor import Visitor

TRANSLUCENT = Image.merge("RGBA", [*PHOTO.split(), Image.linear_gradient("L").resize(PHOTO.size)])
FILES = {
    "photo.png": encode_image(PHOTO, "PNG"),
    "coffee.png": encode_image(data.coffee()[::2, ::2], "PNG"),
    "icon.png": encode_image(TRANSLUCENT.resize((24, 16)), "PNG"),
    "fade.png": encode_image(TRANSLUCENT, "PNG"),
    "animation.gif": make_animation(),
    "exact.webp": encode_image(PHOTO, "WEBP", lossless=True),
    "poor.jpg": encode_image(PHOTO, "JPEG", quality=30, exif=make_private_exif()),
    "fine.jpg": encode_image(PHOTO, "JPEG", quality=98, exif=make_private_exif()),
}


def create_state(*names, **overrides):
    state = ReducerState(UploadStore())
    state.store.add_files([(name, FILES[name]) for name in names])
    state.values |= overrides
    return state


def convert_all(state):
    visitor, outcomes = Visitor(), {}
    for image in state.images:
        conversion = state.create_conversion(visitor, image)
        try:
            outcomes[image.name] = OutputFile.from_job(
                conversion, conversion.submit_summary_job(), state.values["format"] == "auto"
            )
        except InputError as error:
            outcomes[image.name] = error
    return outcomes


def read_zip(output_files):
    archive = zipfile.ZipFile(io.BytesIO(create_zip([*output_files])))
    return {name: archive.read(name) for name in archive.namelist()}


def get_hex_codes(file):
    return {to_hex(colour) for colour in np.unique(load_image(file).reshape(-1, 3), axis=0)}


def test_default_output_matches_command_line(tmp_path):
    names = sorted(FILES.keys() - {"fine.jpg"})
    for name in names:
        (tmp_path / name).write_bytes(FILES[name])
    assert main([str(tmp_path), "-o", str(tmp_path / "out"), "-q"]) == 0
    actual = read_zip(convert_all(create_state(*names)).values())
    assert actual == {name: (tmp_path / "out" / name).read_bytes() for name in names}
    assert len(get_hex_codes(actual["photo.png"])) > 100
    assert len(actual["photo.png"]) < len(FILES["photo.png"]) / 3


def test_jpeg_keeps_format_shrinks_and_loses_private_metadata():
    outcomes = convert_all(create_state("fine.jpg", "poor.jpg"))
    for name, file in read_zip(outcomes.values()).items():
        assert open_image(file).format == "JPEG"
        assert len(file) == outcomes[name].byte_count < len(FILES[name])
        assert SECRET.encode() not in file
    assert outcomes["fine.jpg"].byte_count < len(FILES["fine.jpg"]) / 2
    assert [note.code for note in outcomes["poor.jpg"].notes] == ["tool.kept.not_smaller"]


@pytest.mark.parametrize("width", [0, 100])
@pytest.mark.parametrize("name", ["photo.png", "fine.jpg"])
def test_viewer_and_error_match_download(name, width):
    output = convert_all(create_state(name, width=width))[name]
    pixels, window = load_image(output.get_data()), crops.Window(0, 0, *output.conversion.size, 1)
    assert output.conversion.is_cached
    assert pixels.shape[1] == (width or PHOTO.width)
    displayed = viewer._render_crops(output.conversion, window, ("reduced",))["images"]
    assert displayed == [crops.render_crop(crops.render_original, window, pixels, None)]
    original = output.conversion.get_resized_picture().frames[0].astype(float)
    assert output.summary.error == pytest.approx(((original - pixels) ** 2).mean(), rel=1e-3)


@pytest.mark.parametrize("kilobytes", [1, 2, 4, 8])
def test_shared_palette_with_size_limit_gives_no_blank_image(kilobytes):
    state = create_state("photo.png", "coffee.png", "icon.png", share=True, limit="size", size=kilobytes)
    outcomes = convert_all(state)
    for name in ("photo.png", "coffee.png"):
        if isinstance(outcomes[name], InputError):
            assert kilobytes < 8
            assert outcomes[name].code == "image.cannot_fit"
            assert outcomes[name].values["limit"] == 1000 * kilobytes
        else:
            assert outcomes[name].byte_count <= 1000 * kilobytes
            original, displayed = load_image(FILES[name]), load_image(outcomes[name].get_data())[..., :3]
            assert np.corrcoef(original.ravel(), displayed.ravel())[0, 1] > 0.85


def test_oversized_image_is_excluded_from_shared_palette():
    state = create_state("photo.png", "icon.png", share=True, limit="size", size=8)
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    state.store.add_files([("noise.png", encode_image(noise, "PNG"))])
    outcomes = convert_all(state)
    error = outcomes.pop("noise.png")
    assert (error.code, error.values["limit"]) == ("image.cannot_fit", 8000)
    photo_palette, icon_palette = (output_file.summary.palette for output_file in outcomes.values())
    assert np.array_equal(photo_palette, icon_palette)
    for name, file in read_zip(outcomes.values()).items():
        displayed = outcomes[name].conversion.get_pixel_reader()((slice(None), slice(None)))
        assert np.array_equal(open_image(file).convert("RGBA"), displayed)
        assert set(map(tuple, displayed.reshape(-1, 4))) <= set(map(tuple, photo_palette))


def test_upload_error_persists_until_valid_file_replaces_it():
    store = UploadStore()
    store.add_files([("a.png", b"junk"), ("b.png", b""), ("photo.png", FILES["photo.png"])])
    store.add_files([("icon.png", FILES["icon.png"])])
    store.remove_file(store.selection_history[-1])
    assert [name for name, _ in store.errors.values()] == ["a.png", "b.png"]
    store.add_files([("a.png", FILES["icon.png"])])
    assert [(name, error.code) for name, error in store.errors.values()] == [("b.png", "image.empty")]


def test_locks_are_per_image_unless_lock_all_is_set():
    state = create_state("photo.png", "coffee.png", aim="colours", k=4)
    state.replace_colour("#ff00ff", "#ff00ff")

    def get_lock_flags():
        return [
            "#ff00ff" in map(to_hex, output_file.summary.palette)
            for output_file in convert_all(state).values()
        ]

    assert get_lock_flags() == [True, False]
    state.set_value("lock_all", True)
    assert get_lock_flags() == [True, True]
    state.set_value("lock_all", False)
    state.store.select_image(state.images[1].id)
    assert (state.locked_codes, get_lock_flags()) == ([], [True, False])


def test_editing_built_in_palette_creates_custom_palette():
    state = create_state("photo.png", aim="colours", palette="1-bit")
    state.replace_colour("#ffffff", "#ffeecc")
    assert get_hex_codes(convert_all(state)["photo.png"].get_data()) == {"#000000", "#ffeecc"}


def test_hidden_settings_have_no_effect():
    hidden = {"palette": "own", "own": "", "dither": "ordered", "space": "srgb", "k": 3, "goal": "quality"}
    assert settings.create_options(create_state(**hidden).values, "png") == Options()
    fixed_palette = create_state(
        aim="colours", palette="1-bit", limit="size", goal="quality", matte="#123456"
    )
    assert settings.create_options(fixed_palette.values, "png") == Options(
        palette=((0, 0, 0), (255, 255, 255))
    )


def test_zip_entry_names_are_safe_and_unique():
    state = create_state(aim="colours")
    state.store.add_files([("../a.png", FILES["photo.png"]), ("a.jpg", FILES["fine.jpg"])])
    assert [*read_zip(convert_all(state).values())] == ["a.png", "a-jpg.png"]


def create_output_file(name, data, **overrides):
    state = create_state(**overrides)
    state.store.add_files([(name, data)])
    return convert_all(state)[name]


@pytest.mark.parametrize(
    ("original", "reason"),
    [
        (
            encode_image(np.arange(3600, dtype=np.uint16).reshape(60, 60), "PNG", compress_level=0),
            "bit_depth",
        ),
        (encode_image(PHOTO, "TIFF", save_all=True, append_images=[PHOTO]), "more_pages"),
        (make_gain_map_jpeg(), "auxiliary_data"),
        (encode_image(PHOTO.convert("CMYK"), "JPEG", quality=98), "colour_space"),
    ],
    ids=["16 bits", "pages", "gain map", "cmyk"],
)
def test_original_is_kept_to_avoid_data_loss_unless_format_is_set(original, reason):
    kept = create_output_file("image", original)
    converted = create_output_file("image", original, format="png")
    assert (kept.get_data(), [note.code for note in kept.notes]) == (original, [f"tool.kept.{reason}"])
    assert f"image.note.{reason}" in [note.code for note in converted.notes]
    assert not converted.summary.is_exact


@pytest.mark.parametrize("quality", [30, 98], ids=["kept", "re-encoded"])
@pytest.mark.parametrize(
    ("metadata", "expected"), [("auto", [True, False]), ("keep", [True, True]), ("strip", [False, False])]
)
def test_download_follows_metadata_setting(quality, metadata, expected):
    original = encode_image(
        PHOTO, "JPEG", quality=quality, exif=make_private_exif(), comment="Example Studio"
    )
    file = create_output_file("photo.jpg", original, metadata=metadata).get_data()
    assert [b"Example Studio" in file, SECRET.encode() in file] == expected


def test_embedded_video_removal_adds_note():
    output = create_output_file("motion.jpg", FILES["poor.jpg"] + VIDEO)
    assert LOCATION not in output.get_data()
    assert "image.note.attachment" in [note.code for note in output.notes]
