"""A match of any game: its aggregate, and what viewers and bots are given of it."""

from turnlog.match.gameplay.envelope import envelopes

__all__ = ["envelopes"]
