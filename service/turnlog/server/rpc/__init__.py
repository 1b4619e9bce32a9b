"""The dispatcher, and the handler of every RPC."""
