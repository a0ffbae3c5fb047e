"""The GM's desk in a browser. Its pages call the same functions as the commands."""
