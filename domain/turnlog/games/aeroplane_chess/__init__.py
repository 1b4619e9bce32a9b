"""Aeroplane Chess, or Fei Xing Qi."""

from turnlog.games.aeroplane_chess.game import AeroplaneChess

__all__ = ["AeroplaneChess"]
