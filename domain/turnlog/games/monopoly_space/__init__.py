"""Monopoly Space, on a stand-in board."""

from turnlog.games.monopoly_space.game import MonopolySpace

__all__ = ["MonopolySpace"]
