"""Draws the map of a round as a picture."""
