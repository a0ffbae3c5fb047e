"""How a finalized round would be judged differently today. For the GM's eyes."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from engine.checks.growth import describe_increases
from engine.evidence.copies import PASTED_PREFIX
from engine.ledger.ledger import Ledger
from engine.rulings import UNPLACED, line_key
from reports.closer.parts import Closer
from reports.sentences import plain_text

Data = Mapping[str, Any]


@dataclass(frozen=True)
class Correction:
    """One difference. `about` is action, increases, finding, result or table.

    `was` or `now` is None for what came or went.
    """

    about: str
    player: str | None
    subject: str
    was: str | None
    now: str | None


def _outcomes(turn: Data, by_thing: bool) -> dict[tuple[object, ...], tuple[str, str]]:
    """Returns each action's label and result. The key is what it is, since a later release may word labels anew."""
    found: dict[tuple[object, ...], tuple[str, str]] = {}
    seen: Counter[tuple[object, ...]] = Counter()
    for action in turn.get("actions", ()):
        key = (
            action["action"],
            action["region"],
            action["slot"],
            action.get("thing") if by_thing else line_key(action["text"]),
        )
        seen[key] += 1
        total = "" if action["total"] is None else f" ({action['total']})"
        ruled = f" by ruling {action['ruling']}" if action.get("ruling") else ""
        found[*key, seen[key]] = action["label"], f"{action['verdict']}{total}{ruled}"
    return found


def _finding_key(finding: Data) -> tuple[object, ...]:
    if finding["code"] in ("ruling-stale", UNPLACED):
        return (finding["line"],)
    return finding["code"], finding["post"], finding["change"]


def _is_known(finding: Data, known: Collection[tuple[object, ...]]) -> bool:
    """Whether a finding was frozen, on its post or on a pasted one, which has another id once its page is stored."""
    pasted = (key[1] for key in known if key[1:] and str(key[1]).startswith(PASTED_PREFIX))
    return any(_finding_key({**finding, "post": post}) in known for post in (finding["post"], *pasted))


def _turn_corrections(player: str, old: Data, new: Data, names: Mapping[str, str]) -> Iterator[Correction]:
    known = {_finding_key(finding) for finding in old.get("findings", ())}
    for finding in new.get("findings", ()):
        if finding["severity"] != "info" and not _is_known(finding, known):
            yield Correction("finding", player, finding["code"], None, finding["message"].rstrip("."))
    # An earlier release froze no `thing`, so there the line tells the orders of a plain sentence apart.
    by_thing = all("thing" in action for action in old.get("actions", ())) or all(
        action["thing"] is None for action in new.get("actions", ())
    )
    before, after = _outcomes(old, by_thing), _outcomes(new, by_thing)
    for key, (label, _) in (before | after).items():
        was, now = (outcomes[key][1] if key in outcomes else None for outcomes in (before, after))
        if was != now:
            yield Correction("action", player, label, was, now)
    if (gained := old.get("growth", {})) != (gains := new.get("growth", {})):
        yield Correction(
            "increases", player, "Increases", describe_increases(gained, names), describe_increases(gains, names)
        )


def turn_corrections(frozen: Data, today: Data) -> list[Correction]:
    """Returns the differences between two summaries, as JSON has them."""
    old, new = ({turn["player"]: turn for turn in summary["turns"]} for summary in (frozen, today))
    names = today["attribute_names"]
    return [
        found
        for player in old | new
        for found in _turn_corrections(player, old.get(player, {}), new.get(player, {}), names)
    ]


def result_corrections(frozen: Closer, today: Closer) -> Iterator[Correction]:
    """Yields the differences in battles, deals and other news, which are no one action's."""
    old, new = (
        # Earlier releases froze what is now the `news_code` as a line's only code.
        {
            line.news_code or line.code: (part, line)
            for part in draft.sections
            for line in part.lines
            if line.alone or line.news_code
        }
        for draft in (frozen, today)
    )
    for code, (part, line) in (old | new).items():
        if (code in old) != (code in new) and part.id not in ("rulings", "not-carried-out", "claims"):
            words = plain_text(line.sentence).rstrip(".")
            yield Correction("result", None, part.title.rstrip("!"), *((words, None) if code in old else (None, words)))


def table_corrections(frozen: Ledger, today: Ledger) -> Iterator[Correction]:
    cells = {(c.table, c.key, c.column): None for c in (*today.changes_since(frozen), *frozen.changes_since(today))}
    for name, key, column in cells:
        table = today.tables[name]
        facts = [ledger.row(name, *key).facts.get(column) for ledger in (frozen, today)]
        if not facts[0] and facts[1] and facts[1].source.kind == "rules":
            # A column that was added since has only been given its first value.
            continue
        was, now = (today.cell_text(fact.value if fact else None, table.columns[column]) for fact in facts)
        if was != now:
            yield Correction("table", None, f"{table.name}, {' '.join(key)}, {table.columns[column].name}", was, now)
