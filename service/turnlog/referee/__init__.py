"""Live matches: group commit, watchers, clocks and bot seats."""
