"""Polls on a schedule, and tells the GM what cannot wait."""
