"""Who a caller is, what it may ask for, and how much."""
