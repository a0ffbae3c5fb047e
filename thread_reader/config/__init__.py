"""Loads config.toml and the house rules that it names."""
