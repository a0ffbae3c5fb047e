"""What a realm builds, raises and invents."""

import re
from functools import cached_property

from engine.findings import Finding, Verdict
from engine.ledger.ledger import Row, bare_name
from engine.ledger.name_lookup import named_row
from engine.ledger.unknowns import all_of, any_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.holdings import POSTS, slots
from engine.rules.table_schema import NOBODY
from grammar.phrases.order_terms import read_terms

_GREAT_PROJECT, _REPAIR = 5, 2
_AROUND_A_NAME = re.compile(
    r"(?i)\(.*?\)|\[.*?\]|\b(?:great )?project\b|\b(?:part|step|action)? ?\d+ ?(?:/|of) ?\d+"
    r"|^(?:continue|keep|finish|start|begin|complete|contribute to)(?: building)?\b|\bwork on\b"
    r"|, *(?:finished|completed?|done)\W*$"
)


class Hoard(MwAlphaHandler):
    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.realm, "treasure", 1)


class Recruit(MwAlphaHandler):
    @property
    def is_naval(self) -> bool:
        """What the unit is for, as in "to guard the ships", is not what it is."""
        unit = re.split(r"(?i)(?<=unit) (?:to|against|from)\b", self.terms.text)[0]
        return "naval" in read_terms(unit, self.pack.vocabulary).says

    @property
    def column(self) -> str:
        return "naval_units" if self.is_naval else "units"

    @property
    def number(self) -> int:
        doubled = not self.earlier and any(region.flag("fortress") for region in self.held.regions(self.player))
        return 1 + doubled

    def check(self) -> None:
        if self.is_naval and not self.require(self.state.atlas.has_coast(self.player), "the realm has a coast"):
            return
        cap, held = self.held.unit_cap(self.player, self.column), self.realm.number(self.column)
        recruits = (act for act in (*self.earlier, self) if isinstance(act, Recruit))
        raised = sum(act.number for act in recruits if act.column == self.column)
        if cap is not None and held is not None and held + raised > cap:
            self.add_finding(
                "over-cap",
                "info",
                f"This makes {held + raised} against a cap of {cap}. Any excess disbands as the next round opens.",
            )

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.realm, self.column, self.number)
        if self.won and self.number > 1:
            self.sentence_key = "two"
        elif self.won and self.is_naval:
            self.sentence_key = "naval"


class RecruitHero(MwAlphaHandler):
    def on_success(self, writer: LedgerWriter) -> None:
        name = self.given_name or f"Hero of {self.realm_name}, round {self.state.round}"
        low, high = self.pack.settings.hero_scores
        made = self.state.dice.on_the_side(
            self.key, self.player, lambda r: r.roll.dice == "1d4" and r.roll.modifier == low - 1
        )
        stated = (
            made and made.total,
            self.terms.score,
            self.action.claimed_total,
            self.action.roll and self.action.roll.total,
        )
        score = next((score for score in stated if score and low <= score <= high), None)
        if score is None and self.won and "heroes" in self.opening.kept:
            score = self.ask_gm_to_roll("Hero score", "1d4", ("hero", low - 1))
        writer.fill(self.new_row("heroes", name), realm=self.player, score=score, status="free")
        self.tell_of(self.given_name)


