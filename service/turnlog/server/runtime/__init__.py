"""Starting, running and stopping a node."""
