"""One module for each kind of forum software: a page in, its posts out."""
