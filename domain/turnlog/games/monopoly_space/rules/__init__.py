"""The rules, with a file for each chapter."""
