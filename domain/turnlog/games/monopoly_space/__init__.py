"""Monopoly Space, on a stand-in board."""

from turnlog.games.monopoly_space.game import MonopolySpace
from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)

__all__ = ["MonopolySpace"]
