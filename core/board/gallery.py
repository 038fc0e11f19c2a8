"""Thumbnails of several models, above a table of their scores. static/gallery.js draws them."""

from msgspec import Struct

from .layers import Layer


class Tile(Struct, frozen=True):
    lesson: str  # opened by a click
    title: str
    link_label: str  # describes what a click does
    version: str  # changes whenever `layers` does
    layers: list[Layer]
    cells: list[str]  # the model's row of the table
    is_best: bool


class Gallery(Struct, frozen=True):
    """Replaces the side chart. The tile whose index is that of the current step is highlighted."""

    tiles: list[Tile]
    headings: list[str]
