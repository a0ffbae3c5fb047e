"""What several test files share: the readers of the case books, a loopback forum, and ready-made games."""
