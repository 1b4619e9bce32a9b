"""The general rules, which turn an action into an entry or refuse it."""
