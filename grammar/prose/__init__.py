"""Reads a turn whose orders are plain sentences."""
