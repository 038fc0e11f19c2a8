"""Per-visitor state: immutable lesson states, their history, and the actions that change them."""
