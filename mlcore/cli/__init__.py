"""The commands that need no database, and what all commands show in a terminal."""
