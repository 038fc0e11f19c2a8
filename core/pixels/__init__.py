"""k-means on an image's pixels, with NumPy alone. core/colour has the fast reducer, which the site lacks."""
