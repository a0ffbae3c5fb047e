"""Attribute increases: what a turn earns, and whether the post declares the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from engine.findings import Finding, Verdict
from engine.rules.pack import PLAIN_REALM
from engine.rulings import bonus_actions
from engine.turns.turn import Entry, Turn


def increases(turn: Turn, attributes: Iterable[str | None], capped: bool = True) -> dict[str, int]:
    settings = turn.pack.settings
    counts = Counter(attributes)
    # Increases go to next round's ruler, whose room under the cap is not known yet.
    capped = capped and not turn.ruler_steps_down
    gains = {}
    for name in turn.pack.attributes:
        score = turn.score(name)[0] if capped else None
        gains[name] = min(counts[name] // settings.actions_per_increase, max(0, settings.highest_score - (score or 0)))
    return {name: gain for name, gain in gains.items() if gain}


def _earns_though_invalid(entry: Entry, turn: Turn) -> bool:
    void = any(finding.effect is Verdict.INVALID for finding in entry.post.findings)
    budget = turn.pack.titles[turn.realm.title or PLAIN_REALM].actions + bonus_actions(turn.rulings)
    return turn.pack.chosen("invalid_earns_growth") == "true" and not void and entry.number <= budget


def earned(turn: Turn, verdicts: Sequence[Verdict]) -> dict[str, int]:
    pairs = zip(turn.entries, verdicts, strict=True)
    return increases(
        turn,
        (
            entry.attribute
            for entry, verdict in pairs
            if (entry.counted or verdict is not Verdict.GM_DECIDES)
            and (verdict is not Verdict.INVALID or _earns_though_invalid(entry, turn))
        ),
    )


def spell_out(gains: Mapping[str, int], names: Mapping[str, str] | None = None) -> str:
    """`names` are a pack's `attribute_names`. A report that was frozen without them has only the ids."""
    spelt = (f"+{gain} {(names or {}).get(name) or name.title()}" for name, gain in gains.items())
    return ", ".join(spelt) or "no increase"


def declared_growth(turn: Turn, verdicts: Sequence[Verdict]) -> Iterator[Finding]:
    declarations = [reading.growth for reading in turn.readings if reading.growth is not None]
    if not declarations or not turn.entries or any(post.reading.unread for post in turn.posts):
        return
    due = earned(turn, verdicts)
    # A fault that has its own finding, or a score at the cap, must not make an honest sum look wrong.
    counted = [entry for entry in turn.entries if entry.counted] or list(turn.entries)
    fair = [
        due,
        increases(turn, (e.attribute for e in counted), False),
        increases(turn, (e.action.attribute for e in counted), False),
    ]
    if not any(verdict is Verdict.INVALID for verdict in verdicts):
        fair.append(
            {name: gain for name, gain in due.items() if turn.score(name)[0] != turn.pack.settings.highest_score}
        )
    summed = dict(sum(map(Counter, declarations), Counter[str]()))
    merged = {name: gain for declared in declarations for name, gain in declared.items()}
    for declared in (declarations[-1], merged, summed):
        if all(any(declared.get(name, 0) == gains.get(name, 0) for gains in fair) for name in turn.pack.attributes):
            return
    names = turn.pack.attribute_names
    yield Finding(
        "growth-mismatch",
        "warning",
        f"The post declares {spell_out(declarations[-1], names)}, but its actions earn {spell_out(due, names)}.",
    )
