"""Accounts for a roll's modifier part by part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.turn import Entry, Turn
from grammar.reading import Bonus


@dataclass(frozen=True)
class Account:
    """What the ruler and the post account for. `base` is None where the score is not known."""

    base_name: str
    base: int | None
    bonuses: tuple[tuple[str, int], ...]

    @property
    def most(self) -> int | None:
        return None if self.base is None else self.base + sum(value for _, value in self.bonuses if value > 0)

    def parts(self, modifier: int) -> tuple[tuple[str, int], ...]:
        """The modifier, split up as far as it can be."""
        if self.base is None:
            return ()
        parts = [(self.base_name, min(self.base, modifier) if self.base_name == "hero" else self.base)]
        left = modifier - parts[0][1]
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


def account_for(entry: Entry, turn: Turn, supporters: Sequence[str] = ()) -> Account:
    """`supporters` are the realms whose own posts support this kind of action by this realm."""
    rules = turn.pack.bonuses
    found: dict[str, int] = {}
    for bonus in _declared(entry, turn):
        rule = rules.get(bonus.source or "")
        name = bonus.source or bonus.text
        found.setdefault(name, min(bonus.value or rule.value, rule.allowed) if rule else bonus.value or 0)
    for name, rule in rules.items():
        if (rule.action and _aids(entry, turn, rule.action)) or (rule.from_realm and supporters):
            found.setdefault(name, rule.value)
    if entry.rule.by_hero:
        return Account("hero", max(turn.pack.settings.hero_scores), tuple(found.items()))
    attribute = entry.attribute or ""
    score, sure = turn.score(attribute)
    score = score if sure else max(score or 0, turn.posted_scores.get(attribute, 0)) or None
    return Account(attribute.title(), score, tuple(found.items()))
