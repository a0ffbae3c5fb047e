"""The handlers of the steps of a kingdom turn."""
