"""Gets pages from the forum, slowly and as its robots.txt allows."""
