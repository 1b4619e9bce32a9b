"""Seats with keys: their signatures and hash chains. Nothing here needs a game's rules."""
