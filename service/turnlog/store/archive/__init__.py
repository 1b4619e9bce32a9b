"""Where the entries are that have left the database, and how they are read."""
