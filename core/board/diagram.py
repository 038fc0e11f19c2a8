"""The diagram of a neural network, which replaces the side chart. static/diagram.js draws it."""

from msgspec import Struct

from ..run import Floats
from .view import View


class Diagram(Struct, frozen=True):
    """The parts of the diagram that are the same at every step."""

    unit_names: list[list[str]]  # by layer, starting with the inputs
    layer_titles: list[str]
    output_colours: list[str]  # empty unless each output has its own
    bounds: View  # the region that each unit's thumbnail covers
    thumbnail_size: tuple[int, int]  # columns and rows; a thumbnail with one row is a graph against x
    text: dict[str, str]  # `hint`, `keys`, and the templates `weight`, `unit` and `input`


class DiagramFrame(Struct, frozen=True):
    """The parameters and activations at one step."""

    weights: list[Floats]  # shape (n_units, n_inputs) for each layer after the first
    biases: list[Floats]
    thumbnails: bytes  # int8 activations of every unit in order, top row first; ±127 is the full colour
