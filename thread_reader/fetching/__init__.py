"""Gets pages from the forum, as a good guest."""
