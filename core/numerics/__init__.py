"""Numerical support for the algorithms: stability under rounding, and faster variants for large tables."""
