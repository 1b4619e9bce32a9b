"""The rules, with a file for each chapter."""

from turnlog.old_names import keep_old_submodules

keep_old_submodules(__name__)
