"""Finds the roll behind each action, and audits it."""
