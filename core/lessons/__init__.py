"""The lesson interface, and a package for each lesson. Nothing here depends on a session or a host."""
