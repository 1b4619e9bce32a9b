"""Monopoly GO, the board game."""

from turnlog.games.monopoly_go.game import MonopolyGo

__all__ = ["MonopolyGo"]
