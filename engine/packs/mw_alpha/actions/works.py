"""What a realm builds, raises and invents."""

from collections.abc import Hashable
from itertools import chain, count

from engine.findings import Finding, Verdict
from engine.ledger.ledger import Row, bare_name
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.unknowns import all_of, any_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.facts import in_figures, unit_noun
from engine.packs.mw_alpha.lookups.holdings import POSTS, slots
from engine.packs.mw_alpha.lookups.wording import effect_in_words, roll_name
from engine.packs.mw_alpha.orders import (
    HeroOrder,
    InventionOrder,
    ProjectOrder,
    TechnologyOrder,
    UnitOrder,
    UpgradeOrder,
)
from engine.rules.table_schema import NOBODY, REALMS, Value
from grammar.inflection import counted

_GREAT_PROJECT_STEPS, _REPAIR_STEPS = 5, 2


def _is_entered_ahead(handler: MwAlphaHandler, row: Row) -> bool:
    """Returns whether the GM has entered a row for the realm in this very round, perhaps for the action in hand."""
    source = row.facts["realm"].source if row.is_one_of("realm", handler.player) else None
    return source is not None and source.by_gm and source.round == handler.state.round


def _new_row(handler: MwAlphaHandler, table: str, name: str | None, noun: str, may_be_entered: bool = True) -> Row:
    """Returns the row for a new hero or artifact. Where its name is taken, the realm's or a number is added."""
    name = name or f"{noun} of {handler.realm_name}, round {handler.state.round}"
    ledger = handler.state.closing
    is_own = ledger.find(table, (name,)).is_one_of("realm", handler.player)
    names = chain([name], [] if is_own else [f"{name} of {handler.realm_name}"], (f"{name} {n}" for n in count(2)))
    rows = (ledger.find(table, (each,)) for each in names)
    return next(row for row in rows if not row.text("realm") or (may_be_entered and _is_entered_ahead(handler, row)))


class RecruitUnit(MwAlphaHandler):
    order: UnitOrder

    @property
    def column(self) -> str:
        return self.order.added_kind or ("naval_units" if self.order.is_naval else "units")

    @property
    def count(self) -> int:
        """The units that it raises. A fortress doubles the round's first recruitment."""
        return 2 if not self.earlier and any(row.flag("fortress") for row in self.holdings.regions(self.player)) else 1

    def check(self) -> None:
        if (kind := self.pack.tables[REALMS].columns[self.column]).removed:
            self.violation(f"This game has no {kind.name.lower()}.")
            return
        has_coast = self.state.atlas.has_coast(self.player) if self.order.is_naval else True
        fact, advice = "none of its regions is coastal", "Recruit a land unit instead."
        if not self.require(has_coast, "the realm has a coast", fact=fact, advice=advice):
            return
        cap, held = self.holdings.unit_cap(self.player, self.column), self.realm.number(self.column)
        recruits = (each for each in (*self.earlier, self) if isinstance(each, RecruitUnit))
        raised = sum(each.count for each in recruits if each.column == self.column)
        if cap is not None and held is not None and held + raised > cap:
            message = f"This makes {held + raised} against a cap of {cap}. Any excess disbands as the next round opens."
            self.add_finding("over-cap", "info", message)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.realm, self.column, self.count)
        if self.won and self.order.added_kind:
            self.sentence_key, self.details["thing"] = "added", counted(self.count, unit_noun(self.column))
        elif self.won and self.count > 1:
            self.sentence_key = "two"
        elif self.won and self.order.is_naval:
            self.sentence_key = "naval"


