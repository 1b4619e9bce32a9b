"""Monza, the race with colour dice."""

from turnlog.games.monza.game import Monza

__all__ = ["Monza"]
