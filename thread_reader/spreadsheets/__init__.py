"""The GM's spreadsheets, into the ledger and out of it."""
