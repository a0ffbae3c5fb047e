"""The stored copies of pages, as the GM lists and corrects them."""