class Invention(MwAlphaHandler):
    """Its effect is the GM's to enter, in the table of its kind."""

    table, column = "technologies", "technologies"

    def check(self) -> None:
        if self.action.id == "technology":
            row, stock = self.opening.find(self.table, (self.given_name or "",)), self.held.resources(self.player)
            parents = [self.realm.lists(self.column, parent) for parent in row.items("requires")]
            goods = [None if stock is None else bare_name(name) in stock for name in row.items("resources")]
            self.require(all_of(parents + goods) if self.opening.has(row) else None, "the realm has its prerequisites")
            if self.says("battle"):
                self.violation("A civilian technology cannot give a bonus in battle.", sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        row = self.opening.find(self.table, (self.given_name or "",))
        writer.uncertain_if(not row.name).include(self.realm, self.column, row.name or "unnamed")
        if row.name and self.won:
            writer.ledger.put(row, {})
            self.tell_of(row.name)


class Doctrine(Invention):
    table, column = "doctrines", "doctrines"


class Artifact(MwAlphaHandler):
    def on_success(self, writer: LedgerWriter) -> None:
        name = self.given_name or f"Artifact of {self.realm_name}, round {self.state.round}"
        row = self.new_row("artifacts", name)
        writer.fill(row, realm=self.player, bonus=row.number("bonus") or 1)
        self.tell_of(self.given_name)


class AtHome(MwAlphaHandler):
    def prepare(self) -> None:
        self.only_region(self.held.regions(self.player))

    def check(self) -> None:
        self.need_own_region()


class Fortress(AtHome):
    def on_success(self, writer: LedgerWriter) -> None:
        self.put(writer, fortress=True)


class RaiseCity(AtHome):
    def check(self) -> None:
        super().check()
        left_blank = self.held.maps("city") and "city" not in self.place.facts
        self.require(left_blank or self.place.holds("city", NOBODY), "the region has no city")
        per, count = self.figures["regions_per_city"], self.held.region_count(self.player)
        cities = len(self.held.cities(self.player)) + len(self.earlier) + 1
        needed = per * cities if self.pack.chosen("city_cap_rounding") == "down" else per * (cities - 1) + 1
        allowed = self.require(count.at_least(needed), f"the realm has {needed} regions for this many cities")
        if allowed and count.most < per * cities:
            self.add_finding(
                "over-cap", "info", f"The realm has under {per} regions for each city; this game rounds that up."
            )

    def on_success(self, writer: LedgerWriter) -> None:
        self.put(writer, city="standing")


class RepairCity(MwAlphaHandler):
    def prepare(self) -> None:
        self.only_region([region for region in self.held.cities(self.player) if region.holds("city", "sacked")])

    def check(self) -> None:
        self.require(self.place.holds("city", "sacked"), "the region has a sacked city")

    def on_success(self, writer: LedgerWriter) -> None:
        self.put(writer, city="standing")


class Improvement(AtHome):
    """In an own region, or with consent in an embassy partner's."""

    def check(self) -> None:
        partner = self.owner != NOBODY and self.state.have_embassy(self.player, self.owner)
        self.require(
            any_of((self.place.holds("owner", self.player), partner)),
            "the region is the realm's or an embassy partner's",
        )

    def contest(self) -> None:
        if self.owner and self.owner != self.player:
            self.by_consent(
                self.consent(self.owner, f"work in region {self.region}"), self.opening.realm_name(self.owner)
            )


class CreatePost(Improvement):
    def check(self) -> None:
        super().check()
        full = len(slots(self.place)) >= len(POSTS) or self.place.holds("posts", len(POSTS))
        self.require(negated(full), "the region has under three trading posts")

    def on_success(self, writer: LedgerWriter) -> None:
        place = writer.current(self.place)
        posts = len(slots(place))
        if (posts or place.holds("posts", 0)) and posts < len(POSTS):
            self.put(writer, posts=posts + 1, **{POSTS[posts]: self.player})


class UpgradeResource(Improvement):
    def on_success(self, writer: LedgerWriter) -> None:
        named = re.search(
            r"(?:\b(?:to|into)|->|→) +([^\W\d][\w' ]{1,30}?)(?= in\b| at\b|\W*$|\s*[(,.])", self.action.wording
        )
        if self.region:
            writer.set(self.place, "resource", named[1] if named else None)
            self.tell_of(named and named[1])


class Project(MwAlphaHandler):
    @cached_property
    def project(self) -> Row:
        """The realm's own, or that of the realm whose project the line names."""
        words = " ".join(_AROUND_A_NAME.sub(" ", self.action.wording).split()).strip(" ,.:;-–—")
        name, rows = (words or "Project")[:60], self.state.closing.rows("projects")
        for player in (self.player, self.other_player):
            own = [Row(row.table, (row.key[1],), {}) for row in rows if row.name == player]
            # "Finish the Holy Well" is of the project "Dig the Holy Well".
            longer = [row for row in own if bare_name(row.name).endswith(f" {bare_name(name)}")]
            if found := named_row(name, own) or (longer[0] if len(longer) == 1 else None):
                return self.opening.row("projects", player, found.name)
        return self.opening.row("projects", self.player, name)

    @property
    def repairs(self) -> bool:
        return self.says("repair") and self.says("headquarters")

    @property
    def length(self) -> int | None:
        if self.action.step:
            return self.action.step[1]
        if self.says("great"):
            return _GREAT_PROJECT
        return _REPAIR if self.repairs else None

    def _step(self, row: Row) -> int | None:
        """Which step this is: by the tables, or else as the post says."""
        stated = self.action.step[0] if self.action.step else None
        if self.state.closing.has(row):
            done = row.number("done")
            return stated if done is None else done + 1
        return 1 if "projects" in self.opening.kept else stated or 1

    def on_success(self, writer: LedgerWriter) -> None:
        if self.entry.secret_cover:
            return
        row, step = writer.current(self.project), self.action.step
        if row.name != self.player:
            question = f"May {self.realm_name} work on {row.key[1]}, a project of {self.opening.realm_name(row.name)}?"
            if (allowed := self.confirm("contributor", question)) is False:
                return
            writer = writer.uncertain_if(allowed is None)
        done = self._step(row)
        if step and step[0] != done:
            message = f"The post has this project at {step[0]} of {step[1]}; by the tables this is step {done}."
            self.state.add_note(self.player, Finding("bookkeeping-differs", "info", message, (self.entry.number,)))
            done = done if "projects" in self.opening.kept else step[0]
        needed = row.number("needed") or self.length
        writer.fill(row, done=done, needed=needed)
        self.tell_of(row.key[1] if row.key[1] != "Project" else None)
        if done and needed and done >= needed and self.verdict is Verdict.SUCCESS:
            self.sentence_key, self.details["thing"] = "finished", row.key[1]
            for seat in self.opening.rows("organizations") if self.repairs else ():
                if self.held.region(seat.text("headquarters")).holds("owner", self.player):
                    writer.set(seat, "damage", 0)
