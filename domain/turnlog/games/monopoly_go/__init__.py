"""Monopoly GO, the board game."""

from turnlog.games.monopoly_go.game import MonopolyGo
from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)

__all__ = ["MonopolyGo"]
