"""The subcommands. Each module adds its own to the parser."""
