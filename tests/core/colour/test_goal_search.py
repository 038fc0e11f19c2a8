"""Size and quality goals: a size limit never makes an image unrecognisable."""

import numpy as np
import pytest

from core.colour import load_image
from core.colour.convert import convert
from core.colour.options import Options
from core.colour.picture import Picture
from core.errors import InputError
from pages.reducer.images import load_sample

CAT, COFFEE = (Picture((load_image(load_sample(name).data)[::2, ::2].copy(),)) for name in ("cat", "coffee"))
RADIUS = np.hypot(*np.mgrid[-20:20, -20:20])
BADGE = Picture(
    (np.dstack([COFFEE.frames[0][:40, :40], np.clip(60 * (18 - RADIUS), 0, 255).astype(np.uint8)]),)
)


def get_conversion_error(pictures, **options):
    with pytest.raises(InputError) as error_info:
        convert(pictures, Options(**options))
    return error_info.value


def compute_luma_correlation(picture, result):
    """Return the correlation of brightness between source and result, or 0 if the result is uniform."""
    original, reduced = picture.frames[0].mean(axis=2), result.palette[result.indices[0], :3].mean(axis=2)
    return np.corrcoef(original.ravel(), reduced.ravel())[0, 1] if np.ptp(reduced) else 0


@pytest.mark.parametrize("method", [{}, {"space": "srgb"}, {"format": "gif"}], ids=str)
def test_unreachable_max_bytes_reports_smallest_size_that_preserves_images(method):
    pictures, options = [BADGE, CAT, COFFEE], {"share_palette": True, **method}
    error = get_conversion_error(pictures, max_bytes=1000, **options)
    assert error.code == "image.cannot_fit"

    min_bytes = error.values["smallest"]
    results = convert(pictures, Options(max_bytes=min_bytes, **options))
    assert len(results[error.values["picture"]].data) == max(len(r.data) for r in results) <= min_bytes
    assert min(map(compute_luma_correlation, pictures[1:], results[1:], strict=True)) > 0.8
    error = get_conversion_error(pictures, max_bytes=min_bytes - 1, **options)
    assert (error.code, error.values["smallest"]) == ("image.cannot_fit", min_bytes)


def test_max_bytes_that_needs_two_colours_raises_unless_k_is_2():
    size = len(convert([COFFEE], Options(2, space="srgb"))[0].data)
    assert get_conversion_error([COFFEE], max_bytes=size, space="srgb").code == "image.cannot_fit"
    assert len(convert([COFFEE], Options(2, max_bytes=size, space="srgb"))[0].palette) == 2


def test_max_bytes_may_reduce_text_scan_to_two_colours():
    rng = np.random.default_rng(0)
    ink = (rng.random((30, 40)) < 0.3).repeat(4, 0).repeat(4, 1)
    scan = Picture((np.where(ink, 30, 225).astype(np.uint8) + rng.integers(0, 20, ink.shape, np.uint8),))
    size = len(convert([scan], Options(2, space="srgb"))[0].data)
    assert len(convert([scan], Options(max_bytes=size, space="srgb"))[0].data) <= size


def test_unreachable_quality_reports_picture_index():
    uniform = Picture((np.zeros((50, 50, 3), np.uint8),))
    error = get_conversion_error([uniform, CAT, uniform], quality=60, share_palette=True)
    assert (error.code, error.values["picture"]) == ("image.cannot_reach_quality", 1)


@pytest.mark.parametrize(
    ("picture", "alpha", "has_note"), [(BADGE, 255, True), (BADGE, 128, False), (CAT, 255, False)]
)
def test_given_palette_without_partial_alpha_adds_hard_edges_note(picture, alpha, has_note):
    (result,) = convert([picture], Options(palette=((0, 0, 0, 255), (200, 100, 50, alpha))))
    assert [note.code for note in result.notes] == ["image.note.hard_edges"] * has_note
