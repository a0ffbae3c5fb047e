"""Decides whether a score is too close to call, so that its reading must be asked about."""

# Scores are logarithms of odds, so 0 is even. Within this much of that, the call is close.
CLOSE = 1.0


def close_call(score: float, rival: tuple[str, float] | None) -> str | None:
    """Returns why a reading must be asked about, if it must."""
    if score <= 0:
        return "it may be an order" if score > -CLOSE else None
    if score < CLOSE:
        return "it may be no order"
    return f"it may instead mean “{rival[0]}”" if rival and rival[1] > score - CLOSE else None
