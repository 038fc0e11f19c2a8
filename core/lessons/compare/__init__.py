"""The four classifiers, side by side."""
