"""Reads a post's body, with a game's vocabulary, into the turn as written. Knows no forum, and judges nothing."""
