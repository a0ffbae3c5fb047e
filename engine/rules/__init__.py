"""What a rule pack holds, how it is read from TOML, and how house rules change it."""