class RecruitHero(MwAlphaHandler):
    order: HeroOrder

    def _row(self) -> Row | None:
        """Returns the new hero's row. The GM is asked if the realm has a living hero of that name."""
        known = self.state.closing.find("heroes", (self.order.name or "",))
        has_score = known.number("score") is not None
        if has_score and known.is_one_of("realm", self.player) and not known.is_one_of("status", "dead"):
            question = (
                f"{self.realm_name} recruits {known.name}, and has a hero of that name already. "
                "Is this a second hero? If not, the one in the tables stays unchanged."
            )
            if not self.confirm("namesake", question):
                return None
        return _new_row(self, "heroes", self.order.name, "Hero", may_be_entered=not has_score)

    def on_success(self, writer: LedgerWriter) -> None:
        self.name_in_closer(self.order.name)
        if (row := self._row()) is None:
            return
        (low, high), typed = self.pack.settings.score_ranges["hero"], self.action.roll
        rolled = self.state.dice.take_side_roll(
            self.key, self.player, lambda logged: logged.roll.dice == "1d4" and logged.roll.modifier == low - 1
        )
        stated = rolled and rolled.total, self.order.score, self.action.claimed_total, typed and typed.total
        score = next((score for score in stated if score and low <= score <= high), None)
        if score is None and self.won and "heroes" in self.opening.kept:
            score = self.ask_gm_to_roll("Hero score", "1d4", ("hero", low - 1))
        writer.set_known(row, realm=self.player, score=score, status="free")


class Invention(MwAlphaHandler):
    """Adds a row to `table`, and to the realm's column of the same name. Its effect is the GM's to approve."""

    order: InventionOrder
    table = "technologies"

    def stated_cells(self) -> dict[str, Value | None]:
        """Returns the effect that the post states, as cells. A row has room for one size of bonus."""
        effect, sizes = self.order.effect, {size for _, size in self.order.effect.bonuses}
        known = {bare_name(row.name): row.name for row in self.holdings.known_technologies()}
        if len(sizes) > 1 or min(sizes, default=0) < 0 or not (sizes or effect.crosses):
            return {}
        return {
            "bonus": max(sizes, default=None),
            "applies_to": tuple(str(roll_name(roll, self.pack)) for roll, _ in effect.bonuses),
            "crosses": effect.crosses,
            "category": effect.category,
            "resources": tuple(name for name in effect.needs if bare_name(name) not in known),
            "requires": tuple(known[bare_name(name)] for name in effect.needs if bare_name(name) in known),
        }

    def offer_effect(self, writer: LedgerWriter, row: Row) -> None:
        """Asks the GM to approve the effect that the post states, and then enters it. The GM's own entry stands."""
        columns = self.opening.tables[self.table].columns
        cells = {name: value for name, value in self.stated_cells().items() if value and name in columns}
        if not (cells and self.won) or is_from_gm(row, *cells):
            return
        listed = "; ".join(f"{columns[name].name}: {columns[name].write(value)}" for name, value in cells.items())
        written = " / ".join((self.action.wording, *self.action.more, *self.action.sub_actions))
        question = (
            f"{self.realm_name} wrote “{written}”. {row.name} would be entered with {listed}."
            f"{self._lacking(cells.get('resources'))} Do you approve that effect? If not, enter your own in the ledger."
        )
        if self.confirm(f"effect {listed}", question):
            writer.set_known(row, **cells)
            self.sentence_key, self.details["thing"] = "approved", row.name
            self.details["effect"] = effect_in_words(cells)

    def _lacking(self, resources: Value | None) -> str:
        stock = self.holdings.resources(self.player)
        needed = resources if isinstance(resources, tuple) and stock is not None else ()
        missing = " or ".join(name for name in needed if bare_name(name) not in (stock or ()))
        return missing and f" The realm has no trading post of {missing}."

    def on_success(self, writer: LedgerWriter) -> None:
        row = self.opening.find(self.table, (self.order.name or "",))
        writer.uncertain_if(not row.name).add_item(self.realm, self.table, row.name or "unnamed")
        if row.name and self.won:
            writer.ledger.put(row, {})
            self.name_in_closer(row.name)
            self.offer_effect(writer, row)


class CivilianTechnology(Invention):
    order: TechnologyOrder

    def check(self) -> None:
        row, stock = self.opening.find(self.table, (self.order.name or "",)), self.holdings.resources(self.player)
        parents = [self.realm.has_item(self.table, parent) for parent in row.items("requires")]
        goods = [None if stock is None else bare_name(name) in stock for name in row.items("resources")]
        needs = zip((*row.items("requires"), *row.items("resources")), parents + goods, strict=True)
        fact = f"it lacks {' and '.join(name for name, has_it in needs if has_it is False)}"
        self.require(
            all_of(parents + goods) if self.opening.has(row) else None, "the realm has its prerequisites", fact=fact
        )
        if self.order.is_for_battle:
            self.violation("A civilian technology cannot give a bonus in battle.", sure=False)


