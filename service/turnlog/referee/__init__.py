"""Live matches: their cache, group commit, watchers, clocks and bot seats."""
