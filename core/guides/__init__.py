"""Guides: their Markdown format, the goals that they check, and the built-in course."""
