"""A neural network that fits a curve."""
