"""Time-series forecasting: the lesson's polynomial model, and the default forecast (blend.py)."""

from .exclusion import drop_outliers
from .polynomial_forecast import (
    MIN_HISTORY_LENGTH,
    Band,
    Forecast,
    Step,
    forecast_polynomial,
    get_default_horizon,
    load_cafes,
)
from .prediction import Prediction, predict, predict_series
from .series import Series, make_series, to_dates
