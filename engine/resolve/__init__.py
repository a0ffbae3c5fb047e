"""Resolves a round for all realms at once. The packs build on these classes."""
