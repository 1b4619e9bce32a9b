"""What commands read: arguments, files, typed moves, a server or a database."""
