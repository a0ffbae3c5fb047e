"""The rule packs: a TOML catalogue each, and a procedure beside it."""

DEFAULT_PACK = "mw-alpha"
