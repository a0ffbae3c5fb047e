"""Fills in the typed orders of `orders.py`, once the shared reader has found the actions of a post."""
