"""A generated season, and the measures taken on it. Run it as `python -m benchmarks`."""
