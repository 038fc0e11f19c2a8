"""The claims of the sales forecast guide."""

import numpy as np
import pytest
from numpy.polynomial import Legendre

from core.sales.band import COVERAGE
from core.session.guided_steps import CORRECT_ANSWER
from tests.support.guides import GuideSession


@pytest.fixture
def session():
    return GuideSession("sales")


def compute_rms(residuals):
    return np.sqrt(np.mean(np.square(residuals)))


def drag_cutoff(session, date):
    return session.send_actions({"do": "start", "grips": [[int(np.datetime64(date, "D").astype(int)), 0.5]]})


def get_future_errors(lesson):
    return np.array([step.future_error for step in lesson.degree_sweep.run.steps])


def test_step_1_earlier_cutoff_refits_to_shorter_past(session):
    before = session.open_step(1).lesson
    assert "A$ billion" in before.axes.axis_names[1]
    assert set(np.diff(before.series.x)) == {28, 29, 30, 31}
    assert drag_cutoff(session, "2008-01-01").view["answer"] is None
    after = drag_cutoff(session, "2002-01-01").lesson
    assert session.view["answer"] == CORRECT_ANSWER
    assert after.result.past_x.max() <= after.cutoff < after.result.future_x.min()
    assert len(after.result.actual) > len(before.result.actual)
    assert after.run.last.fitted[-1] != pytest.approx(before.run.last.fitted[len(after.result.past_x) - 1])


def test_step_2_seasonal_term_improves_forecast(session):
    lesson, plain = session.open_step(2).lesson, session.run_step
    t, past_count = lesson.series.t, len(lesson.result.past_x)
    decembers = np.flatnonzero(lesson.series.x.astype("M8[D]").astype("M8[M]").astype(int) % 12 == 11)
    assert np.all(t[decembers] > np.maximum(t[decembers - 1], t[decembers + 1]))
    trend = Legendre.fit(np.arange(past_count), t[:past_count], plain.number)
    plain_error = compute_rms(trend(np.arange(past_count, len(t))) - t[past_count:])
    seasonal = session.show_outcome(2).run_step
    assert plain.future_error == pytest.approx(plain_error, rel=1e-3)
    assert seasonal.future_error < plain_error
    session.assert_quotes(f"from {plain.future_error:.3f} to {seasonal.future_error:.3f}")
    season = seasonal.fitted - seasonal.trend(lesson.series.to_position(lesson.result.past_x))
    assert season[12:] == pytest.approx(season[:-12], abs=0.01)


def test_step_3_rms_error_weights_large_residuals(session):
    lesson, step = session.open_step(3).lesson, session.run_step
    residuals = np.array([0, 0, 0, 4])
    assert dict(session.view["choices"])[CORRECT_ANSWER] == f"{compute_rms(residuals):g}"
    past, future = np.split(np.append(step.fitted, step.forecast) - lesson.series.t, [len(step.fitted)])
    assert [step.past_error, step.future_error] == pytest.approx([compute_rms(past), compute_rms(future)])
    assert len(past) != len(future)
    session.assert_quotes(
        f"squares average {np.mean(residuals**2):g}",
        f"only {residuals.mean():g}",
        f"{step.past_error:.3f} billion dollars on the past and {step.future_error:.3f} on the future",
    )


def test_step_4_degree_4_has_lowest_future_error(session):
    past, future = (
        next(s.y for s in session.open_step(4).lesson.get_criterion_chart().series if s.name == name)
        for name in ("Past", "Future")
    )
    best_degree = int(np.argmin(future))
    assert np.all(np.diff(past) < 0)
    session.assert_quotes(f"Degree {best_degree} misses the future by {min(future):.3f}")
    assert session.set_setting("degree", best_degree - 1).view["answer"] is None
    assert session.set_setting("degree", best_degree).view["answer"] == CORRECT_ANSWER


def test_step_5_degree_10_departs_most_at_end_of_forecast(session):
    low, high = session.open_step(5).run_step, session.show_outcome(5).lesson.run.last
    session.assert_quotes(
        f"Degree {high.number} fits the past a little better than degree {low.number}",
        f"{high.past_error:.3f} instead of {low.past_error:.3f}",
        f"{high.future_error:.2f} instead of {low.future_error:.3f}",
    )
    gaps = np.abs(np.append(high.fitted - low.fitted, high.forecast - low.forecast))
    assert gaps.argmax() == len(gaps) - 1 and gaps[-1] > 10 * gaps[: len(low.fitted) + 3].max()
    assert high.forecast[-1] < high.fitted[-1] / 10
    assert compute_rms(high.fitted - low.fitted) < 0.05


def test_step_6_only_degrees_1_to_3_beat_baseline(session):
    lesson = session.open_step(6).lesson
    last_year = lesson.series.t[: len(lesson.result.past_x)][-12:]
    baseline_error = compute_rms(np.resize(last_year, len(lesson.result.actual)) - lesson.result.actual)
    assert lesson.result.baseline_error == pytest.approx(baseline_error)
    session.assert_quotes(
        f"in {np.datetime64(int(lesson.cutoff), 'D').astype('M8[Y]')}",
        f"baseline misses by {baseline_error:.2f}",
        f"degree {session.run_step.number}, misses by {session.run_step.future_error:.2f}",
    )
    assert np.flatnonzero(get_future_errors(lesson) < baseline_error).tolist() == [1, 2, 3]
    assert session.set_setting("degree", 0).view["answer"] is None
    for degree in (1, 2, 3):
        assert session.open_step(6).set_setting("degree", degree).view["answer"] == CORRECT_ANSWER


def test_step_7_band_widens_past_last_date(session):
    assert session.open_step(7).set_setting("textbook", True).view["answer"] is None
    lesson, step = session.set_setting("beyond", True).lesson, session.run_step
    assert session.view["answer"] == CORRECT_ANSWER
    assert len(lesson.result.past_x) == len(lesson.points) and step.future_error is None
    widths = step.band.high - step.band.low
    assert np.all(np.diff(widths) > -1e-9) and widths[-1] > 1.2 * widths[0]
    assert len(lesson.default_forecast.forecast) == len(step.forecast)
    session.assert_quotes(f"cover {COVERAGE:.0%}", f"**{lesson.translate('setting.beyond')}**")


def test_step_8_back_tests_select_better_degree_than_past_error_or_one_cutoff(session):
    lesson = session.open_step(8).lesson
    sweep = lesson.degree_sweep.run.steps
    results = [
        lesson.compute_forecast(cutoff, degree=len(sweep) - 1, back_tests=False)
        for cutoff in lesson.series.x[-168:-48:24]
    ]
    errors = np.array([[step.future_error for step in result.run.steps] for result in results])
    beats_baseline = np.all(errors.T < [result.baseline_error for result in results], axis=1)
    assert beats_baseline[lesson.run.last.number]
    assert not beats_baseline[np.argmin([step.past_error for step in sweep])]
    assert not beats_baseline[get_future_errors(lesson).argmin()]
