"""The game's tables: their values, what writes in them, and look-ups by name."""
