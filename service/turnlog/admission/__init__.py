"""Load control: every limit on a caller, and how the server is shared."""
