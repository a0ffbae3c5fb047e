"""Judges one whole round, from its posts to its results and its questions for the GM."""
