"""The handlers of a regent's orders."""
