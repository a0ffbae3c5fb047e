"""Each check is a plain function from a turn to findings."""
