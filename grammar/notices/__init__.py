"""Reads a GM's post for the opening or the close of a round."""
