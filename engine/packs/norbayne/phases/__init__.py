"""The steps of a Norbayne round that work on a whole realm or on all, not on one action."""
