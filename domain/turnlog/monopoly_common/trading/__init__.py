"""Trades between seats: their rules, the examples that a seat is shown, and a bot's bargaining."""
