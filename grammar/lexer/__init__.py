"""Cuts lines into words, and gives each word its terminals from a pack's vocabulary."""
