"""The steps of a Fable round that work on a whole realm or on all, not on one action."""
