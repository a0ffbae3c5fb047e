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
# What may stand before a regent's name and is no part of it.
TITLES = (
    *("king", "queen", "prince", "princess", "duke", "duchess", "emperor", "empress", "lord", "lady", "baron"),
    *("baroness", "count", "countess", "chief", "chieftain", "warchief", "jarl", "khan", "doge", "sultan", "sultana"),
    *("margrave", "margravine", "abbot", "abbess", "warden", "speaker", "elder", "thane", "reeve", "provost", "regent"),
    *("matriarch", "patriarch", "archon", "consul", "president", "chancellor", "governor", "mayor", "hierarch"),
    *("prelate", "archprelate", "bishop", "archbishop", "cardinal", "pontiff", "primate", "prior", "prioress"),
    *("priest", "priestess", "hierophant", "druid", "archdruid", "mage", "archmage", "magister", "guildmaster"),
    *("guildmistress", "archduke", "archduchess", "earl", "viscount", "viscountess", "marquis", "tsar", "tsarina"),
    *("emir", "sir", "dame", "master", "mistress", "father", "mother", "brother", "sister", "captain", "marshal"),
    *("high", "grand", "old", "poor", "late", "the", "his", "her", "grace", "majesty", "highness", "holiness"),
)
