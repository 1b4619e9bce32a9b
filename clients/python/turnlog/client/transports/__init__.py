"""How a client waits: by blocking, or in an event loop."""
