import re

import numpy as np
import pandas as pd
import pytest

from core import sales
from core.board import scene
from core.board.points import Points
from core.board.view import View
from core.export_csv import to_csv
from core.exports.script import build_script
from core.lessons.blocks import Caution, Columns, Controls, Download
from core.lessons.sales import panels
from core.lessons.sales.lesson import Sales
from core.session.own_data import table_import
from core.session.own_data.table import File
from core.session.persistence import link, serialization
from core.session.workspace import Workspace
from core.text import translate
from tests.support.arithmetic import approx_caption
from tests.support.lessons import (
    FakeClient,
    describe_step,
    get_points,
    render_scene,
    run_experiment,
    set_handles,
    toggle_pin,
)
from tests.support.sales_data import (
    format_transactions_csv,
    make_daily_sales,
    make_monthly_sales,
    make_transactions,
)
from tests.support.uploads import parse_csv, upload_table

NUMBER = r"([\d.]+(?:e−?\d+)?)"


@pytest.fixture
def controller():
    return Workspace().get_controller("sales")


def get_experiment_lesson(controller, name):
    run_experiment(
        controller, next(experiment for experiment in Sales.experiments if experiment.name == name)
    )
    return controller.get_lesson("en")


def load_points(controller, x, t, dates=False):
    xy = np.column_stack([x, t]).astype(float)
    points = Points(
        xy, np.zeros(len(xy), int), View.from_points(xy), ("when", "sold"), has_dates=dates, is_private=True
    )
    controller.record_state(controller.state.with_points(points))


def create_month_days(count):
    return (np.datetime64("2020-01") + np.arange(count)).astype("datetime64[D]").astype(float)


def build_downloads(controller):
    """Return the CSVs of the default forecast, the polynomial's forecast, and the polynomial's test."""
    return [block.create_content() for block in get_panel_blocks(controller) if isinstance(block, Download)]


def get_panel_blocks(controller):
    parts = [
        block
        for block in panels.build_forecast_panel(controller.get_lesson("en"), None)
        if isinstance(block, Columns)
    ]
    return [block for part in parts for column in part.columns for block in column]


def get_panel_text(controller):
    """Return the panel's text without its Markdown escapes."""
    texts = (getattr(block, "text", block) for block in get_panel_blocks(controller))
    return re.sub(r"[\\\u2060]", "", " ".join(text for text in texts if isinstance(text, str)))


def test_caption_errors_match_independent_fit(controller):
    controller.set_setting("degree", 6)
    lesson = controller.get_lesson("en")
    t = lesson.points.xy[:, 1]
    i, n = np.arange(len(t)), len(t) - 48
    for step in lesson.steps:
        phi = np.hstack([np.eye(12)[i % 12], np.vander(i / n, step.number + 1)[:, :-1]])
        residuals = phi @ np.linalg.lstsq(phi[:n], t[:n])[0] - t
        caption = describe_step(lesson, step)
        sums = np.array(re.findall(rf"√\({NUMBER} / (\d+)\) = {NUMBER}", caption), float)
        for (squares, count, error), part in zip(sums, (residuals[:n], residuals[n:]), strict=True):
            assert (squares, count) == (approx_caption(part @ part), len(part))
            assert error == approx_caption(np.sqrt(squares / count))
        repeated = np.tile(t[n - 12 : n], 4) - t[n:]
        baseline = float(re.search(rf"\(dotted\) misses by {NUMBER},", caption)[1])
        assert baseline == approx_caption(np.sqrt(np.mean(repeated**2)))
        is_covered = (step.band.low <= t[n:]) & (t[n:] <= step.band.high)
        assert f"held {is_covered.sum()} of 48" in caption


def test_default_error_chart_shows_overfitting(controller):
    lesson = controller.get_lesson("en")
    future, past, *_ = lesson.get_criterion_chart().series
    assert np.all(np.diff(past.y) <= 0)
    assert future.y[10] > 10 * min(future.y)
    expected = translate("sales.stop.overfit", best=np.argmin(future.y), max_degree=10)
    assert lesson.describe_stop_reason()[0] == expected
    assert translate("sales.credit") in lesson.get_footnote()


def test_hint_mentions_cutoff_only_if_it_can_be_dragged(controller):
    for beyond in (False, True):
        controller.set_setting("beyond", beyond)
        renderer = controller.get_renderer("en")
        assert renderer.get_hint().startswith("Drag") == (renderer.get_handles() is not None) != beyond


