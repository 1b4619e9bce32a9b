"""Machi Koro, the base game."""

from turnlog.games.machi_koro.game import MachiKoro
from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)

__all__ = ["MachiKoro"]
