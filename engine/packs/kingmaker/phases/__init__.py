"""The checks and effects that concern a whole post or a whole month."""
