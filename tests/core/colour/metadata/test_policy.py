"""The tags that each metadata mode keeps in original and re-encoded files, as read by ExifTool."""

import json
from functools import cache

import pytest

from core.colour import Options, convert, load_picture, smaller_file
from core.colour.metadata.policy import is_private_name, remove_paths
from core.errors import InputError
from tests.support.exiftool import needs_exiftool, read_tags, write_tags
from tests.support.images import PHOTO, SECRET, encode_image

EXIF_CREDITS = {"IFD0:Copyright": "© 2027 例 Studio", "IFD0:Artist": "Exif creator"}
XMP_CREDITS = {
    "XMP-dc:Rights": "© XMP rights",
    "XMP-dc:Creator": "XMP creator",
    "XMP-dc:Subject": "keyword",
    "XMP-cc:License": "https://creativecommons.org/licenses/by/4.0/",
    "XMP-iptcCore:CreatorCity": "Creator's city",
}
IPTC_CREDITS = {"IPTC:CopyrightNotice": "IPTC rights", "IPTC:By-line": "IPTC creator"}
PNG_CREDITS = {"PNG:Copyright": "PNG rights", "PNG:Author": "PNG creator"}
EXIF_PRIVATE = ("IFD0:Make", "IFD0:Model", "IFD0:Software", "IFD0:HostComputer", "ExifIFD:SerialNumber")
EXIF_PRIVATE += ("ExifIFD:LensModel", "GPS:GPSAreaInformation", "IFD0:DocumentName")
XMP_PRIVATE = ("XMP-photoshop:City", "XMP-photoshop:State", "XMP-iptcCore:Location", "XMP-tiff:Model")
XMP_PRIVATE += ("XMP-iptcExt:LocationShownCity", "XMP-aux:SerialNumber", "XMP-xmpMM:DerivedFromFilePath")
XMP_PRIVATE += ("XMP-crs:RawFileName", "XMP-exif:GPSMapDatum", "XMP-dwc:DCLocality")
IPTC_PRIVATE = ("IPTC:City", "IPTC:Sub-location", "IPTC:Province-State", "IPTC:Country-PrimaryLocationName")

# By file: Pillow's format and options, the credits that it can hold, and the private tags.
COMMON_TAGS = EXIF_CREDITS | XMP_CREDITS, EXIF_PRIVATE + XMP_PRIVATE
TAGS_WITH_IPTC = COMMON_TAGS[0] | IPTC_CREDITS, COMMON_TAGS[1] + IPTC_PRIVATE
FILES = {
    "jpeg": ("JPEG", {"quality": 95}, *TAGS_WITH_IPTC),
    "tiff": ("TIFF", {}, *TAGS_WITH_IPTC),
    "png": ("PNG", {}, TAGS_WITH_IPTC[0] | PNG_CREDITS, (*TAGS_WITH_IPTC[1], "PNG:Source", "PNG:Model")),
    "webp": ("WEBP", {"lossless": True}, *COMMON_TAGS),
    "lossy webp": ("WEBP", {"quality": 95}, *COMMON_TAGS),
    "avif": ("AVIF", {"quality": 95}, *COMMON_TAGS),
    "heic": ("HEIC", {}, *COMMON_TAGS),
    "gif": ("GIF", {}, XMP_CREDITS | {"File:Comment": "GIF rights"}, XMP_PRIVATE),
}
# Each file at its original size, and resized if its format has an encoder.
CASES = [(name, None) for name in FILES] + [(name, 200) for name in FILES if name not in ("tiff", "heic")]


@cache
def make_tagged_file(name):
    format, options, credits, private_tags = FILES[name]
    location = {"GPS:GPSLatitude": 48.8584} if name != "gif" else {}
    tags = credits | dict.fromkeys(private_tags, SECRET) | location | {"XMP-exif:GPSLatitude": 48.8584}
    data = write_tags(encode_image(PHOTO, format, **options), tags)
    assert dict.fromkeys(private_tags, SECRET).items() <= read_tags(data).items()
    return data


def assert_no_private_tags(data, tags):
    assert SECRET.encode() not in data
    assert SECRET not in json.dumps(tags)
    assert not [name for name in tags if "GPS" in name]


