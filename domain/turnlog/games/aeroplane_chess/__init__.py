"""Aeroplane Chess, or Fei Xing Qi."""

from turnlog.games.aeroplane_chess.game import AeroplaneChess
from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)

__all__ = ["AeroplaneChess"]
