"""Colour quantisation by k-means. docs/colour-method.md describes the method."""

from .clustering.colour_survey import Survey, survey
from .clustering.palette_selection import Event, Step, choose_palette
from .convert import Result, animated_gif, convert, trade_offs
from .load import load_image, load_picture, read_header
from .mapping.remap import mean_squared_error, remap
from .options import Options
from .palettes import read_palette, write_palette
from .picture import Picture
from .reduce import Reduction, reduce_colours, reduce_together
from .smaller import SmallerFile, smaller_file
from .warmup import warm_up
