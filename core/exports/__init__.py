"""File exports of a fitted lesson. panel.py lists them; the front end's render-export.js adds images."""
