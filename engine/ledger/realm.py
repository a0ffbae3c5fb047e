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
    """A used special, whose `action` a sheet may omit. It is not `sure` if it may be refunded or the ruler be new."""

    attribute: str
    tier: int
    round: int = 0
    action: str = ""
    sure: bool = True

    def text(self, pack: Pack) -> str:
        """Returns it as the ledger stores it, and as `read_special` reads it."""
        spent_on = f" ({self.action} in round {self.round})" if self.action else ""
        return f"{pack.attribute_name(self.attribute)} {self.tier}{spent_on}{'' if self.sure else UNSURE}"


def read_special(text: str, pack: Pack) -> SpentSpecial | None:
    found = _SPECIAL.match(text)
    if not found or (attribute := pack.attribute(found["attribute"])) is None:
        return None
    tier, round_ = int(found["tier"]), int(found["round"] or 0)
    return SpentSpecial(attribute, tier, round_, found["action"] or "", sure=not found["doubt"])


def respell_specials(ledger: Ledger, pack: Pack) -> None:
    """Rewrites the text of spent specials after an attribute is renamed. That counts as no change in the tables."""

    def respelt(value: Value | None) -> Value | None:
        if not isinstance(value, tuple):
            return value
        return tuple(special.text(pack) if (special := read_special(text, pack)) else text for text in value)

    for row in ledger.rows(REALMS) if pack.renamed else ():
        if fact := row.facts.get("specials"):
            ledger.put(row, {"specials": replace(fact, value=respelt(fact.value), shown=respelt(fact.shown))})


@dataclass(frozen=True)
class Realm:
    """A realm's row. `scores_from` is the round of the GM's sheet behind the scores, or None if they are from posts.

    `aided` are the ids of the actions that may use last round's aid. One that is `played_by_gm` has no member of its
    own. Only an organization has an `allowance`: its number of actions, and the clause that says why.
    A realm `lost_ruler` if the last round ended a reign; that is None in a game that keeps no record of it.
    """

    player: str
    name: str | None = None
    named_by_gm: bool = False
    aliases: tuple[str, ...] = ()
    title: str | None = None
    ruler: str | None = None
    scores: Mapping[str, int] = field(default_factory=dict)
    scores_from: int | None = None
    specials: tuple[SpentSpecial, ...] = ()
    aided: tuple[str, ...] = ()
    silent_rounds: int = 0
    newly_crowned: bool = False
    lost_ruler: bool | None = None
    played_by_gm: bool = False
    allowance: tuple[int, str] | None = None

    @property
    def is_organization(self) -> bool:
        return self.allowance is not None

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
        title=row.text("title"),
        ruler=row.text("ruler") or None,
        scores={name: score for name in pack.attributes if (score := row.number(name)) is not None},
        scores_from=row.number("scores_from"),
        specials=tuple(filter(None, (read_special(text, pack) for text in row.items("specials")))),
        aided=tuple(row.items("aided")),
        silent_rounds=row.number("silent_rounds") or 0,
        lost_ruler=bool(row.flag("interregnum")) if "interregnum" in ledger.tables[REALMS].columns else None,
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


def write_realm(realm: Realm, writer: LedgerWriter, pack: Pack) -> None:
    """Writes the cells in which a realm differs from its row."""
    row, old = writer.ledger.row(REALMS, realm.player), _cells(realm_of(writer.ledger, realm.player, pack), pack)
    writer.ledger.put(row, {})
    for column, value in _cells(realm, pack).items():
        if value != old[column]:
            writer.set(row, column, value)
