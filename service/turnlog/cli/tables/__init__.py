"""Matches as flat tables, for `turnlog events`."""
