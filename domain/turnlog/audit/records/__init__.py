"""Writing, reading and replaying a match's record."""
