"""Gradient descent on a straight line."""
