"""What the ledger, the standing orders and the words of a line say, with no need of the round's state."""
