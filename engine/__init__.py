"""Post histories, a rule pack and the ledger in; findings and verdicts out. Reads no clock, network or database."""
