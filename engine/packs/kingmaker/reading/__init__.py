"""Turns a post into the steps of a kingdom turn and the kingdom's figures."""
