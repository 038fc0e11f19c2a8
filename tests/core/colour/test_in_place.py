"""`DIR -o DIR --force` loses no data except private metadata."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core.colour.cli import atomic_write, main
from core.colour.cli.processed_marker import read_marker
from core.text import translate
from tests.support.containers import LOCATION, VIDEO, make_gain_map_jpeg, make_png, pack_box
from tests.support.images import PHOTO, SECRET, encode_image, make_private_exif, open_image

ROOT = Path(__file__).parents[3]
FILES = {
    "a.png": encode_image(PHOTO, "PNG", exif=make_private_exif()),
    "b.jpg": encode_image(PHOTO, "JPEG", exif=make_private_exif()),
}
DEPTH_MAP = encode_image(np.arange(3600, dtype=np.uint16).reshape(60, 60), "PNG")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's extended attributes")
needs_root = pytest.mark.skipif(
    os.name != "posix" or os.geteuid() != 0, reason="only root can change an owner"
)


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name, data in FILES.items():
        Path("in", name).write_bytes(data)


def run_in_place(options=""):
    return main(["in", "-o", "in", "--force", *options.split()])


@pytest.mark.parametrize(
    ("name", "original"),
    [
        ("motion.heic", encode_image(PHOTO, "HEIC") + pack_box(b"mpvd", VIDEO)),
        ("motion.jpg", make_gain_map_jpeg(make_private_exif(), VIDEO)),
        ("motion.png", encode_image(PHOTO, "PNG") + VIDEO),
    ],
    ids=["heic", "jpeg", "png"],
)
def test_attached_video_is_removed_from_copy_and_fails_in_place(name, original, capsys):
    (path := Path("in", name)).write_bytes(original)
    assert main(["in", "-o", "out", "-q"]) == 0
    assert LOCATION not in Path("out", name).read_bytes()
    assert capsys.readouterr().err == f"{path}: {translate('image.note.attachment')}\n"
    assert run_in_place("-q --dry-run") == run_in_place("-q") == 1
    assert capsys.readouterr().err == f"{path}: {translate('command.would_lose_attachment')}\n" * 2
    assert SECRET.encode() not in Path("in/b.jpg").read_bytes()
    assert run_in_place("--metadata keep") == 0
    assert path.read_bytes() == original


@pytest.mark.parametrize("options", ["--max-width 50", "--max-size 7kB"])
@pytest.mark.parametrize(
    ("name", "original", "code"),
    [
        ("hdr.jpg", make_gain_map_jpeg(), "auxiliary_data"),
        ("depth.png", encode_image(open_image(DEPTH_MAP), "PNG", compress_level=0), "bit_depth"),
    ],
    ids=["gain map", "16 bits"],
)
def test_size_option_fails_in_place_if_data_would_be_lost(name, original, code, options, capsys):
    (path := Path("in", name)).write_bytes(original)
    assert main([str(path), "-o", str(path), "-f", "-q", *options.split()]) == 1
    assert path.read_bytes() == original
    assert capsys.readouterr().err == f"{path}: {translate(f'command.would_lose_{code}')}\n"


def test_only_unchanged_samples_are_reported_as_exact(capsys):
    def format_progress(status, source, target):
        sizes = {"before": Path(source).stat().st_size, "after": Path(target).stat().st_size}
        return translate(
            f"command.{status}", number=1, total=1, source=source, target=target, count=1, **sizes
        )

    Path("mask.png").write_bytes(encode_image(np.arange(96, dtype=np.uint16).reshape(8, 12), "PNG"))
    assert main(["mask.png", "-k", "8"]) == 0
    assert capsys.readouterr().err.startswith(format_progress("converted", "mask.png", "mask-reduced.png"))
    assert main(["mask-reduced.png", "-k", "8", "-o", "again.png"]) == 0
    assert capsys.readouterr().err.startswith(format_progress("exact", "mask-reduced.png", "again.png"))


@needs_root
def test_owner_and_group_are_preserved():
    for name in FILES:
        os.chown(Path("in", name), 33, 34)
        Path("in", name).chmod(0o640)
    assert run_in_place() == 0
    for name, original in FILES.items():
        status = Path("in", name).stat()
        assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (33, 34, 0o640)
        assert status.st_size < len(original)


@needs_root
def test_file_is_unchanged_if_chown_fails(monkeypatch, capsys):
    def deny_chown(*_):
        raise PermissionError

    os.chown("in/a.png", 33, 33)
    monkeypatch.setattr(os, "chown", deny_chown)
    assert run_in_place() == 1
    assert translate("command.cannot_keep_owner") in capsys.readouterr().err
    assert Path("in/a.png").read_bytes() == FILES["a.png"]
    assert {path.name for path in Path("in").iterdir()} == FILES.keys()


@needs_linux
def test_extended_attributes_are_preserved_without_inheriting_acl():
    entries = [(1, 6, -1), (2, 4, 33), (4, 4, -1), (16, 4, -1), (32, 0, -1)]  # user 33 may read
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    expected = {"a.png": {"user.rating": b"5"}, "b.jpg": {"system.posix_acl_access": acl}}
    try:
        os.setxattr("in", "system.posix_acl_default", acl)
        for name, attributes in expected.items():
            os.setxattr(Path("in", name), *next(iter(attributes.items())))
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert run_in_place() == 0
    for name, attributes in expected.items():
        path = Path("in", name)
        assert {
            key: os.getxattr(path, key) for key in os.listxattr(path) if not key.startswith("security.")
        } == attributes


def test_mtime_changes_only_if_pixels_change():
    for name in FILES:
        os.utime(Path("in", name), ns=(10**18, 10**18))
    assert run_in_place() == 0
    assert SECRET.encode() not in Path("in/b.jpg").read_bytes()
    assert Path("in/b.jpg").stat().st_mtime_ns == 10**18 < Path("in/a.png").stat().st_mtime_ns


def test_stale_temporary_file_is_removed():
    program = """
