"""The command as a repeated step in a website's build."""

import io
import os
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from core.colour import load_picture, warm_up
from core.colour.cli import main, writer
from core.text import translate
from tests.support import images
from tests.support.images import SECRET, encode_image, make_animation, make_private_exif, open_image

ROOT = Path(__file__).parents[3]
COMMAND = [sys.executable, "-m", "core.colour"]
PHOTO = images.PHOTO.reduce(2)
SITE_FILES = {
    "hero.png": encode_image(PHOTO, "PNG", exif=make_private_exif()),
    "hero.jpg": encode_image(PHOTO, "JPEG"),
    "hero.webp": encode_image(PHOTO, "WEBP"),
    "hero.avif": encode_image(PHOTO, "AVIF"),
    "blog/IMG_1.JPG": encode_image(PHOTO, "JPEG", exif=make_private_exif(6)),
    "blog/chart.webp": encode_image(PHOTO, "WEBP", lossless=True),
    "blog/misnamed.png": encode_image(PHOTO, "JPEG"),
    "blog/scan.tif": encode_image(PHOTO.resize((30, 20)), "TIFF"),
    "dot.gif": encode_image(Image.new("P", (1, 1)), "GIF"),
    "demo.gif": make_animation("GIF", PHOTO, 2),
    "film.apng": make_animation("PNG", PHOTO, 2),
    "film.webp": make_animation("WEBP", PHOTO, 2, lossless=True),
}
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs links or signals")


@pytest.fixture(autouse=True)
def site_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("site/blog").mkdir(parents=True)
    for name, data in SITE_FILES.items():
        Path("site", name).write_bytes(data)


def run_cli(command_line):
    return main(command_line.split())


def read_files(directory):
    paths = filter(Path.is_file, Path(directory).rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def read_summary_counts(capsys):
    """Return the counts in the last summary line on standard error, by placeholder name."""
    groups = {name: rf"(?P<{name}>\d+)" for name in ("reduced", "kept", "current", "failed")}
    *_, match = re.finditer(translate("command.summary", **groups), capsys.readouterr().err)
    return {name: int(count) for name, count in match.groupdict().items()}


def run_piped(command_line, data, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    monkeypatch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO()))
    assert run_cli(command_line) == 0
    return stdout.buffer.getvalue()


@pytest.mark.parametrize("options", ["", "--looks 100", "--max-size 8kB", "--max-width 115"])
@pytest.mark.parametrize("output", ["out", "site"])
def test_outputs_keep_name_and_format_and_do_not_grow(output, options):
    assert run_cli(f"site -o {output} -f {options}") == 0
    after = read_files(output)
    assert after.keys() == SITE_FILES.keys()
    for name, data in after.items():
        assert len(data) <= len(SITE_FILES[name]), name
        assert open_image(data).format == open_image(SITE_FILES[name]).format, name
        assert len(load_picture(data).frames) == len(load_picture(SITE_FILES[name]).frames), name
        assert SECRET.encode() not in data, name
    assert len(after["hero.png"]) < len(SITE_FILES["hero.png"]) / 2


@pytest.mark.parametrize("name", SITE_FILES)
def test_pipe_file_and_directory_outputs_are_identical(name, monkeypatch):
    assert run_cli(f"site/{name} -o out") == 0
    (expected,) = read_files("out").values()
    assert (
        run_piped("-", SITE_FILES[name], monkeypatch)
        == run_piped(f"site/{name} -o -", b"", monkeypatch)
        == expected
    )
    assert run_cli(f"site/{name} -o site/{name} -f") == 0
    assert Path("site", name).read_bytes() == expected
    assert not Path("-").exists()


def test_stdin_converts_to_file_or_another_format(monkeypatch):
    assert open_image(run_piped("- --format gif -o -", SITE_FILES["hero.png"], monkeypatch)).format == "GIF"
    run_piped("- -o same.jpg", SITE_FILES["hero.jpg"], monkeypatch)
    assert Path("same.jpg").read_bytes() == SITE_FILES["hero.jpg"]


