"""What a match is made of: entries, seats, fixed settings and the state after an entry."""
