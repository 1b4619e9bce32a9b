"""A match of any game: its aggregate, and what viewers and bots are given of it."""
