"""Attribute increases: what a turn earns, and whether the post declares the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from engine.findings import Finding, Verdict, actions_with_effect
from engine.turns.turn import Entry, Turn


def _increases(turn: Turn, attributes: Iterable[str | None], capped: bool = True) -> dict[str, int]:
    """Returns the increases that actions of these attributes give. An organization has no ruler to earn them."""
    if turn.realm.is_organization:
        return {}
    settings, counts, gains = turn.pack.settings, Counter(attributes), {}
    # Increases go to next round's ruler, whose room under the cap is not known yet.
    capped = capped and not turn.ruler_steps_down
    for name in turn.pack.attributes:
        score = turn.score(name)[0] if capped else None
        gains[name] = min(counts[name] // settings.actions_per_increase, max(0, settings.highest_score - (score or 0)))
    return {name: gain for name, gain in gains.items() if gain}


def _trains(entry: Entry, verdict: Verdict, turn: Turn) -> bool:
    if verdict is not Verdict.INVALID:
        return entry.counted or verdict is not Verdict.GM_DECIDES
    void = any(finding.effect is Verdict.INVALID for finding in entry.post.findings)
    return turn.pack.chosen("invalid_earns_growth") == "true" and not void and entry.number <= turn.budget


def earned_increases(turn: Turn, verdicts: Sequence[Verdict]) -> dict[str, int]:
    """Returns the increases that a turn earns if its actions get these verdicts."""
    pairs = zip(turn.entries, verdicts, strict=True)
    return _increases(turn, (entry.attribute for entry, verdict in pairs if _trains(entry, verdict, turn)))


def describe_increases(gains: Mapping[str, int], names: Mapping[str, str] | None = None) -> str:
    """Returns increases in words. `names` are a pack's `attribute_names`, which a frozen report may lack."""
    spelt = (f"+{gain} {(names or {}).get(name) or name.title()}" for name, gain in gains.items())
    return ", ".join(spelt) or "no increase"


def declared_growth(turn: Turn, verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> Iterator[Finding]:
    declarations = [reading.growth for reading in turn.readings if reading.growth is not None]
    if not declarations or not turn.entries or turn.has_unread_lines:
        return
    due = earned_increases(turn, verdicts)
    # A fault that has its own finding, or a score at the cap, must not make an honest sum look wrong.
    counted = [entry for entry in turn.entries if entry.counted] or list(turn.entries)
    by_rule, by_tag = [entry.attribute for entry in counted], [entry.action.attribute for entry in counted]
    fair = [due, _increases(turn, by_rule, capped=False), _increases(turn, by_tag, capped=False)]
    if doubted := actions_with_effect(findings, Verdict.GM_DECIDES):
        refused = [Verdict.INVALID if number in doubted else each for number, each in enumerate(verdicts, 1)]
        fair.append(earned_increases(turn, refused))
    if Verdict.INVALID not in verdicts:
        highest = turn.pack.settings.highest_score
        fair.append({name: gain for name, gain in due.items() if turn.score(name)[0] != highest})
    summed = dict(sum(map(Counter, declarations), Counter[str]()))
    merged = {name: gain for declared in declarations for name, gain in declared.items()}
    for declared in (declarations[-1], merged, summed):
        if all(any(declared.get(name, 0) == gains.get(name, 0) for gains in fair) for name in turn.pack.attributes):
            return
    claims, earns = (describe_increases(gains, turn.pack.attribute_names) for gains in (declarations[-1], due))
    yield Finding("growth-mismatch", "warning", f"The post declares {claims}, but its actions earn {earns}.")
