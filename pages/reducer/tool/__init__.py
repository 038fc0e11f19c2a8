"""The parts of the image reducer page."""
