"""The old path of `turnlog.monopoly_common`. The table of old names supplies its modules."""

from turnlog.old_names import keep_old_submodules

__path__: list[str] = []
keep_old_submodules(__name__)
