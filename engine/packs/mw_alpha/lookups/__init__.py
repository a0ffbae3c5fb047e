"""Answers to questions about the ledger and about the words of a line."""
