"""The board, the state, and the points at which the two games differ."""
