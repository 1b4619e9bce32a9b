"""Monopoly, on the US board."""

from turnlog.games.monopoly.game import Monopoly

__all__ = ["Monopoly"]
