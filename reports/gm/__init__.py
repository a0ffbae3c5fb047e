"""The reports that are for the GM alone."""