import os, pathlib, sys
from core.colour.cli.atomic_write import write_file
os.fsync = lambda _: os._exit(9)
write_file(pathlib.Path(sys.argv[1]), b"new", True)
"""
    assert (
        subprocess.run([sys.executable, "-c", program, Path("in/a.png").resolve()], cwd=ROOT).returncode == 9
    )
    Path("in/.fitscope-notes.part").write_text("the user's")
    assert run_in_place("--dry-run") == 0
    assert len([*Path("in").glob("*.part")]) == 2
    assert run_in_place() == 0
    assert [path.name for path in Path("in").glob("*.part")] == [".fitscope-notes.part"]


def test_locked_temporary_file_is_not_removed(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: atomic_write.remove_stale_temporary_files([Path("in")]))
    atomic_write.write_file(Path("in/a.png"), b"new", overwrite=True)
    assert Path("in/a.png").read_bytes() == b"new"


def test_file_system_without_inode_numbers_is_supported(monkeypatch):
    def stat_without_inode(*arguments, stat=os.stat, **options):
        status = stat(*arguments, **options)
        times = {name: getattr(status, name) for name in ("st_atime_ns", "st_mtime_ns", "st_mtime")}
        return os.stat_result((status.st_mode, 0, *status[2:]), times)

    Path("in/deep").mkdir()
    Path("in/deep/a.png").write_bytes(FILES["a.png"])
    Path("out").mkdir()
    monkeypatch.setattr(os, "stat", stat_without_inode)
    assert Path("in").stat().st_ino == 0
    assert main(["in", "-o", "out"]) == main(["in", "-o", "out", "--force"]) == run_in_place() == 0
    for name in (*FILES, "deep/a.png"):
        assert Path("in", name).read_bytes() == Path("out", name).read_bytes()
        assert SECRET.encode() not in Path("in", name).read_bytes()


# The markers that version 0.2.0 wrote.
@pytest.mark.parametrize(
    ("options", "marker"),
    [
        ("--scale 2", "bc5740fc61459320"),
        ("--quality 24 --lock ff8800 --max-width 100", "318fcf22e9fda62d"),
        ("--scale 3 --palette 1-bit --dither ordered", "d3c98fa4f3c65cc3"),
    ],
)
def test_version_1_marker_is_written_and_recognised(options, marker):
    Path("in/b.jpg").unlink()
    assert run_in_place(options) == 0
    assert read_marker(Path("in/a.png")).hex() == marker
    processed = make_png(Image.new("RGB", (3, 3)))[:-12] + Path("in/a.png").read_bytes()[-44:]
    Path("in/a.png").write_bytes(processed)
    assert run_in_place(options) == 0
    assert Path("in/a.png").read_bytes() == processed


@pytest.mark.parametrize("options", ["--scale 2 -k 8", "--share-palette --scale 2"])
def test_processed_file_is_filtered_but_not_upscaled_again(options):
    Path("in/b.jpg").unlink()
    assert run_in_place(f"{options} --metadata keep") == 0
    before = Path("in/a.png").read_bytes()
    assert SECRET.encode() in before
    assert run_in_place(options) == 0
    after = Path("in/a.png").read_bytes()
    assert SECRET.encode() not in after
    assert open_image(after).tobytes() == open_image(before).tobytes()
