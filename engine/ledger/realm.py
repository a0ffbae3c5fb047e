"""A realm and its ruler, as every game's checks see a row of the realms table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from engine.ledger.ledger import Ledger
from engine.ledger.writer import LedgerWriter
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, UNSURE, Value

_SPECIAL = re.compile(
    r"(?P<attribute>[^\W\d]+) ?(?P<tier>\d+)(?: \((?P<action>.*) in round (?P<round>\d+)\))?(?P<doubt> ?\?)?"
)


@dataclass(frozen=True)
class SpentSpecial:
    """`sure` is false while it may yet be refunded, or the ruler may have changed. A sheet need give no `action`."""

    attribute: str
    tier: int
    round: int = 0
    action: str = ""
    sure: bool = True

    def text(self, pack: Pack) -> str:
        handler = f" ({self.action} in round {self.round})" * bool(self.action)
        return f"{pack.attribute_name(self.attribute)} {self.tier}{handler}{UNSURE * (not self.sure)}"


def read_special(text: str, pack: Pack) -> SpentSpecial | None:
    found = _SPECIAL.match(text)
    if not found or (attribute := pack.attribute(found["attribute"])) is None:
        return None
    return SpentSpecial(
        attribute, int(found["tier"]), int(found["round"] or 0), found["action"] or "", not found["doubt"]
    )


def respell_specials(ledger: Ledger, pack: Pack) -> None:
    """Spent specials are kept as text, which has to follow a renamed attribute. It is no change in the tables."""

    def respelt(value: Value | None) -> Value | None:
        if not isinstance(value, tuple):
            return value
        return tuple(special.text(pack) if (special := read_special(text, pack)) else text for text in value)

    for row in list(ledger.rows(REALMS)) if pack.renamed else ():
        if fact := row.facts.get("specials"):
            ledger.put(row, {"specials": replace(fact, value=respelt(fact.value), shown=respelt(fact.shown))})


@dataclass(frozen=True)
class Realm:
    """`scores_from` is the round of the GM's sheet that the scores go back to, or None if they come from posts."""

    player: str
    name: str | None = None
    named_by_gm: bool = False
    aliases: tuple[str, ...] = ()
    state_faith: str | None = None
    title: str | None = None
    ruler: str | None = None
    scores: Mapping[str, int] = field(default_factory=dict)
    scores_from: int | None = None
    specials: tuple[SpentSpecial, ...] = ()
    aided: tuple[str, ...] = ()
    silent_rounds: int = 0
    newly_crowned: bool = False

    @property
    def known_as(self) -> str:
        return self.name or self.player


def realm_of(ledger: Ledger, player: str, pack: Pack) -> Realm:
    row = ledger.row(REALMS, player)
    return Realm(
        player=player,
        name=row.text("realm") or None,
        named_by_gm="realm" in row.facts and row.facts["realm"].source.by_gm,
        aliases=tuple(row.items("aliases")),
        state_faith=row.text("state_faith") or None,
        title=row.text("title"),
        ruler=row.text("ruler") or None,
        scores={name: score for name in pack.attributes if (score := row.number(name)) is not None},
        scores_from=row.number("scores_from"),
        specials=tuple(filter(None, (read_special(text, pack) for text in row.items("specials")))),
        aided=tuple(row.items("aided")),
        silent_rounds=row.number("silent_rounds") or 0,
    )


def _cells(realm: Realm, pack: Pack) -> dict[str, Value | None]:
    return {
        "realm": realm.name,
        "aliases": realm.aliases,
        "title": realm.title,
        "ruler": realm.ruler,
        **{name: realm.scores.get(name) for name in pack.attributes},
        "scores_from": realm.scores_from,
        "specials": tuple(special.text(pack) for special in realm.specials),
        "aided": realm.aided,
        "silent_rounds": realm.silent_rounds,
    }


def record(realm: Realm, writer: LedgerWriter, pack: Pack) -> None:
    """Writes what differs from the ledger's row."""
    row, old = writer.ledger.row(REALMS, realm.player), _cells(realm_of(writer.ledger, realm.player, pack), pack)
    writer.ledger.put(row, {})
    for column, value in _cells(realm, pack).items():
        if value != old[column]:
            writer.set(row, column, value)