class TacticalDoctrine(Invention):
    table = "doctrines"

    def stated_cells(self) -> dict[str, Value | None]:
        effect = self.order.effect
        battle = next((size for roll, size in effect.bonuses if roll.action == "battle"), None)
        return {"battle": battle, "own_losses": effect.own_losses, "enemy_losses": effect.enemy_losses}


class CreateArtifact(Invention):
    table = "artifacts"

    def on_success(self, writer: LedgerWriter) -> None:
        row = _new_row(self, "artifacts", self.order.name, "Artifact")
        writer.set_known(row, realm=self.player, bonus=row.number("bonus") or 1)
        self.name_in_closer(self.order.name)
        self.offer_effect(writer, row)


class OwnRegionAction(MwAlphaHandler):
    def prepare(self) -> None:
        self.infer_region(self.holdings.regions(self.player))

    def check(self) -> None:
        self.require_own_region()


class RaiseCity(OwnRegionAction):
    def check(self) -> None:
        super().check()
        left_blank = self.holdings.tracks("city") and "city" not in self.place.facts
        self.require(
            left_blank or self.place.is_one_of("city", NOBODY),
            "the region has no city",
            fact=self.described(self.place, "city"),
        )
        per_city, count = self.figures["regions_per_city"], self.holdings.region_count(self.player)
        cities = len(self.holdings.cities(self.player)) + len(self.earlier) + 1
        needed = per_city * cities if self.pack.chosen("city_cap_rounding") == "down" else per_city * (cities - 1) + 1
        condition = f"the realm has {needed} regions for this many cities"
        allowed = self.require(count.at_least(needed), condition, fact=f"it has {in_figures(count, 'region')}")
        if allowed and count.most < per_city * cities:
            message = f"The realm has under {per_city} regions for each city; this game rounds that up."
            self.add_finding("over-cap", "info", message)

    def on_success(self, writer: LedgerWriter) -> None:
        self.write_region(writer, city="standing")


class ConsentedWork(OwnRegionAction):
    """The base of works in an own region, or in an embassy partner's with its consent."""

    def check(self) -> None:
        partner = self.owner != NOBODY and self.holdings.have_embassy(self.player, self.owner)
        allowed = any_of((self.place.is_one_of("owner", self.player), partner))
        condition, fact = "the region is the realm's or an embassy partner's", self.described(self.place, "owner")
        if self.owner:
            self.require_embassy(allowed, condition, f"{fact}, with which the realm has no embassy")
        else:
            self.require(allowed, condition, fact=fact)

    def contest(self) -> None:
        if self.owner and self.owner != self.player:
            agreed = self.ask_consent(self.owner, f"work in region {self.region}")
            self.decide_by_consent(agreed, self.opening.realm_name(self.owner))


class CreatePost(ConsentedWork):
    @property
    def asset(self) -> Hashable | None:
        return (self.region, "last post") if len(slots(self.place)) == len(POSTS) - 1 else None

    def check(self) -> None:
        super().check()
        full = len(slots(self.place)) >= len(POSTS) or self.place.is_one_of("posts", len(POSTS))
        self.require(negated(full), "the region has under three trading posts", fact=f"region {self.region} has three")

    def on_success(self, writer: LedgerWriter) -> None:
        place = writer.current(self.place)
        posts = len(slots(place))
        if (posts or place.is_one_of("posts", 0)) and posts < len(POSTS):
            self.write_region(writer, posts=posts + 1, **{POSTS[posts]: self.player})


class UpgradeResource(ConsentedWork):
    order: UpgradeOrder

    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "resource")

    def check(self) -> None:
        super().check()
        old, new = self.place.text("resource"), self.order.resource
        if old is None or self.order.says_to_what:
            return
        question = f"{self.realm_name} wrote “{self.action.own_text}”. Does the {old} of {self.where} become {new}?"
        is_guess = new and bare_name(new) != bare_name(old)
        if (
            agreed := self.confirm(f"resource {new}", question) if is_guess else False
        ) is False or not self.state.closed:
            self.mark_unclear("the new resource")
        elif agreed is None:
            self.wait("the GM's approval of the new resource")

    def contest(self) -> None:
        if not self.outcome:
            super().contest()

    def on_success(self, writer: LedgerWriter) -> None:
        if self.region and self.order.resource:
            writer.set(self.place, "resource", self.order.resource)
            self.name_in_closer(self.order.resource)


