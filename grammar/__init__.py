"""A post's body and a vocabulary in; the turn as written out. Knows no forum, and nothing of what is legal."""
