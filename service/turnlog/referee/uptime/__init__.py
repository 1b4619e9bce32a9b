"""The log's time, and the time in which a node could not take moves."""