def test_output_to_terminal_is_rejected(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run_cli("site/hero.png -o -") == 2
    assert translate("command.stdout_is_terminal") in capsys.readouterr().err


def test_kept_file_is_reported_and_not_modified(capsys):
    os.utime("site/hero.jpg", (1, 1))
    assert run_cli("site/hero.jpg -o site -f") == 0
    assert (Path("site/hero.jpg").stat().st_mtime, read_files("site")) == (1, SITE_FILES)
    path, size = Path("site/hero.jpg"), len(SITE_FILES["hero.jpg"])
    expected = translate("command.kept", number=1, total=1, source=path, target=path, before=size)
    assert expected in capsys.readouterr().err


def test_requested_format_is_written_even_if_larger(capsys):
    assert run_cli("site/hero.jpg --format png -o out") == run_cli("site/hero.webp -o out/b.gif") == 0
    assert {name: open_image(data).format for name, data in read_files("out").items()} == {
        "hero.png": "PNG",
        "b.gif": "GIF",
    }
    before, after = len(SITE_FILES["hero.jpg"]), Path("out/hero.png").stat().st_size
    assert translate("image.note.larger", before=before, after=after) in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--looks 30",
        "--max-size 3.5kB",
        "--max-width 100",
        "--format webp",
        "--format gif --looks 20",
        "--format webp --quality 24",
        "--format png --max-size 3.5kB -k 17",
        "-k 8 --dither ordered --save-palette hex",
        "--palette ega-64 --dither ordered",
        "--share-palette --looks 30",
        "--share-palette -k 8",
        "--max-width 40 --scale 2 -k 4",
    ],
)
def test_in_place_build_is_idempotent(options):
    for name in ("hero.avif", "film.apng", "blog/chart.webp", "blog/misnamed.png"):
        Path("site", name).unlink()
    assert run_cli(f"site -o site -f {options}") == 0
    first = read_files("site")
    for _ in range(2):
        assert run_cli(f"site -o site -f {options}") == 0
    assert read_files("site").keys() == first.keys()
    for name, data in read_files("site").items():
        if not name.endswith(".hex"):
            assert_array_equal(load_picture(data).frames, load_picture(first[name]).frames, name)
            assert open_image(data).size == open_image(first[name]).size
            assert len(data) <= len(first[name]), name


def test_alternating_builds_do_not_degrade_pixels():
    assert run_cli("site/demo.gif -o site -f --looks 30") == 0
    first = load_picture("site/demo.gif").frames
    assert run_cli("site/demo.gif -o site -f") == run_cli("site/demo.gif -o site -f --looks 30") == 0
    assert_array_equal(load_picture("site/demo.gif").frames, first)


def test_previous_output_is_regenerated_unless_edited():
    command_line, output_path = "site/blog -o site/blog -f -k 4", Path("site/blog/scan.png")
    assert run_cli(command_line) == 0
    Path("site/blog/mine.png").write_bytes(copy := output_path.read_bytes())
    Image.new("RGB", (3, 3), "red").save("site/blog/scan.tif")
    assert run_cli(command_line) == 0
    assert (open_image(output_path.read_bytes()).size, Path("site/blog/mine.png").read_bytes()) == (
        (3, 3),
        copy,
    )
    Image.new("RGB", (5, 5), "blue").save(output_path)
    assert run_cli(command_line) == 0
    assert open_image(output_path.read_bytes()).size == (5, 5)


def test_dry_run_writes_nothing_and_reports_actual_total(capsys):
    assert run_cli("site -o out -n --save-palette hex") == run_cli("site -o site -f -n") == 0
    assert (read_files("site"), Path("out").exists()) == (SITE_FILES, False)
    dry_run_stderr = capsys.readouterr().err
    assert run_cli("site -o out") == 0
    before, after = (sum(map(len, read_files(directory).values())) for directory in ("site", "out"))
    total = translate(
        "command.saved", before=before, after=after, change=before - after, share=(before - after) / before
    )
    assert total in dry_run_stderr
    assert total in capsys.readouterr().err


def test_update_converts_only_stale_or_missing_outputs(capsys):
    Path("brand.hex").write_text("#ff00ff")
    command_line = "site -o out -u --lock brand.hex"
    assert run_cli(command_line) == 0
    first_outputs = read_files("out")
    Path("out/hero.png").write_text("stale")
    os.utime("out/hero.png", (1, 1))
    Path("out/demo.gif").unlink()
    assert run_cli(command_line) == 0
    assert read_files("out") == first_outputs
    assert read_summary_counts(capsys)["current"] == len(SITE_FILES) - 2
    os.utime("brand.hex", (2**32, 2**32))
    assert run_cli(command_line) == 0
    assert read_summary_counts(capsys)["current"] == 0


def test_glob_patterns_are_expanded_and_mirrored(capsys):
    Path("site/blog").rename("site/[id]")
    Path("site/[id]/.hidden.webp").write_bytes(SITE_FILES["hero.webp"])
    assert run_cli("site/**/*.webp site/[id]/s?an.* site/d** -o out") == 0
    assert read_files("out").keys() == {
        "hero.webp",
        "film.webp",
        "[id]/chart.webp",
        "scan.tif",
        "dot.gif",
        "demo.gif",
    }
    assert run_cli("site/*.bmp -o out") == 1
    assert translate("command.no_match") in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--lock", "--palette"])
