"""The ids of `pack.toml` that the code names."""

from engine.rules.pack_ids import Id


class Attribute(Id):
    CURIOSITY = "curiosity"
    LUCK = "luck"
    MILITARY = "military"


class ActionId(Id):
    ALLIANCE = "alliance"
    ATTACK = "attack"
    DEFEND = "defend"
    FORTIFY = "fortify"
    MOVE = "move"
    OTHER = "other"
    PROJECT = "project"
    RECRUIT_UNIT = "recruit-unit"
    TRADE = "trade"
    TRAIN_MILITIA = "train-militia"


class TitleId(Id):
    NONE = "none"
    GREAT_KINGDOM = "great-kingdom"
    EMPIRE = "empire"


class BonusId(Id):
    AGENTS = "agents"


IDS = {"attributes": Attribute, "actions": ActionId, "titles": TitleId, "bonuses": BonusId}
