"""Divides a post into segments, and reads its headings, header and scores."""
