"""Import, editing and export of a user's own table."""
