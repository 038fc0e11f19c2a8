"""Speed of `read_table` against pandas, which is given the format: python -m benchmarks.tables"""

import io
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from core.tables import read_table

Reader = Callable[[io.BytesIO], pd.DataFrame]
REPEAT_COUNT = 3


def create_table(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "date": np.datetime64("2000-01-01") + rng.integers(9_000, size=row_count),
            "sales": rng.gamma(2, 900, row_count).round(2),
            "rate": rng.normal(size=row_count).round(6),
            "shop": rng.choice(["North", "South", "Café"], row_count),
        }
    )


def create_files(table: pd.DataFrame) -> dict[str, tuple[bytes, Reader]]:
    table.to_excel(workbook := io.BytesIO(), index=False)
    european = table.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    read_csv = partial(pd.read_csv, parse_dates=["date"])
    return {
        "CSV": (table.to_csv(index=False).encode(), read_csv),
        "CSV, semicolons and decimal commas": (
            european.encode("cp1252"),
            partial(read_csv, sep=";", decimal=",", date_format="%d.%m.%Y", encoding="cp1252"),
        ),
        "XLSX": (workbook.getvalue(), partial(pd.read_excel, engine="calamine")),
    }


def measure_seconds(read: Reader, data: bytes, expected: pd.DataFrame) -> float:
    start = time.process_time()
    table = read(io.BytesIO(data))
    elapsed = time.process_time() - start
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, check_exact=True)
    return elapsed


def main() -> None:
    print("| file | rows | Fitscope (s) | pandas (s) | Fitscope / pandas |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for row_count in (20_000, 200_000):
        table = create_table(row_count)
        for name, (data, read_with_pandas) in create_files(table).items():
            timings = [
                [measure_seconds(read, data, table) for read in (read_table, read_with_pandas)]
                for _ in range(REPEAT_COUNT)
            ]
            seconds, baseline = np.min(timings, axis=0)
            print(
                f"| {name} | {row_count:,} | {seconds:.3f} | {baseline:.3f} | {seconds / baseline:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
