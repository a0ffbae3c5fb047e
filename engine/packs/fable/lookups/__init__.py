"""What the ledger and the pack say of a Fable realm. Nothing here needs the round's state."""
