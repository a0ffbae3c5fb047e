"""Puts each player's posts of a round together as a turn, with the GM's rulings applied."""
