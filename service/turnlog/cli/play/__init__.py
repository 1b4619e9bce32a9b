"""Asking a person for moves at the terminal."""
