"""The words of the general rules."""
