"""Turns the words of a Norbayne post into orders and stated facts."""
