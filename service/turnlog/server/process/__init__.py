"""Starting, running and stopping a server's processes."""
