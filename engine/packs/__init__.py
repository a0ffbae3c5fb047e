"""The rule packs: a folder for each game, with its facts in `pack.toml` and its rules in code beside that."""

DEFAULT_PACK = "mw-alpha"
