"""The notes and messages for players, made from the public view."""
