"""Monza, the race with colour dice."""

from turnlog.games.monza.game import Monza
from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)

__all__ = ["Monza"]
