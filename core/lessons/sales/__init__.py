"""The sales forecasting lesson."""
