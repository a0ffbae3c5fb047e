"""The game's SQLite file: evidence goes in, and everything else is derived from it."""
