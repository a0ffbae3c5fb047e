"""Finds phrases among a line's words, each kind by the Lark grammar beside its module."""
