"""What a server and its callers must agree on, besides the contracts."""
