"""Following a match, and the messages that tell a watcher of its entries."""
