"""The handler classes, with a module for each family of actions."""