@needs_exiftool
@pytest.mark.parametrize(("name", "max_width"), CASES)
def test_auto_mode_keeps_credits_and_removes_private_tags(name, max_width):
    original = make_tagged_file(name)
    data = smaller_file(original, Options(max_width=max_width)).data
    tags = read_tags(data)
    assert_no_private_tags(data, tags)
    assert FILES[name][2].items() <= tags.items()
    assert tags.get("ExifTool:Warning") in (None, read_tags(original).get("ExifTool:Warning"))
    assert len(data) <= len(original)
    assert smaller_file(data).data == data


@needs_exiftool
@pytest.mark.parametrize(("name", "max_width"), CASES)
def test_keep_mode_preserves_all_tags(name, max_width):
    tags = read_tags(smaller_file(make_tagged_file(name), Options(max_width=max_width, metadata="keep")).data)
    assert (FILES[name][2] | dict.fromkeys(FILES[name][3], SECRET)).items() <= tags.items()


@needs_exiftool
@pytest.mark.parametrize(("name", "max_width"), CASES)
def test_strip_mode_removes_credits(name, max_width):
    data = smaller_file(make_tagged_file(name), Options(max_width=max_width, metadata="strip")).data
    tags = read_tags(data)
    assert_no_private_tags(data, tags)
    assert not FILES[name][2].keys() & tags.keys()


@needs_exiftool
@pytest.mark.parametrize("format", ["png", "gif", "webp"])
@pytest.mark.parametrize(
    ("source_format", "credits"),
    [
        ("JPEG", EXIF_CREDITS),
        ("JPEG", IPTC_CREDITS),
        ("JPEG", XMP_CREDITS),
        ("JPEG", {"Comment": "JPEG rights"}),
        ("TIFF", EXIF_CREDITS),
        ("TIFF", XMP_CREDITS),
        ("PNG", PNG_CREDITS),
    ],
    ids=str,
)
def test_credits_are_preserved_across_formats(source_format, credits, format):
    original = write_tags(
        encode_image(PHOTO, source_format), credits | dict.fromkeys(TAGS_WITH_IPTC[1], SECRET)
    )
    (result,) = convert([load_picture(original)], Options(8, format=format))
    tags = read_tags(result.data)
    assert_no_private_tags(result.data, tags)
    assert set(credits.values()) <= set(map(str, tags.values()))
    assert load_picture(result.data).frames[0].shape == (160, 240, 3)


@needs_exiftool
def test_max_bytes_includes_metadata():
    data = smaller_file(make_tagged_file("png"), Options(max_bytes=12_000)).data
    assert 11_000 < len(data) <= 12_000
    assert PNG_CREDITS.items() <= read_tags(data).items()


def test_unknown_mode_raises_input_error():
    with pytest.raises(InputError) as exc_info:
        Options(metadata="none")
    assert exc_info.value.code == "image.bad_metadata"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"C:\Users\Some One\My Scans\scan 1.tif", ""),
        (r"\\server\share\scan.tif", ""),
        ("file:///home/user/a.png", ""),
        ("/clients/example/a.tif", ""),
        ("~/a", ""),
        (
            "From /Users/user/a.psd, see https://example.org/a/b/c.html",
            "From , see https://example.org/a/b/c.html",
        ),
        ('<Image Name="D:/data/a.czi" ID="0"/>', '<Image Name="" ID="0"/>'),
        (json.dumps({"path": "C:\\data\\a.tif", "z": 3}), '{"path": "", "z": 3}'),
        ("images=4\nfile=/home/user/a\nslices=2\n", "images=4\nfile=\nslices=2\n"),
    ],
)
def test_paths_are_removed_from_text(text, expected):
    assert remove_paths(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1/250 s at f/2.8",
        "and/or",
        "<a><b/></a>",
        "/9j/4AAQ/home/SkZJRg==",
        "https://example.org/home/a/b.png",
        r"\\mu m",
    ],
)
def test_text_without_paths_is_unchanged(text):
    assert remove_paths(text) == text


def test_private_names_match_at_word_boundaries():
    assert all(
        map(is_private_name, ["GpsLongtitude", "CameraSerialNumber", "exif:GPSInfo", "geo_lat", "City"])
    )
    assert not any(map(is_private_name, ["Opacity", "Translation", "ModelReleaseID", "Geometry", "mxfile"]))