def test_input_palette_is_never_overwritten(option, capsys):
    Path("site/hero.hex").write_text("#ff00ff #000000 ")
    Path("site/swatch.png").write_bytes(encode_image(np.uint8([[[9, 9, 9], [255, 0, 0]]]), "PNG"))
    before = read_files("site")
    assert run_cli(f"site/hero.png -o site -f {option} site/../site/hero.hex --save-palette hex") == 1
    assert run_cli(f"site/hero.png -o site/swatch.png -f {option} site/swatch.png") == 1
    assert run_cli(f"site/swatch.png -o site -f {option} site/swatch.png") == 0
    assert read_files("site") == before
    stderr = capsys.readouterr().err
    assert translate("command.output_is_palette", path=Path("site/hero.hex")) in stderr
    assert translate("command.output_is_palette", path=Path("site/swatch.png")) in stderr
    assert translate("command.skipped_palette_file") in stderr


def test_images_with_same_stem_get_separate_palette_files():
    assert run_cli("site/hero.* -o out --save-palette hex") == 0
    assert len([name for name in read_files("out") if name.endswith(".hex")]) == 4


def test_duplicate_names_from_two_directories_are_numbered():
    Path("site/blog/hero.jpg").write_bytes(SITE_FILES["blog/IMG_1.JPG"])
    assert run_cli("site/hero.jpg site/blog/hero.jpg -o out") == 0
    assert read_files("out").keys() == {"hero.jpg", "hero-2.jpg"}


def test_case_insensitive_name_collision_is_reported(monkeypatch, capsys):
    Path("site/blog/HERO.jpg").write_bytes(SITE_FILES["hero.jpg"])
    monkeypatch.setattr(writer, "get_file_id", lambda path: str(path).lower())
    assert run_cli("site/hero.jpg site/blog/HERO.jpg -o out -f") == 1
    stderr = capsys.readouterr().err  # either file may finish first
    paths = Path("out/hero.jpg"), Path("out/HERO.jpg")
    assert any(translate("command.name_collision", path=path) in stderr for path in paths)


@needs_posix
@pytest.mark.parametrize("argument", ["site", "site/**/*.jpg"])
def test_symlinks_are_reported_and_not_replaced(argument, capsys):
    Path("site/blog/loop").symlink_to("..")
    Path("site/alias.jpg").symlink_to("blog/IMG_1.JPG")
    assert run_cli(f"{argument} -o site -f -q") == 0
    assert Path("site/alias.jpg").is_symlink()
    assert [line.partition(":")[0] for line in capsys.readouterr().err.splitlines()] == [
        "site/blog/loop",
        "site/alias.jpg",
    ]


def test_version_matches_pyproject(capsys):
    assert run_cli("--version") == 0
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert capsys.readouterr().out == f"fitscope {project['version']}\n"


# The worker for hero.png prints a line, and then blocks until standard input closes.
BLOCKING_PROGRAM = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
from core.colour.cli import batch, run_and_exit
def convert_task(task, *rest, convert_task=batch.convert_task):
    if task.source.name == "hero.png":
        print("started", flush=True)
        os.read(0, 1)
    return convert_task(task, *rest)
batch.convert_task = convert_task
run_and_exit(sys.argv[1:])
"""


@needs_posix
def test_sigint_exits_without_awaiting_or_writing_running_task():
    warm_up()
    command = [
        sys.executable,
        "-c",
        BLOCKING_PROGRAM,
        Path("site").resolve(),
        "-f",
        "-j",
        "3",
        "-o",
        Path("site").resolve(),
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        assert process.stdout.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
        assert process.stderr.read().decode().splitlines()[-1] == translate("command.interrupted")
    after = read_files("site")
    assert (after.keys(), after["hero.png"]) == (SITE_FILES.keys(), SITE_FILES["hero.png"])
    assert all(load_picture(data).frames for data in after.values())


def test_subprocess_stdout_contains_only_image():
    process = subprocess.run(
        [*COMMAND, "-", "-k", "4"], cwd=ROOT, input=SITE_FILES["hero.jpg"], capture_output=True, check=True
    )
    assert len(open_image(process.stdout).getcolors()) == 4
    assert process.stdout.endswith(b"IEND\xaeB`\x82")
