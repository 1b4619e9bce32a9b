"""How a match finds a game, wraps its messages and runs its rules."""
