"""Turns the words of a Fable post into orders and stated facts."""
