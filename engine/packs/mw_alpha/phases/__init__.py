"""Steps that work on the whole round or on a whole realm: war, deals, non-actions and upkeep."""
