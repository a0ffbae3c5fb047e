"""Reads the cells of the requests table: a goal, and a reward or a penalty."""

import re

from engine.packs.mw_alpha.orders import Goal, Stakes
from grammar.lexer.vocabulary import Vocabulary
from grammar.phrases.order_terms import read_terms

_NOTHING = re.compile(r"(?i)none|nothing|no (?:penalty|reward)|n/?a|-")
_SPELT = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_AMOUNT = rf"(?P<sign>[-−–+])? ?(?P<count>\d{{1,2}}|{'|'.join(_SPELT)})"
_THING = r"(?:(?P<favors>favou?rs?(?: owed)?)|(?P<rank>(?:ranks? of )?rep(?:utation)?(?: ranks?)?|ranks?)|treasures?)"
_VERB = r"(?:(?:gains?|earns?|(?P<loses>loses?|loss of|pays?|owes?)) )?"
_ITEMS = [re.compile(rf"(?i){_VERB}{form}(?: with [^\d]+)?") for form in (f"{_AMOUNT} {_THING}", f"{_THING} {_AMOUNT}")]
# With one of these words, even a plain amount may not be what is due.
_CONDITION = re.compile(r"(?i)\b(?:or|if|unless|per|each|every|first|instead|up to)\b")
_GIFT = re.compile(r"(?i)\b(?:give|gift|pay|send|donate|deliver|bring|tribute|return)")
_REGION = re.compile(r"(?i)\bregions? (\d{1,4}[a-z]?)\b")


def read_goal(text: str, vocabulary: Vocabulary) -> Goal:
    sentences = [read_terms(sentence, vocabulary) for sentence in re.split(r"[.!?;]\s", text) if sentence.strip()]
    regions = [region.upper() for region in _REGION.findall(text)]
    regions += [region for terms in sentences if terms.actions for region in terms.regions]
    actions = frozenset(action for terms in sentences for action in terms.actions)
    return Goal(actions, tuple(dict.fromkeys(regions)), bool(_GIFT.search(text)))


def read_stakes(text: str, _: Vocabulary) -> Stakes:
    """Returns the plain amounts in words like "2 favors and a sword", each with the sign that the words give it."""
    if _CONDITION.search(text):
        return Stakes((), text)
    amounts, rest = [], []
    for item in filter(None, (each.strip(" .") for each in re.split(r"[,;&]|\b(?:and|plus)\b", text))):
        if found := next(filter(None, (form.fullmatch(item) for form in _ITEMS)), None):
            count = _SPELT.get(found["count"].casefold()) or int(found["count"])
            is_loss = found["loses"] or found["sign"] not in (None, "+")
            kind = "favors" if found["favors"] else "rank" if found["rank"] else "treasure"
            amounts.append((kind, -count if is_loss else count))
        elif not _NOTHING.fullmatch(item):
            rest.append(item)
    return Stakes(tuple(amounts), ", ".join(rest))
