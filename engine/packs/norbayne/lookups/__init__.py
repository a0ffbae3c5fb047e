"""What the ledger and the pack say of a Norbayne realm. Nothing here needs the round's state."""
