"""Base classes and panels that several lessons share."""
