"""Reads a turn whose actions are tagged lines, like `[Industry] Buyout TP 14.1`."""
