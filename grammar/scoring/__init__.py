"""Scores a possible order by fitted weights, and decides which scores are too close to call."""
