"""Tables that follow from the log, and can be built from it again."""
