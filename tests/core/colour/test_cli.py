import io
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core.colour.cli import batch, main
from core.colour.cli.atomic_write import write_file
from core.colour.load import load_image
from core.colour.palettes import BUILT_IN, read_palette
from core.errors import InputError
from core.text import translate

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    for seed, name in enumerate(("in/a.jpg", "in/a.png", "in/deep/B.JPG")):
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 50, 3), np.uint8)).save(name)
    Path("in/notes.txt").write_text("no image")
    Path("in/._a.jpg").write_text("no image")


def run_cli(command_line):
    return main(command_line.split())


def list_files(directory):
    return sorted(
        path.relative_to(directory).as_posix() for path in Path(directory).rglob("*") if path.is_file()
    )


def read_colours(path):
    return set(map(tuple, load_image(path).reshape(-1, 3).tolist()))


def test_single_file_is_written_with_default_permissions(capsys):
    assert run_cli("in/a.jpg -k 5 -o new/out.gif") == 0
    assert Path("new/out.gif").read_bytes().startswith(b"GIF")
    assert len(read_colours("new/out.gif")) == 5
    assert Path("new/out.gif").stat().st_mode == Path("in/notes.txt").stat().st_mode
    assert "5 colours" in capsys.readouterr().err


def test_directory_is_mirrored_without_name_collisions():
    assert run_cli("in in/../in/a.jpg -k 4 -o out") == 0
    assert list_files("out") == ["a-jpg.png", "a.png", "deep/B.png"]


@pytest.mark.parametrize("output", ["", "-o in/out"])
def test_second_run_skips_previous_outputs(output):
    assert run_cli(f"in -k 4 {output}") == 0
    first_listing = list_files("in")
    assert run_cli(f"in -k 4 --force {output}") == 0
    assert list_files("in") == first_listing
    assert len(first_listing) == 5 + 3


@pytest.mark.parametrize("share_option", ["", "--share-palette"])
def test_batch_continues_after_invalid_files(share_option, capsys):
    Path("in/0\x1b.png").write_bytes(Path("in/a.png").read_bytes()[:99])
    Path("in/1.jpg").write_bytes(Path("in/a.jpg").read_bytes()[:-99])
    Path("empty").mkdir()
    assert run_cli(f"in gone.png empty -o out {share_option}") == 1
    assert len(list_files("out")) == 3
    stderr = capsys.readouterr().err
    assert f"0?.png: {translate('image.damaged')}" in stderr
    assert f"gone.png: {translate('image.missing')}" in stderr
    assert f"empty: {translate('command.no_images')}" in stderr
    kept_count = 0 if share_option else 2  # the JPEGs
    assert (
        translate("command.summary", reduced=3 - kept_count, kept=kept_count, current=0, failed=4) in stderr
    )


def test_overwriting_requires_force(capsys):
    original = Path("in/a.png").read_bytes()
    Path("in/a.png").chmod(0o600)
    assert run_cli("in/a.png -o in/a.png") == run_cli("in/a.jpg -o in") == run_cli("in/a.png -o in -u") == 1
    assert Path("in/a.png").read_bytes() == original
    assert translate("command.exists", path=Path("in/a.png")) in capsys.readouterr().err
    assert run_cli("in/a.png -k 3 -o in/a.png --force") == 0
    assert len(read_colours("in/a.png")) == 3
    assert Path("in/a.png").stat().st_mode & 0o777 == 0o600


def test_force_does_not_overwrite_another_input():
    original = Path("in/a.png").read_bytes()
    Path("more/in").mkdir(parents=True)
    Path("in/a.jpg").rename("more/in/a.jpg")
    assert run_cli("more in/a.png -k 4 -o . --force") == 1
    assert Path("in/a.png").read_bytes() == original


