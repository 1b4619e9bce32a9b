"""Monopoly, on the US board."""

from turnlog.games.monopoly.game import Monopoly
from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)

__all__ = ["Monopoly"]