@pytest.mark.parametrize(
    ("name", "value", "shares_axis"),
    [("degree", 1, True), ("period", "week", False), ("combine", "mean", False)],
)
def test_pinned_error_shares_axis_only_in_same_unit(controller, name, value, shares_axis):
    days = np.repeat(np.arange(19_000.0, 19_400), 2)
    load_points(controller, days, np.random.default_rng(0).uniform(5, 10, len(days)), dates=True)
    toggle_pin(controller)
    controller.set_setting(name, value)
    colours = [series.colour for series in controller.get_lesson("en").get_criterion_chart().series]
    assert ("pinned" in colours) == shares_axis


def test_degree_experiment_overfits(controller):
    lesson = get_experiment_lesson(controller, "degree")
    high, low = lesson.run.last, lesson.pinned.run.last
    assert (high.number, low.number) == (10, 4)
    assert high.past_error < low.past_error
    assert high.future_error > 10 * low.future_error


def test_season_experiment_lowers_both_errors(controller):
    lesson = get_experiment_lesson(controller, "season")
    seasonal, plain = lesson.run.last, lesson.pinned.run.last
    assert seasonal.past_error < plain.past_error
    assert seasonal.future_error < plain.future_error
    years = lesson.points.xy[9:-9, 1].reshape(-1, 12)
    assert np.all(years[:, 11] > years.mean(axis=1))


def test_baseline_experiment_beats_linear_trend(controller):
    lesson = get_experiment_lesson(controller, "baseline")
    assert len(lesson.result.actual) == 24
    assert lesson.run.last.future_error > 2 * lesson.result.baseline_error
    assert lesson.degree_sweep.run.steps[2].future_error < lesson.result.baseline_error


def test_band_experiment_shows_textbook_undercoverage(controller):
    lesson = get_experiment_lesson(controller, "band")
    assert lesson.run.last.textbook_band.is_covered.mean() < 0.5
    assert lesson.run.last.band.is_covered.mean() == 1
    back_tested, textbook = (
        bar.fraction for bar in next(panels.build_band_panel(lesson, None)).columns[0][1:3]
    )
    assert textbook < 0.8 < 0.9 < back_tested


def test_beyond_experiment_forecasts_past_last_date(controller):
    lesson = get_experiment_lesson(controller, "beyond")
    assert len(lesson.result.past_x) == len(lesson.points)
    assert "for 2019-09" in lesson.get_caption(lesson.run.last)
    assert lesson.axes.default_bounds.contains(
        View.from_points(np.column_stack([lesson.result.future_x, lesson.run.last.forecast]))
    )


@pytest.mark.parametrize(("x", "expected_count"), [(-1e100, 4), (10_000, 182), (1e100, 426)])
def test_cutoff_handle_stays_within_bounds(controller, x, expected_count):
    set_handles(controller, np.array([[x, 0.0]]))
    lesson = controller.get_lesson("en")
    assert len(lesson.result.past_x) == expected_count
    assert (
        lesson.axes.default_bounds.x0 < lesson.get_handles().positions[0, 0] < lesson.axes.default_bounds.x1
    )


def test_downloads_forecast_from_all_points(controller):
    def compute_sales(i):
        return 100 + 2 * i + 30 * (i % 12 == 11)

    load_points(controller, create_month_days(48), compute_sales(np.arange(48)), dates=True)
    controller.set_setting("ahead", "18")
    default = sales.predict(sales.to_dates(create_month_days(48)), compute_sales(np.arange(48)), 18)
    assert [
        float(row["Forecast of sold"]) for row in parse_csv(build_downloads(controller)[0])
    ] == default.forecast.round(2).tolist()
    forecast = parse_csv(build_downloads(controller)[1])
    assert [row["Date"] for row in forecast[::17]] == ["2024-01-01", "2025-06-01"]
    assert [float(row["Forecast of sold"]) for row in forecast] == pytest.approx(
        compute_sales(np.arange(48, 66))
    )
    test = parse_csv(build_downloads(controller)[2])
    assert [float(row["Actual"]) for row in test] == compute_sales(np.arange(36, 48)).tolist()
    assert controller.get_lesson("en").get_footnote() == ""


@pytest.mark.parametrize("seasonal", [False, True])
def test_plotted_errors_match_step_errors(controller, seasonal):
    controller.set_setting("degree", 12)
    controller.set_setting("seasonal", seasonal)
    lesson = controller.get_lesson("en")
    future, past, *_ = lesson.get_criterion_chart().series
    assert past.y == pytest.approx([step.past_error for step in lesson.steps])
    assert future.y == pytest.approx([step.future_error for step in lesson.steps])


def test_mid_month_point_keeps_series_monthly(controller):
    x = np.append(create_month_days(36), create_month_days(36)[-3] + 16)
    load_points(controller, x, x, dates=True)
    forecast = parse_csv(build_downloads(controller)[0])
    assert [row["Date"] for row in forecast[:3]] == ["2023-01-01", "2023-02-01", "2023-03-01"]


