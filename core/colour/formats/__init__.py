"""Image file formats. Pillow decodes the pixel data; these modules handle the containers."""
