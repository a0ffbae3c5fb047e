"""What the players are given: a site, the full tables and the check of a draft."""
