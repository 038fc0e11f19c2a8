"""The image pages. Each module is one page, and defines `show_page`."""
