"""Fuzz test: reading and forecasting an arbitrary file raises no exception other than InputError."""

import io
import random
import zipfile
from collections import Counter
from contextlib import suppress
from datetime import date

import numpy as np
import openpyxl
import pytest

from core import sales
from core.errors import InputError
from core.export_csv import to_csv
from core.tables import extract_points, guess_columns, notes, read_table, with_joined_date

ITERATION_COUNT = 60
CELL_POOLS = [
    pool.split("|")
    for pool in (
        "1|-2.5|0|7|3.25|1e3|12|40.5",
        "1,5|1.234|1,234|(4)|4-|$3|5%|１２|1e999|∞|-inf|.5|5.|1 200|1e-320",
        "2024-01-31|1/2/2024|31/12/99|Jan-24|Feb 29|2 Jan|2024Q1|2024-W53|99/99/99|令和元年5月|2024-02-30",
        "20240131|45000|2024.01|2024-01-01 25:61|1.1.00 1:00 pm|1000-01-01|2999-12-31|0/0/00",
        "a|b|Total|Subtotal|a average|NA||-|x|date|year|month|=1|{x}|(kg)|é|売上|# c|İ|ſep 2024|٣",
    )
]
NOISE = [*"\"',;\t|\n\r \0.-()%$\ufeff\u2028\x1b", "sep=", "e", "9" * 30]
XML_NOISE = [*'<>"/&', "0", "9999999999", "-1", "1e400", "XFD", ' t="s"', ' t="d"', ' s="1"', "<c>", "<row>"]


def mutate_text(text, noise, rng, max_mutations):
    for _ in range(rng.randint(0, max_mutations)):
        index = rng.randint(0, len(text))
        text = text[:index] + rng.choice(noise) + text[index + rng.choice([0, 0, 1, 5]) :]
    return text


def generate_text_file(rng):
    pools = [
        rng.sample(rng.choice([CELL_POOLS[0], *CELL_POOLS]), rng.randint(1, 8))
        for _ in range(rng.randint(1, 4))
    ]
    if rng.random() < 0.4:  # so that enough files have something to forecast
        pools = [[str(number) for number in range(100)]] * 2 + pools[: rng.randint(0, 1)]
    rows = [[rng.choice(CELL_POOLS[-1]) for _ in pools] for _ in range(rng.randint(0, 2))]
    rows += [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(0, 30))]
    text = mutate_text("\n".join(map(rng.choice(",;\t |").join, rows)), NOISE, rng, 3)
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-16", "cp932", "cp1252"]), errors="replace")


def generate_workbook(rng):
    workbook = openpyxl.Workbook()
    for row in [
        ["date", "y", "t"],
        *([date(2024, month, 1), month / 8, rng.choice(CELL_POOLS[-1])] for month in range(1, 9)),
    ]:
        workbook.active.append(row)
    workbook.save(saved := io.BytesIO())
    with (
        zipfile.ZipFile(saved) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target,
    ):
        mutated_name = rng.choice([*source.namelist(), *["xl/worksheets/sheet1.xml"] * 10])
        for name in source.namelist():
            target.writestr(
                name, mutate_text(source.read(name).decode(), XML_NOISE, rng, 2 * (name == mutated_name))
            )
    data = bytearray(file.getvalue())
    if rng.random() < 0.3:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def run_pipeline(data, rng, stage_counts):
    table = read_table(
        data,
        day_first=rng.choice([None, True, False]),
        decimal=rng.choice([None, ".", ","]),
        year=rng.choice([None, False, 2023]),
        leave_out=rng.sample(["A", "B", "x", "date"], 2),
    )
    assert len(table) and all(note.sentence("ja") for note in notes(table))
    stage_counts["table"] += 1
    table = with_joined_date(table)
    to_csv(dict(table.items()))
    guess = guess_columns(table, rng.random() < 0.3)
    points = extract_points(table, guess.x, guess.y, guess.label)
    assert np.isfinite(points.xy).all()
    stage_counts["points"] += 1
    series = sales.make_series(*points.xy.T, is_date=points.x.is_date)
    result = sales.forecast_polynomial(
        series, rng.choice(series.x), rng.randint(0, 12), seasonal=rng.random() < 0.5
    )
    assert np.isfinite(result.run.last.forecast).all()
    to_csv(result.to_columns())
    default = sales.predict_series(series, len(result.past_x), result.future_x)
    assert np.isfinite([default.low, default.forecast, default.high]).all()
    stage_counts["forecast"] += 1


@pytest.mark.parametrize(
    ("generate_file", "iteration_count"),
    [(generate_text_file, 3 * ITERATION_COUNT), (generate_workbook, ITERATION_COUNT)],
)
def test_random_file_raises_only_input_error(generate_file, iteration_count, fuzz_seed):
    stage_counts = Counter()
    for seed in range(fuzz_seed * iteration_count, (fuzz_seed + 1) * iteration_count):
        rng = random.Random(seed)
        data = generate_file(rng)
        try:
            with suppress(InputError):
                run_pipeline(data, rng, stage_counts)
        except Exception as error:
            error.add_note(f"{generate_file.__name__}, seed {seed}")
            raise
    # Rejecting every file must not pass. The thresholds leave a margin for any seed.
    assert stage_counts["table"] > 0.3 * iteration_count
    assert stage_counts["points"] > 0.1 * iteration_count
    assert stage_counts["forecast"] > 0.02 * iteration_count
