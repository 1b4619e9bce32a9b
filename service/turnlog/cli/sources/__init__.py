"""Where a command gets its data: a server, a database or a record."""