def test_displayed_default_forecast_errors_match_predict(controller):
    lesson = controller.get_lesson("en")
    x, t = lesson.points.xy.T
    residuals = sales.predict(sales.to_dates(x[:-48]), t[:-48], 48).forecast - t[-48:]
    error = float(re.search(rf"\(gold\) by {NUMBER}\.", describe_step(lesson, lesson.run.last))[1])
    assert error == approx_caption(np.sqrt(np.mean(residuals**2)))
    ends = np.linspace(213, 401, 8).astype(int) + 1
    residuals = np.array(
        [sales.predict(sales.to_dates(x[:n]), t[:n], 24).forecast - t[n : n + 24] for n in ends]
    )
    default, curve = map(
        float,
        re.search(rf"\*\*{NUMBER}\*\*, the polynomial by {NUMBER},", get_panel_text(controller)).groups(),
    )
    assert default == pytest.approx(np.sqrt(np.mean(residuals**2)), rel=1e-3)
    assert default < curve
    assert translate("sales.forecast.rationale") in get_panel_text(controller)


def test_panel_reports_only_weekly_season_for_one_year_of_days(controller):
    dates, amounts = make_daily_sales(365)
    load_points(controller, dates.astype(float), amounts, dates=True)
    expected = f"{translate('sales.seasons.week.fitted')} {translate('sales.seasons.year.absent')}"
    assert get_panel_text(controller).count(expected) == 2


def test_polynomial_band_is_bounded_for_two_years_of_days(controller):
    dates, amounts = make_daily_sales(731)
    load_points(controller, dates.astype(float), amounts, dates=True)
    controller.set_setting("beyond", True)
    band = controller.get_lesson("en").run.last.band
    assert 0 <= band.low.min() < band.high.max() < 2 * amounts.max()


