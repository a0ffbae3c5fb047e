"""The reports on a round, its closer, and finalizing it."""
