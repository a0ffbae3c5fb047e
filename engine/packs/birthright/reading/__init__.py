"""Turns a regent's post into orders and stated facts."""
