"""The colour lesson: k-means on the pixels of a photo."""
