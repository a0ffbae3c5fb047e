"""What the players' site says of one realm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.draft import KnownOpening
from engine.ledger.borders import region_finder
from engine.ledger.ledger import Ledger, Row
from engine.resolve.outlook import Outlook, Target
from engine.rules.table_schema import REALMS, REGIONS, Table, in_use
from engine.turns.turn import Turn
from reports.players.tables import PublicTable, public_table

_OF_TARGETS = ("name", "owner", "kind", "resource", "natives")
_OWNERS = ("owner", "realm", "player", "post_1", "post_2", "post_3")


@dataclass(frozen=True)
class RealmReport:
    """A realm as a round opens. `facts` are the cells of its row, and `holdings` its rows of the other tables.

    `actions` and `specials` are None in a game that does not count them.
    """

    player: str
    name: str
    scores: dict[str, int | None]
    actions: int | None
    specials: list[str] | None
    facts: dict[str, str]
    outlook: Outlook
    targets: PublicTable | None
    holdings: list[PublicTable]


def _specials_left(turn: Turn) -> Iterator[str]:
    """Yields each special that the ruler has the score for and has not surely spent, with the actions that take it."""
    rules = [rule for rule in turn.pack.actions.values() if rule.special and not rule.removed]
    for attribute, name in turn.pack.attribute_names.items():
        score = turn.realm.scores.get(attribute) or 0
        for tier in sorted({rule.special or 0 for rule in rules if rule.attribute == attribute}):
            spent = [each for each in turn.realm.specials if (each.attribute, each.tier) == (attribute, tier)]
            if tier <= score and not any(each.sure for each in spent):
                names = ", ".join(rule.name for rule in rules if (rule.attribute, rule.special) == (attribute, tier))
                yield f"{name} {tier}{', unless it is spent' if spent else ''}: {names}"


def _is_held(row: Row, table: Table, player: str) -> bool:
    cells = {c.id: part for c, part in zip(table.key_columns, row.key, strict=True)}
    cells |= {column: str(fact.value) for column, fact in row.facts.items()}
    return any(cells.get(c.id) == player for c in table.columns.values() if c.type == "realm" and c.id in _OWNERS)


def _holdings(ledger: Ledger, player: str) -> Iterator[PublicTable]:
    for table in (table for table in in_use(ledger.tables).values() if table.id != REALMS and not table.private):
        if rows := [row for row in ledger.sorted_rows(table.id) if _is_held(row, table, player)]:
            yield public_table(ledger, table, rows)


def _targets(ledger: Ledger, targets: Sequence[Target]) -> PublicTable:
    table, row_of = ledger.tables[REGIONS], region_finder(ledger)
    columns = {c.id: c for c in table.columns.values() if c in table.key_columns or c.id in _OF_TARGETS}
    known = public_table(ledger, replace(table, columns=columns), [row_of(target.region) for target in targets])
    more = {"Open to": [", ".join(t.actions) for t in targets], "Reached": [target.way for target in targets]}
    more = {heading: texts for heading, texts in more.items() if any(texts)}
    rows = [[row[0], *cells, *row[1:]] for row, *cells in zip(known.rows, *more.values(), strict=True)]
    return PublicTable("targets", "Targets in reach", [known.headings[0], *more, *known.headings[1:]], rows)


def realm_report(opening: KnownOpening, player: str) -> RealmReport:
    (turn, outlook), ledger, pack = opening.outlook(player), opening.ledger, opening.pack
    row = public_table(ledger, ledger.tables[REALMS], [ledger.row(REALMS, player)])
    apart = {ledger.tables[REALMS].columns[column].name for column in ("realm", *pack.attributes)}
    has_specials = any(rule.special for rule in pack.actions.values())
    return RealmReport(
        player=player,
        name=turn.realm.known_as,
        scores={name: turn.realm.scores.get(attribute) for attribute, name in pack.attribute_names.items()},
        actions=turn.budget if "budget" in pack.checks and turn.realm.title else None,
        specials=list(_specials_left(turn)) if has_specials and turn.realm.scores else None,
        facts={name: text for name, text in zip(row.headings, row.rows[0], strict=True) if name not in apart},
        outlook=outlook,
        targets=_targets(ledger, outlook.targets) if outlook.targets else None,
        holdings=list(_holdings(ledger, player)),
    )
