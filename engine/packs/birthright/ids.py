"""The ids of pack.toml that Birthright's code names."""

from engine.rules.pack_ids import Id

HOLDINGS = ("law", "temple", "guild", "source")
HUMAN = "human"
LEVY = "levy"
# How the name of a province starts if a post gives its figures but does not name it.
UNNAMED = "Unnamed province"


class ActionId(Id):
    AUGMENT = "augment"
    ENCHANT = "enchant"
    RESEARCH = "research"
    CAST = "cast"
    RULE = "rule"
    RULE_HOLDING = "rule_holding"
    CREATE_HOLDING = "create_holding"
    TRAIN = "train"
    OTHER = "other"


# The rules ask no sum for these.
UNPRICED = (ActionId.OTHER, ActionId.TRAIN)
IDS = {"actions": ActionId}
