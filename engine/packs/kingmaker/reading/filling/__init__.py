"""Fills a typed order from its words. Which words are an order, and of which action, is decided elsewhere."""
