"""Machi Koro, the base game."""

from turnlog.games.machi_koro.game import MachiKoro

__all__ = ["MachiKoro"]
