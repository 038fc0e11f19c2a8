"""Palette selection: k-means on a weighted histogram of the pixels' colours."""
