"""The ids of `pack.toml` that the code names."""

from engine.rules.pack_ids import Id


class ActionId(Id):
    ADVANCE = "advance"
    BUILD = "build"
    HIRE = "hire"
    MOVE = "move"
    MUSTER = "muster"
    RESEARCH = "research"
    TRAIN = "train"


IDS = {"actions": ActionId}