class Project(MwAlphaHandler):
    order: ProjectOrder
    project: Row | None = None

    def _projects_of(self, player: str) -> dict[str, Row]:
        """Returns a realm's projects by title, with those that this round's earlier steps begin."""
        begun = (each.project for each in self.state.handlers(Project) if each.project and not each.entry.is_hidden)
        return {row.key[1]: row for row in (*begun, *self.opening.rows_of("projects", player)) if row.name == player}

    def _find_project(self, player: str, may_guess: bool) -> Row | None:
        """Returns the project that the line goes on with. Part of its title will do, unless the line begins one."""
        order, projects = self.order, self._projects_of(player)
        alike = self.state.names.find_title(order.title, projects)
        if same := [row for row, is_part, is_all in alike if is_part and is_all]:
            return same[0]
        if order.stage == "starts":
            return None
        unfinished = [row for row in projects.values() if (row.number("done") or 0) < (row.number("needed") or 999)]
        parts = [row for row, is_part, _ in alike if is_part and row in unfinished]
        if len(parts) == 1:
            return parts[0]
        near = [row for row, _, is_all in alike if row in unfinished and (is_all or order.stage == "continues")]
        rows = parts or near or (unfinished if order.stage == "continues" and may_guess else [])
        return self.names.choose(order.title.text, {row.key[1]: row for row in rows}, "a new project") if rows else None

    def check(self) -> None:
        """Finds the project's row, whose key is a player and a title: the realm's own, or a named realm's."""
        lookup, title = self.state.names, self.order.title
        named = lookup.all_players(self.mention.text, self.player) if self.order.stage != "starts" else []
        others = [player for player in named if lookup.find_title(title, self._projects_of(player))]
        found = self._find_project(self.player, may_guess=not others)
        if others and not (found or self.awaits_name) and self.other_player:
            found = self._find_project(self.other_player, may_guess=False)
        if not self.awaits_name:
            self.project = found or self.opening.row("projects", self.player, title.text or "Project")

    @property
    def stated_length(self) -> int | None:
        if self.action.step:
            return self.action.step[1]
        if self.order.is_great:
            return _GREAT_PROJECT_STEPS
        return _REPAIR_STEPS if self.order.repairs_headquarters else None

    def _step_number(self, row: Row) -> int | None:
        """Returns which step this is: by the tables, or else as the post says."""
        stated = self.action.step[0] if self.action.step else None
        if self.state.closing.has(row):
            done = row.number("done")
            return stated if done is None else done + 1
        return 1 if "projects" in self.opening.kept else stated or 1

    def on_success(self, writer: LedgerWriter) -> None:
        if self.entry.secret_cover or self.project is None:
            return
        row, step = writer.current(self.project), self.action.step
        owner, name = row.key
        if owner != self.player:
            question = f"May {self.realm_name} work on {name}, a project of {self.opening.realm_name(owner)}?"
            if (allowed := self.confirm("contributor", question)) is False:
                return
            writer = writer.uncertain_if(allowed is None)
        done = self._step_number(row)
        if step and step[0] != done:
            message = f"The post has this project at {step[0]} of {step[1]}; by the tables this is step {done}."
            self.state.add_note(self.player, Finding("bookkeeping-differs", "info", message, (self.entry.number,)))
            done = done if "projects" in self.opening.kept else step[0]
        needed = row.number("needed") or self.stated_length
        writer.set_known(row, done=done, needed=needed)
        self.name_in_closer(name if name != "Project" else None)
        if done and needed and done >= needed and self.verdict is Verdict.SUCCESS:
            self.sentence_key, self.details["thing"] = "finished", name
            for organization in self.opening.rows("organizations"):
                headquarters = self.holdings.region(organization.text("headquarters"))
                if self.order.repairs_headquarters and headquarters.is_one_of("owner", self.player):
                    writer.set(organization, "damage", 0)