def test_failed_write_preserves_existing_file(monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    before = list_files("in")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    for overwrite, code in ((False, "command.exists"), (True, "command.cannot_write")):
        with pytest.raises(InputError) as exc_info:
            write_file(Path("in/notes.txt"), b"new", overwrite)
        assert exc_info.value.code == code
    assert exc_info.value.values["reason"] == "No space left on device"
    assert (Path("in/notes.txt").read_text(), list_files("in")) == ("no image", before)


def test_saved_palette_round_trips():
    assert run_cli("in -k 6 --share-palette --lock ff00ff --save-palette gpl --save-palette css -o out") == 0
    shared_palette = read_palette("out/a.gpl")
    assert shared_palette == read_palette("out/deep/B.css")
    assert (255, 0, 255) in shared_palette
    assert run_cli("in/a.jpg --palette out/a.gpl -o again.png") == 0
    assert Path("again.png").read_bytes() == Path("out/a-jpg.png").read_bytes()
    for index, palette in enumerate(("1-bit", "#000,#fff", "000000,ffffff")):
        assert run_cli(f"in/a.jpg --palette {palette} -o {index}.png") == 0
        assert read_colours(f"{index}.png") == {(0, 0, 0), (255, 255, 255)}


def test_each_method_option_changes_output():
    option_sets = ["", "--dither ordered", "--dither floyd-steinberg", "--strength 0.5", "--space oklab"]
    option_sets += [
        "--start random",
        "--start random --seed 1",
        "--quality 14",
        "--space srgb",
        "--looks 0",
        "--max-size 0.9kB",
    ]
    for index, options in enumerate(option_sets):
        assert run_cli(f"in/a.png -k 12 {options} -o out/{index}.png") == 0
    assert len({path.read_bytes() for path in Path("out").iterdir()}) == len(option_sets)
    assert Path(f"out/{index}.png").stat().st_size <= 900


@pytest.mark.parametrize(
    ("command_line", "key", "values"),
    [
        ("in -k 1", "reduce.k", {"maximum": 256, "value": 1}),
        ("in -k 2 --lock rgb-8", "reduce.locked", {"needed": 8, "k": 2}),
        ("in --looks 200", "image.bad_looks", {}),
        ("in --looks 50 --dither ordered", "image.looks_with_method", {}),
        ("in --strength 7", "reduce.dither", {"value": 7.0}),
        ("in -o out.png", "command.needs_directory", {"path": "out.png"}),
        ("in/a.png -o out.jpg", "image.bad_format", {"format": "jpg"}),
        ("in/a.png -o out.png --format gif", "command.format_conflict", {"path": "out.png", "format": "gif"}),
        ("in --palette websafe", "command.no_palette", {"text": "websafe", "palettes": ", ".join(BUILT_IN)}),
        ("in --palette " + "ff0000," * 60 + "ff00zz", "palette.bad_colour", {"text": "ff00zz"}),
        ("in --palette 1-bit -k 4", "command.k_with_palette", {}),
        ("in --max-size 1,5MB", "command.bad_size", {"text": "1,5MB"}),
        ("in --max-width 0", "image.bad_resize", {}),
        ("in --scale -2", "image.bad_resize", {}),
        ("in -o -", "command.needs_directory", {"path": "-"}),
        ("in/a.* -o -", "command.needs_directory", {"path": "-"}),
        ("- -o out", "command.stream_needs_file", {}),
        ("in/a.png -o - --save-palette hex", "command.palette_needs_file", {}),
        ("in/a.jpg -k 4 -o out.jpg", "image.bad_format", {"format": "jpg"}),
        ("in -j 0 --lang ja", "command.bad_jobs", {}),
    ],
)
def test_invalid_option_prints_one_line_and_writes_nothing(command_line, key, values, capsys):
    before = list_files(".")
    assert run_cli(command_line) == 2
    language = "ja" if "--lang ja" in command_line else "en"
    assert capsys.readouterr().err == translate(key, language, **values) + "\n"
    assert list_files(".") == before


def test_unreachable_size_limit_with_shared_palette_names_an_input(capsys):
    before = list_files(".")
    assert run_cli("in --share-palette --max-size 100 -o out") == 2
    path, _, message = capsys.readouterr().err.partition(": ")
    assert Path(path).is_file()
    min_bytes = int(re.search(r"\d[\d,]*", message)[0].replace(",", ""))
    assert message == translate("image.cannot_fit", smallest=min_bytes, limit=100) + "\n"
    assert list_files(".") == before


def test_concurrent_tasks_respect_memory_budget(monkeypatch):
    active_threads, concurrency_counts, convert_task = set(), [], batch.convert_task

    def convert_and_count(*arguments):
        active_threads.add(threading.get_ident())
        time.sleep(0.02)
        concurrency_counts.append(len(active_threads))
        active_threads.remove(threading.get_ident())
        return convert_task(*arguments)

    monkeypatch.setattr(batch, "convert_task", convert_and_count)
    monkeypatch.setattr(batch, "MAX_MEMORY_BYTES", 1000)
    assert run_cli("in -j 3 -o out") == 0
    assert concurrency_counts == [1, 1, 1]


def test_help_is_translated(capsys):
    assert main(["--lang", "ja", "--help"], prog="fitscope reduce") == 0
    stdout = capsys.readouterr().out
    assert "fitscope reduce" in stdout
    assert "".join(translate("command.help.about", "ja").split()) in "".join(stdout.split())  # it is wrapped


@pytest.mark.parametrize("encoding", ["cp932", "cp1252", "ascii"])
@pytest.mark.parametrize("language", ["en", "ja"])
def test_help_prints_in_any_stdout_encoding(encoding, language, monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    assert run_cli(f"--lang {language} --help") == 0
    assert b"--max-size" in pipe.buffer.getvalue()


def test_module_output_is_independent_of_thread_count():
    command = [sys.executable, "-m", "core.colour", Path.cwd() / "in", "-j", "1", "-o", Path.cwd() / "one"]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "NUMBA_NUM_THREADS": "1"}, check=True)
    assert run_cli("in -j 3 -o many") == 0
    assert [Path("one", name).read_bytes() for name in list_files("many")] == [
        Path("many", name).read_bytes() for name in list_files("many")
    ]
