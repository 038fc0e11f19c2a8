"""Infrastructure that several packages share."""
