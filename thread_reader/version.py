"""The version of Thread Reader."""

__version__ = "0.1.0"
