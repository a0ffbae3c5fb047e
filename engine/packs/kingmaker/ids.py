"""The ids of pack.toml that Kingmaker's code names."""

from engine.rules.pack_ids import Id

# The name of the kingdom's row until the GM gives it one.
KINGDOM = "The kingdom"
STATISTICS = ("stability", "economy", "loyalty")


class ActionId(Id):
    STABILITY = "stability"
    CONSUMPTION = "consumption"
    HEX_LOSS = "hex-loss"
    ASSASSIN = "assassin"
    LEADER = "leader"
    CLAIM = "claim"
    BUILD = "build"
    ROAD = "road"
    DEVELOP = "develop"
    SALE = "sale"
    WAIVER = "waiver"
    TAX = "tax"
    FESTIVAL = "festival"
    TAX_UNREST = "tax-unrest"
    EVENT = "event"
    KEEP_LABOR = "keep-labor"
    SKIP = "skip"


class EventId(Id):
    UPKEEP = "upkeep"
    IMPROVEMENT = "improvement"
    INCOME = "income"
    EVENTS = "events"


IDS = {"actions": ActionId, "events": EventId}
