"""Non-actions and sub-actions: what a realm resists, supports, consents to or hands over."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from engine.findings import Verdict
from engine.rules.pack import Pack
from engine.turns.apply_rulings import finding_as_ruled
from engine.turns.turn import Entry, Turn
from grammar.lexer.cues import Cues
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import lexicon
from grammar.phrases.order_terms import Terms, clauses, read_terms

Stance = Literal["resist", "support", "allow"]
_STANCES: tuple[Stance, ...] = ("allow", "resist", "support")
OPPOSITE: dict[Stance, Stance | None] = {"resist": "allow", "allow": "resist", "support": None}
_ALL_ROLLS = ("all", "all rolls")


@dataclass(frozen=True)
class StandingOrder:
    """One clause of a non-action, or of a sub-action that stands `under` an action. `line` is its whole line."""

    player: str
    post: str
    line: str
    terms: Terms
    under: Entry | None = None
    stance: Stance | None = None

    def has_cue(self, *cues: str) -> bool:
        """Whether it has a word of one of these cues, which are keys of the pack's `[orders]`."""
        return not self.terms.cues.isdisjoint(cues)

    @property
    def is_firm(self) -> bool:
        """Whether it is meant for now, and neither denied nor made to hang on something."""
        return self.stance != "resist" and not self.has_cue("not", "later", "if")


@cache
def _stance_cues(vocabulary: Vocabulary) -> Cues[str]:
    return Cues((name, vocabulary.orders.get(name, ())) for name in (*_STANCES, "not"))


def _stance(clause: str, vocabulary: Vocabulary) -> Stance | None:
    """Returns the first verb's stance. A later denial does not turn it: "Resist all that I do not support" resists."""
    hits = _stance_cues(vocabulary).find(lexicon(vocabulary).words(clause))
    denials = [hit for hit in hits if hit.meaning == "not"]
    verbs = [hit for hit in hits if hit.meaning != "not" and all(hit.start != denial.start for denial in denials)]
    if not verbs:
        return None
    verb = min(verbs, key=lambda hit: hit.start)
    stance = next(stance for stance in _STANCES if stance == verb.meaning)
    return OPPOSITE[stance] if any(denial.start <= verb.end for denial in denials) else stance


def orders_of(turn: Turn) -> Iterator[StandingOrder]:
    """Yields the standing orders of a turn, except those of a late or void post."""
    vocabulary = turn.pack.vocabulary
    void = {f.post for f in turn.findings if f.post and finding_as_ruled(f, turn).effect is Verdict.INVALID}
    for post in (post for post in turn.posts if not post.late and post.id not in void):
        lines: list[tuple[str, Entry | None]] = [(order.text, None) for order in post.reading.non_actions]
        lines += [(line, entry) for entry in turn.entries if entry.post is post for line in entry.action.sub_actions]
        for line, under in lines:
            for clause in clauses(line, vocabulary):
                terms = read_terms(clause, vocabulary)
                yield StandingOrder(turn.realm.player, post.id, line, terms, under, _stance(clause, vocabulary))


def names_roll(text: str, roll: str, attribute: str | None, resisting: bool, pack: Pack) -> bool:
    """Whether words like "Buyouts", "resist raids" or "Diplomacy" take in a roll: an action's id, or a GM's roll."""
    terms = read_terms(text, pack.vocabulary)
    if text.casefold() in _ALL_ROLLS:
        return True
    if terms.attribute and len(text.split()) <= 2 and not terms.actions:
        return terms.attribute == attribute
    if roll not in pack.actions:
        return roll in terms.cues
    named = roll in terms.actions or roll in text.casefold().split()
    return named and resisting == ("resisting" in terms.cues)


def names_any_roll(text: str, pack: Pack) -> bool:
    """Whether words like "Buyouts" take in any roll of the game."""
    rolls = [(rule.id, rule.attribute) for rule in pack.actions.values() if rule.rolled]
    rolls += [(roll, None) for roll in pack.gm_rolls]
    covered = (names_roll(text, *roll, resisting, pack) for roll in rolls for resisting in (False, True))
    return text.casefold() in _ALL_ROLLS or any(covered)
