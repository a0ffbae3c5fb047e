"""Accounts for a roll's modifier part by part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.gm_requests import Parts, added
from engine.turns.turn import Entry, Turn
from grammar.reading import Bonus


@dataclass(frozen=True)
class ModifierBreakdown:
    """What accounts for a modifier. `base` is None where the score is not known, and only a limit unless `exact`.

    A player may add the `bonuses`. What is `due` applies by the ledger, named or not, and what is `barred` was named
    but is not theirs to add. `slack` passes as unchecked. `improved` is whether the larger dice are allowed.
    """

    base_name: str
    base: int | None
    bonuses: Parts
    slack: int
    exact: bool = True
    due: Parts = ()
    barred: Parts = ()
    improved: bool | None = None

    @property
    def certain(self) -> Parts:
        return ((self.base_name, self.base or 0), *self.due)

    @property
    def most(self) -> int | None:
        return None if self.base is None else added(self.certain) + sum(value for _, value in self.bonuses if value > 0)

    def parts(self, modifier: int) -> Parts:
        """The modifier, split up as far as it can be."""
        if self.base is None:
            return ()
        parts = [(self.base_name, min(self.base, modifier) if self.base_name == "hero" else self.base), *self.due]
        left = modifier - added(parts)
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
                yield from (
                    bonus
                    for bonus in order.bonuses
                    if not (order.supports and bonus.value is None) or "own" in order.text.casefold()
                )


def _aids(entry: Entry, turn: Turn, action: str) -> bool:
    """Whether an action that boosts another, in this turn or the last, could be meant for this one."""
    helpers = [
        other.action
        for other in turn.entries
        if other.rule.id == action and other is not entry and other.action.claimed_result != "failure"
    ]
    return entry.action.id in turn.realm.aided or any(
        entry.action.id in helper.mentions or not helper.mentions for helper in helpers
    )


def modifier_breakdown(entry: Entry, turn: Turn, labelled: Sequence[Bonus] = ()) -> ModifierBreakdown:
    """By the post and the bonuses that its roll is `labelled` with. A pack's procedure adds what the ledger knows."""
    rules = turn.pack.bonuses
    found: dict[str, int] = {}
    declared = _declared(entry, turn)
    # A label that repeats the turn's bonus in other words must not count it twice.
    for bonus in (*declared, *(each for each in labelled if each.source or not entry.action.bonuses)):
        rule = rules.get(bonus.source or "")
        name = bonus.source or bonus.text
        found.setdefault(name, min(bonus.value or rule.value, rule.allowed) if rule else bonus.value or 0)
    for name, rule in rules.items():
        if rule.action and _aids(entry, turn, rule.action):
            found.setdefault(name, rule.value)
    settings = turn.pack.settings
    if entry.rule.by_hero:
        return ModifierBreakdown(
            "hero", max(settings.hero_scores), tuple(found.items()), settings.unlisted_bonus, exact=False
        )
    attribute = entry.attribute or ""
    score, sure = turn.score(attribute)
    score = score if sure else max(score or 0, turn.posted_scores.get(attribute, 0)) or None
    return ModifierBreakdown(
        turn.pack.attribute_name(attribute), score, tuple(found.items()), settings.unlisted_bonus, exact=sure
    )
