"""Turns HTML, BBCode or pasted text into a `Body` of plain lines."""
