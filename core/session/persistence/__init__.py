"""Serialisation of lesson states to links, lesson files and browser storage."""
