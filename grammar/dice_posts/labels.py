"""What the label of a roll says about the action that it is for."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from grammar.lexer.cues import stem
from grammar.lexer.vocabulary import Target, Vocabulary
from grammar.lexer.words import has_kind, letter_words, lexicon
from grammar.markup.body import Line
from grammar.phrases.action_names import action_names
from grammar.phrases.details import read_details
from grammar.phrases.line_prefix import read_prefix
from grammar.reading import Bonus

_COMMON = ("ARTICLE", "IN", "AND", "FILLER", "LETTER")
_OF_ANY_ROLL = ("ROLL", "ROUND", "REGION", "SITE", "SITE_KIND", "ATTRIBUTE", "SOURCE")


@dataclass(frozen=True)
class Label:
    """A roll's label. `actions` is every action that it could mean, and `stems` are of its distinctive words."""

    actions: frozenset[str]
    attribute: str | None
    number: int | None
    region: str | None
    slot: int | None
    stems: frozenset[str]
    round: int | None
    resists: bool
    bonuses: tuple[Bonus, ...]


@lru_cache(maxsize=20_000)
def read_label(text: str, vocabulary: Vocabulary) -> Label:
    words = lexicon(vocabulary).words(text)
    prefix, names = read_prefix(words), action_names(vocabulary)
    naming = names.name(words[prefix.after_marker if prefix.tag == "loose" else prefix.end :], None)
    actions = {naming.action.id} if naming and naming.leads else names.hinted(words)
    target: Target = "direction" if has_kind(words, "DIRECTION") else "slot"
    found = read_details(Line(text), words[prefix.after_marker :], target, False, vocabulary)
    return Label(
        actions=frozenset(actions),
        attribute=prefix.attribute,
        number=prefix.number,
        region=next(iter(found.regions), None),
        slot=next(iter(found.slots), None),
        round=next((b.value for a, b in pairwise(words) if a.is_a("ROUND") and b.is_a("NUMBER")), None),
        resists=has_kind(letter_words(words)[:3], "RESISTING"),
        bonuses=tuple(found.bonuses),
        stems=frozenset(stem(word.key) for word in letter_words(words) if not word.is_a(*_COMMON, *_OF_ANY_ROLL)),
    )
