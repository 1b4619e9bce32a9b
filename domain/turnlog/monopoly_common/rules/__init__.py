"""The shared rules, with a file for each chapter."""
