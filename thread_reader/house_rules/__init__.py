"""A GM's own rule files: reading them, changing them, and noticing when the players follow a rule that is in none."""
