"""Every reason to ask about a reading, and the one rule for when a score is too close to call."""

from enum import StrEnum

# Scores are logarithms of odds, so 0 is even. Within this much of that, the call is close.
CLOSE = 1.0
# Within this much, a reading draws no question, but nobody is accused on it.
_NARROW = 2.0
NARROW_LEAD = "its words could be taken another way"


class Doubt(StrEnum):
    """Why the GM is asked, in the words that they and the player see."""

    MAY_BE_ORDER = "it may be an order"
    MAY_BE_NO_ORDER = "it may be no order"
    MAY_BE_ANOTHER = "it may instead mean “{}”"
    MAY_ALSO_ORDER = "its line may give a further order, “{}”"
    MAY_BE_FLAVOUR = "it may be an action of the player's own, with no rule"
    MAY_BE_MISSPELT = "it may mean {}"
    MAY_BE_SEVERAL = "it may stand for several actions"
    AMONG_THE_ACTIONS = "it stands among the actions"
    SPENDS_SPECIAL = "it speaks of a special action"
    TURN_IS_LONG = "it may be no order, as the turn has more than most"
    TURN_HAS_ROOM = "the turn has room for it"
    COUNT_IS_ODD = "the orders are in sentences, and {} were found, not {}"
    TAG_LEFT_OVER = "its line has more tags than actions"
    SEVERAL_TARGETS = "the line names several targets, and only the first is counted; give each a line and a roll"
    EACH_TARGET = "it was counted for each of {} targets, and a later one may be another action's"
    OTHER_TOTAL = "its total was taken to be {}, and not {}"
    HIGH_TOTAL = "its total was taken to be {}, which is more than dice give"
    MAY_BE_NO_TOTAL = "its total was taken to be {}, which may count something else"
    OTHER_REGION = "its region was taken to be {}, and not {}"
    EARLIER_REGION = "it names no region, and {} is the last one before it"
    SPARE_NUMBER = "the number {} was taken for neither its target nor its total"
    SHARED_TOTALS = "the totals that follow do not say which action each is for"


def close_call(score: float, rival: tuple[str, float] | None) -> str | None:
    """Returns why a reading must be asked about, if its score is close to even or to its rival's."""
    if score <= 0:
        return Doubt.MAY_BE_ORDER.value if score > -CLOSE else None
    if score < CLOSE:
        return Doubt.MAY_BE_NO_ORDER.value
    return Doubt.MAY_BE_ANOTHER.format(rival[0]) if rival and rival[1] > score - CLOSE else None


def leads_narrowly(score: float, rival_score: float | None) -> bool:
    """Whether a reading leads "no order" or its rival by too little to void an action on."""
    return score - max(rival_score or 0, 0) < _NARROW
