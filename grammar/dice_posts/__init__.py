"""Reads the rolls of a dice post, and their labels."""
