"""The claims and tasks of the colour lesson's guide."""

import numpy as np
import pytest

from core.pixels.errors import compute_mean_squared_error
from core.run import Stop
from tests.support.guides import GuideSession


@pytest.fixture
def session():
    return GuideSession("colour")


def get_palette(session):
    return session.run_step.palette[:, :3].astype(int)


def repaint_image(session):
    return get_palette(session)[session.lesson.map_preview(session.run_step)]


def is_blue(colours):
    return colours[..., 2] > colours[..., :2].max(axis=-1) + 20


def test_step_1_two_colours_are_brown_and_tan(session):
    pixels = session.open_step(1).lesson.image.preview
    assert len(np.unique(pixels.reshape(-1, 3), axis=0)) > 50_000
    assert len(get_palette(session)) == 8
    assert session.set_setting("k", 3).view["answer"] is None
    assert session.set_setting("k", 2).view["answer"] == 0
    dark, light = get_palette(session)
    assert dark.sum() < 200 < 400 < light.sum()
    assert dark[0] > dark[1] > dark[2] and light[0] > light[1] > light[2]
    session.assert_quotes("over 50,000", "only 8")


def test_step_2_white_is_nearest_to_second_colour(session):
    palette = get_palette(session.open_step(2))
    first, second = np.linalg.norm(255 - palette, axis=1).round().astype(int)
    assert second < first
    session.assert_quotes(*(str(tuple(colour)) for colour in palette.tolist()))
    session.assert_quotes(f"{second} away from the second colour and {first} from the first")


def test_step_3_more_colours_lower_error_below_100(session):
    session.open_step(3).assert_quotes(f"With 4 colours, $E$ is {session.run_step.error:.0f}.")
    assert session.set_setting("k", 8).view["answer"] is None
    assert session.set_setting("k", 16).view["answer"] == 0
    error = session.run_step.error
    session.assert_quotes(f"With 16 colours, $E$ is {error:.0f}.", f"about {error**0.5:.0f},")


def test_step_4_first_step_gains_most_and_sample_predicts_full_error(session):
    lesson = session.open_step(4).lesson
    errors, image = [step.error for step in lesson.steps], lesson.image
    session.assert_quotes(
        f"$E$ is {errors[0]:.0f}.",
        f"takes $E$ to {errors[1]:.0f}.",
        f"other {len(errors) - 2} steps bring it to {errors[-1]:.0f}",
        f"{image.counts.sum():,.0f} of the {image.pixel_count:,} pixels",
    )
    assert errors[-4] - errors[-1] < 1 < errors[1] - errors[2]
    repainted = lesson.run.last.palette[lesson.map_preview(lesson.run.last)]
    assert compute_mean_squared_error(image.preview, repainted) == pytest.approx(errors[-1], rel=0.03)


def test_step_5_splitting_escapes_local_minimum(session):
    run = session.open_step(5).lesson.run
    assert run.stop == Stop.CONVERGED
    split_error = session.show_outcome(5).run_step.error
    assert split_error < 0.8 * run.last.error == 0.8 * session.lesson.pinned.run.last.error
    session.assert_quotes(f"$E = {run.last.error:.0f}$", f"ends at {split_error:.0f}.")


def test_step_6_six_colours_lose_blue(session):
    blue_mask = is_blue(session.open_step(6).lesson.image.preview.astype(int))
    session.assert_quotes(f"about {blue_mask.mean():.0%}")
    assert is_blue(repaint_image(session))[blue_mask].mean() > 0.85
    palette = get_palette(session.show_outcome(6))
    assert len(palette) == 6 and (palette[:, 2] <= palette[:, 0]).all()


def test_step_7_error_falls_and_file_grows_with_k(session):
    session.show_outcome(7)
    while session.send_actions(idle=True).reply["panel"]["stale"]:
        pass
    (error_chart,), (size_chart,) = session.reply["panel"]["blocks"][1]["columns"]
    errors, sizes = (chart["figure"]["traces"][0]["y"] for chart in (error_chart, size_chart))
    assert len(errors) == 8 and errors == sorted(errors, reverse=True) and sizes == sorted(sizes)
    assert session.reply["page"]["guide"]["next_lesson"] is None
