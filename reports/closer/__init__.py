"""Drafts a round's closer from its public view."""
