"""The algorithms' source code, as a listing to read or a standalone script."""