@pytest.mark.parametrize(("period", "first_date", "days"), [("auto", "07-19", 1), ("week", "07-15", 7)])
def test_transactions_are_forecast_by_selected_period(controller, period, first_date, days):
    table_import.import_file(controller, File("till.csv", format_transactions_csv(*make_transactions(200))))
    controller.set_setting("period", period)
    forecast = parse_csv(build_downloads(controller)[0])
    assert forecast[0]["Date"] == f"2024-{first_date}"
    assert {float(row["Forecast of Total (£)"]) for row in forecast} == {200 * days}
    note = translate("forecast.incomplete_last_period", start="2024-07-15")
    assert (note in get_panel_text(controller)) == (period == "week")
    predictions = controller.get_lesson("en").get_predictions()
    for name in ("Actual for the whole period", "f for the whole period"):
        assert np.flatnonzero(predictions[name] == 200 * days).tolist() == [
            *range(0, 200 // days * days * 20, 20 * days)
        ]
        assert np.nansum(predictions[name]) == 200 // days * days * 200
    assert np.sum(predictions["Fitted or forecast"] == "left out") == 200 % days * 20


def test_season_setting_resets_when_data_changes(controller):
    def create_file(name):
        return File(
            name, ("n,sold,cost\n" + "".join(f"{i},{i % 7 + 5},{i * i}\n" for i in range(40))).encode()
        )

    table_import.import_file(controller, create_file("one.csv"))
    controller.set_setting("season", "7")
    table_import.set_selection(controller, "y", "cost")
    assert controller.state.setting_values["season"] == "7"
    table_import.import_file(controller, create_file("two.csv"))
    assert controller.state.setting_values["season"] == "auto"
    controller.undo()
    assert controller.state.setting_values["season"] == "7"
    controller.set_setting("example", "cafes")
    assert controller.state.setting_values["season"] == "auto"


def test_default_bounds_cover_aggregated_totals(controller):
    load_points(controller, np.repeat(create_month_days(30), 5), np.arange(150) + 100, dates=True)
    controller.set_setting("combine", "sum")
    lesson = controller.get_lesson("en")
    assert lesson.series.t[-1] == 245 + 246 + 247 + 248 + 249 < lesson.axes.default_bounds.y1


@pytest.mark.parametrize("seed", range(25))
def test_random_series_renders_and_script_reproduces_forecast(controller, seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([6, 9, 30, 80, 400])
    x = [
        create_month_days(count),
        19_000 + np.arange(count),
        np.arange(count) / 4,
        rng.uniform(0, 9, count).round(1),
    ]
    load_points(
        controller,
        x[seed % 4],
        rng.normal(50, 5, count) * 10.0 ** rng.integers(-4, 7),
        dates=seed % 4 < 2,
    )
    for name, values in {"degree": [0, 3, 6], "beyond": [False, True], "combine": ["mean", "sum"]}.items():
        controller.set_setting(name, rng.choice(values).item())
    lesson = controller.get_lesson("ja" if seed % 2 else "en")
    frames = scene.build_frames(lesson, scene.get_initial_render_bounds(lesson), range(len(lesson.steps)))
    assert render_scene(lesson)["stop_reason"]
    assert all("nan" not in frame["caption"] for frame in frames.values())
    assert all(
        lesson.probe_point(lesson.run.last, corner)[0] for corner in lesson.axes.default_bounds.corners
    )
    script, namespace = (
        lesson.create_script(),
        vars(lesson.source_module) | {"points": lesson.points.xy, "exclusion": sales.exclusion},
    )
    exec(script.code, namespace)
    assert namespace["result"] == pytest.approx(script.result, rel=1e-6)


def get_markers(controller, symbol):
    lesson = controller.get_lesson("en")
    layers = lesson.draw_background(lesson.axes.default_bounds)
    return [xy.tolist() for layer in layers if getattr(layer, "symbol", "") == symbol for xy in layer.xy]


def test_excluded_points_are_reported_marked_and_restorable(controller):
    dates, amounts, expected = make_monthly_sales(40)
    amounts[36:] *= [0.15, 0, 0, 0]
    upload_table(controller, to_csv({"Month": dates, "Sales": amounts}))

    def get_mean_forecast():
        return np.mean([float(row["Forecast of Sales"]) for row in parse_csv(build_downloads(controller)[0])])

    assert sorted(get_markers(controller, "circle")) == get_points(controller).xy[36:].tolist()
    assert "2022-01" in controller.get_lesson("en").describe_stop_reason()[0]
    assert translate("forecast.outliers", count=1, dates="2022-01") in get_panel_text(controller)
    assert Controls(["keep_outliers"]) in get_panel_blocks(controller)
    assert get_mean_forecast() == pytest.approx(expected.mean(), rel=0.1)
    default, polynomial = (
        [float(row["Forecast of Sales"]) for row in parse_csv(content)]
        for content in build_downloads(controller)[:2]
    )
    assert default == pytest.approx(sales.predict(dates, amounts, len(default)).forecast, abs=0.01)
    assert polynomial == pytest.approx(default, rel=0.15)
    exec(build_script(controller.get_lesson("en")), namespace := {"__name__": __name__})
    assert namespace["result"] == pytest.approx(controller.get_lesson("en").run.last.forecast)
    controller.set_setting("keep_outliers", True)
    assert (get_markers(controller, "circle"), get_mean_forecast() < 500) == ([], True)
    upload_table(controller, to_csv({"Month": dates, "Sales": amounts}))
    assert not controller.state.setting_values["keep_outliers"]


def test_upload_selects_pan_tool_and_drawn_points_are_marked():
    client = FakeClient("sales")
    assert client.send_actions({"do": "choose", "tool": "draw", "label": 0})["state"]["tool"] == "draw"
    dates, amounts = make_daily_sales(60)
    upload_table(client.controller, to_csv({"Day": dates, "Sales": amounts, "Cost": amounts / 2}))
    assert client.send_actions()["state"]["tool"] == "pan"
    client.send_actions({"do": "choose", "tool": "draw", "label": 0})
    client.add_point(19_400, 700)
    for column in ("Cost", "Sales"):
        table_import.set_selection(client.controller, "y", column)
    restored = serialization.open_saved_lesson(
        Workspace(), link.decode_link(client.send_actions()["links"]["full"])
    )
    for controller in (client.controller, restored):
        assert get_markers(controller, "diamond") == [[19_400, 700]]
        assert any(isinstance(block, Caution) for block in get_panel_blocks(controller))


@pytest.mark.parametrize(
    ("file_timezone", "expected"), [("UTC", "America/Los_Angeles"), ("Asia/Tokyo", None)]
)
def test_only_utc_times_are_converted_to_browser_timezone(controller, file_timezone, expected):
    times, amounts = make_transactions(28, "1111100")
    timestamps = pd.Series(times).dt.tz_localize(expected or file_timezone).dt.tz_convert(file_timezone)
    content = to_csv({"Time": timestamps.map(pd.Timestamp.isoformat), "Total": amounts})
    upload_table(controller, content, browser_timezone="America/Los_Angeles")
    assert (
        table_import.get_parsed_table(controller, controller.state.table).type_options["timezone"] == expected
    )
    assert controller.get_lesson("en").series.t[:7].tolist() == [200] * 5 + [0, 0]
    table_import.set_option(controller, "timezone", "Europe/Paris" if expected else "America/Los_Angeles")
    assert controller.get_lesson("en").series.t[:7].tolist() != [200] * 5 + [0, 0]
