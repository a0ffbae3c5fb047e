"""Calls regions, rulers and organizations by the names that the players know."""

import re
from collections import Counter
from collections.abc import Iterator

from engine.ledger.ledger import Row, bare_name
from engine.rules.table_schema import REALMS, REGIONS
from reports.public import PublicView
from reports.sentences import in_sentence

_REGION = re.compile(r"\b[Rr]egion (\d+\w*)")
# What the tables call a hero or an artifact that its post gave no name.
_NAMELESS = re.compile(r"\b(Hero|Artifact) of [^,]+, round \d+(?: \d+)?")


def new_names(view: PublicView) -> Iterator[tuple[str, str, str]]:
    """Yields the player, old name and new name of each realm that the GM has renamed in this round.

    A sheet that only spells out what a post's heading had gives no new name.
    """
    number, ledger = view.round.number, view.closing
    for row in ledger.rows(REALMS):
        now = row.facts.get("realm")
        was = next((fact for fact in now.history if fact.source.round < number), None) if now else None
        if now and was and now.value and was.value and bare_name(str(now.value)) != bare_name(str(was.value)):
            by_gm = now.source.kind == "ruling" or (now.source.by_gm and was.source.by_gm)
            if by_gm and now.source.round == number:
                yield row.name, str(was.value), str(now.value)


class Names:
    """Rewords what the rules say by number or by rank. A name that two regions share keeps its number."""

    def __init__(self, view: PublicView) -> None:
        def rows(*tables: str) -> list[Row]:
            return [row for table in tables if table in view.closing.tables for row in view.closing.rows(table)]

        self._organizations = {row.key[-1] for row in rows("organizations", "reputations")}
        names = {row.name: name for row in rows(REGIONS) if (name := row.text("name"))}
        uses = Counter(names.values())
        self.regions = {key: name if uses[name] == 1 else f"{name} ({key})" for key, name in names.items()}
        realms = view.opening.rows(REALMS)
        self.rulers = {view.opening.realm_name(row.name): row.text("ruler") for row in realms}
        self._heirs = {view.closing.realm_name(row.name): row.text("ruler") for row in rows(REALMS)}
        # Whoever fills an empty throne reigns for the whole round.
        vacant = (view.opening.realm_name(row.name) for row in realms if row.flag("interregnum"))
        self.rulers |= {realm: self.rulers[realm] or self._heirs.get(realm) for realm in vacant}

    def places(self, text: str) -> str:
        return _REGION.sub(lambda found: self.regions.get(found[1], found[0]), text)

    def with_number(self, place: str) -> str:
        """Returns "Reedholm (region 52)" for "region 52", so that it can be found on the map."""
        name = self.places(place)
        return name if name == place or name.endswith(")") else f"{name} ({place})"

    def realm_in(self, wording: str, own: str) -> str:
        """Returns the one other realm that a player's words name in full, or else ""."""
        named = [r for r in self.rulers if r != own and re.search(rf"\b{re.escape(r.removeprefix('The '))}\b", wording)]
        return named[0] if len(named) == 1 else ""

    def successor(self, realm: str) -> str:
        """Returns whom a realm crowns, with as many of the two rulers' names as are known."""
        old, new = self.rulers.get(realm), self._heirs.get(realm)
        if new and new != old:
            return f"{new} as successor to {old}" if old else new
        return f"a successor to {old}" if old else "a successor"

    def _person(self, text: str) -> str:
        text = _NAMELESS.sub(lambda found: "a hero" if found[1] == "Hero" else "an artifact", text)
        rank, _, realm = text.partition(" of ")
        if rank not in ("the ruler", "a commander") or realm not in self.rulers:
            return text
        name = (rank == "the ruler" and self.rulers[realm]) or rank
        return name if " of " in name else f"{name} of {in_sentence(realm)}"

    def in_values(self, values: dict[str, str], front: str | None = None) -> dict[str, str]:
        """Returns a sentence's values with names in them. The natives of the place in hand are only "the natives"."""
        here = values.get("where") or front

        def named(text: str) -> str:
            if text in self._organizations and text not in self.rulers:
                return "the " + re.sub(r"^[Tt]he ", "", text)
            if here and re.search(r"\bthe (natives|rebels) of ", text):
                text = text.removesuffix(f" of {here}")
            if text.startswith("its ruler") and (ruler := self.rulers.get(values.get("other", ""))):
                text = text.replace("its ruler", ruler, 1)
            return self.places(self._person(text))

        return {name: text if name == "deed" else named(text) for name, text in values.items()}
