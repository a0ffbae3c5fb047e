"""Turns a forum's page into its posts. `detect` is the way in, and `adapters` holds each kind of forum software."""
