"""Synthetic sales data, whose true mean is known."""

import numpy as np

WEEKDAY_FACTORS = np.array([0.8, 0.8, 0.9, 1.0, 1.3, 1.5, 0.7])  # from Monday


def make_daily_sales(day_count, seed=0):
    """Return dates from Monday 2 January 2023, and amounts with a trend and weekly and yearly seasons."""
    day = np.arange(day_count)
    mean = (600 + 0.3 * day) * WEEKDAY_FACTORS[day % 7] * (1 + 0.2 * np.sin(2 * np.pi * day / 365.25))
    return np.datetime64("2023-01-02") + day, np.round(
        mean * np.random.default_rng(seed).lognormal(0, 0.1, day_count)
    )


def make_transactions(day_count, weekmask="1111111"):
    """Return the times and amounts of 20 sales of 10 per open day, 9:00–18:00, from Monday 2024-01-01."""
    dates = np.datetime64("2024-01-01") + np.arange(day_count)
    dates = dates[np.is_busday(dates, weekmask)]
    minutes = 540 + 27 * np.arange(20) + np.random.default_rng(0).integers(27, size=(len(dates), 20))
    timestamps = (dates[:, None] + minutes.astype("timedelta64[m]")).ravel()
    return timestamps, np.full(len(timestamps), 10.0)


def format_transactions_csv(timestamps, amounts):
    rows = (
        f"{1000 + i},{str(timestamp).replace('T', ' ')},{1 + i % 4},{amount / 6:.2f},£{amount:.2f}\n"
        for i, (timestamp, amount) in enumerate(zip(timestamps, amounts, strict=True))
    )
    return ("Receipt,Time,Items,Sales tax,Total\n" + "".join(rows)).encode()


def make_monthly_sales(month_count, seed=0):
    """Return the months from January 2019, their noisy amounts, and the true means of the next 12."""
    mean = 1000 * (1 + 0.3 * np.sin(np.arange(month_count + 12) * np.pi / 6))
    amounts = mean[:-12] * np.random.default_rng(seed).normal(1, 0.04, month_count)
    return np.datetime64("2019-01") + np.arange(month_count).astype("timedelta64[M]"), amounts, mean[-12:]
