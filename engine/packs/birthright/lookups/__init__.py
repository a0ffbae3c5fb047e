"""What follows from the ledger alone."""
