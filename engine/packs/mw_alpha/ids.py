"""The ids of `pack.toml` that the code names. They are checked when the pack loads."""

from engine.rules.pack_ids import Id


class Attribute(Id):
    DIPLOMACY = "diplomacy"
    MILITARY = "military"
    INDUSTRY = "industry"
    FAITH = "faith"
    INTRIGUE = "intrigue"


class ActionId(Id):
    ATTACK = "attack"
    BREAK_VASSALAGE = "break-vassalage"
    BUYOUT = "buyout"
    CONVERT = "convert"
    CULTURAL_IDENTITY = "cultural-identity"
    DEFEND = "defend"
    EMBASSY = "embassy"
    ESTABLISH_CLAIM = "establish-claim"
    EVENT = "event"
    EXCHANGE_POST = "exchange-post"
    EXPEDITION = "expedition"
    ORGANIZE_FAITH = "organize-faith"
    PERMANENT_IDENTITY = "permanent-identity"
    QUEST = "quest"
    OTHER = "other"
    RAISE_REPUTATION = "raise-reputation"
    RECRUIT_UNIT = "recruit-unit"
    SACK = "sack"
    SEEK_AID = "seek-aid"
    STABILIZE = "stabilize"
    SUPPRESS_UNREST = "suppress-unrest"


class TitleId(Id):
    GREAT_KINGDOM = "great-kingdom"
    EMPIRE = "empire"
    MERCHANT_PRINCE = "merchant-prince"
    HOLY_LAND = "holy-land"


class BonusId(Id):
    TREASURE = "treasure"
    AID = "aid"
    SUPPORT = "support"
    TECHNOLOGY = "technology"
    ARTIFACT = "artifact"


IDS = {"attributes": Attribute, "actions": ActionId, "titles": TitleId, "bonuses": BonusId}
