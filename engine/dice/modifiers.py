"""Accounts for a roll's modifier part by part."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from engine.gm_requests import Parts, sum_parts
from engine.turns.turn import Entry, Turn
from grammar.reading import Bonus


@dataclass(frozen=True)
class ModifierBreakdown:
    """What accounts for a modifier. `base` is None where the score is not known, and only a limit unless `exact`.

    A player may add the `bonuses`. What is `due` applies by the ledger, named or not, and what is `barred` was named
    but is not theirs to add. `slack` passes as unchecked. `improved` is whether the larger dice are allowed.
    `claimed` are the bonuses that another line of the post ties to this roll.
    """

    base_name: str
    base: int | None
    bonuses: Parts
    slack: int
    exact: bool = True
    due: Parts = ()
    barred: Parts = ()
    improved: bool | None = None
    rolled_by: str | None = None
    claimed: frozenset[str] = frozenset()

    @property
    def is_roller_unknown(self) -> bool:
        """Whether someone rolls in the ruler's place of whom only the kind is known, so that `base` is a limit."""
        return self.base_name == self.rolled_by

    @property
    def certain(self) -> Parts:
        """The base, and what the ledger adds or takes off."""
        return ((self.base_name, self.base or 0), *self.due)

    @property
    def most(self) -> int | None:
        """The highest modifier that is accounted for."""
        optional = sum(value for _, value in self.bonuses if value > 0)
        return None if self.base is None else sum_parts(self.certain) + optional

    def with_bonuses(self, named: Container[str | None]) -> int:
        """Returns the modifier with only the named ones of the optional bonuses."""
        return sum_parts(self.certain) + sum(value for name, value in self.bonuses if name in named)

    def parts(self, modifier: int) -> Parts:
        """Returns the modifier, split up as far as it can be."""
        if self.base is None:
            return ()
        parts = [(self.base_name, min(self.base, modifier) if self.is_roller_unknown else self.base), *self.due]
        left = modifier - sum_parts(parts)
        for name, value in self.bonuses:
            if left and (value < 0 or value <= left):
                parts.append((name, value))
                left -= value
        return (*parts, ("not accounted for", left)) if left else tuple(parts)


def _declared(entry: Entry, turn: Turn) -> Iterator[Bonus]:
    yield from entry.action.bonuses
    for reading in turn.readings:
        for order in reading.non_actions:
            if not order.mentions or entry.action.id in order.mentions:
                # "Support buyouts by FER" gives a bonus away; it claims none.
                gives_away = order.supports and "own" not in order.text.casefold()
                yield from (bonus for bonus in order.bonuses if not (gives_away and bonus.value is None))


def _aids(entry: Entry, turn: Turn, action: str) -> bool:
    """Whether an action that boosts another, in this turn or the last, could be meant for this one."""
    others = (other.action for other in turn.entries if other.rule.id == action and other is not entry)
    aims = (other.mentions for other in others if other.claimed_result != "failure")
    return entry.action.id in turn.realm.aided or any(entry.action.id in aim or not aim for aim in aims)


def modifier_breakdown(entry: Entry, turn: Turn, labelled: Sequence[Bonus] = ()) -> ModifierBreakdown:
    """Returns what the post and the roll's label give as its modifier. A pack's handler adds what the ledger knows."""
    rules = turn.pack.bonuses
    found: dict[str, int] = {}
    # A label that repeats the turn's bonus in other words must not count it twice.
    for bonus in (*_declared(entry, turn), *(each for each in labelled if each.source or not entry.action.bonuses)):
        rule = rules.get(bonus.source or "")
        name = bonus.source or bonus.text
        found.setdefault(name, min(bonus.value or rule.value, rule.allowed) if rule else bonus.value or 0)
    for name, rule in rules.items():
        if rule.action and _aids(entry, turn, rule.action):
            found.setdefault(name, rule.value)
    bonuses, slack = tuple(found.items()), turn.pack.settings.unlisted_bonus
    if kind := entry.rule.rolled_by:
        highest = max(turn.pack.settings.score_ranges[kind])
        return ModifierBreakdown(kind, highest, bonuses, slack, exact=False, rolled_by=kind)
    attribute = entry.attribute or ""
    score, sure = turn.score(attribute)
    score = score if sure else max(score or 0, turn.posted_scores.get(attribute, 0)) or None
    return ModifierBreakdown(turn.pack.attribute_name(attribute), score, bonuses, slack, exact=sure)
