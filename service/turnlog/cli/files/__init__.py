"""Reading the files that people give a command."""
