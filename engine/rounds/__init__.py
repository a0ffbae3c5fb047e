"""Finds the rounds, from the GM's notices and the times in the config."""
