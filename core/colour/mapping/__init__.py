"""Mapping of pixels to palette entries, with or without dithering."""
