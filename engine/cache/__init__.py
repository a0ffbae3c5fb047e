"""Keeps what each round hands on, so that it need not be judged again."""
