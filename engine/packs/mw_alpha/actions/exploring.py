"""Diplomatic missions, expeditions and quests."""

from dataclasses import replace
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.fog import EXPLORED, hiding_columns, is_unexplored, is_unlisted
from engine.ledger.ledger import Row, Source
from engine.ledger.sheets import as_value
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.compass import Candidates, regions_towards
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.orders import ExplorationOrder, Position, QuestOrder
from engine.packs.mw_alpha.shared.effects import add_to_list, cause_unrest
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, make_roll, roll_to_resist
from engine.rules.table_schema import REGIONS
from engine.rulings import Ruling
from engine.turns.apply_rulings import action_anchor
from engine.turns.standing_orders import StandingOrder
from engine.verdicts.results import Defence

_QUEST_AID = 2
_NONE_OF_THESE = "none of these"


class Exploration(MwAlphaHandler):
    """The base of actions that reveal a region. `follow_up` is the action that has +1 there in the next round."""

    order: ExplorationOrder
    follow_up: ActionId | None = None
    reach_condition = "the region borders the realm"

    def prepare(self) -> None:
        """Takes the number in "north of Highmere (region 18)" for the goal, if it is unexplored and not Highmere's."""
        if not self.region and (goal := self._unexplored_origin) and self._named_origins:
            self.aim_at(goal)

    @property
    def _unexplored_origin(self) -> str | None:
        """The region that it seems to set out from, if nobody has been there."""
        origin = self.order.origin
        return origin if origin and self._is_hidden(origin) else None

    def _is_hidden(self, region: str) -> bool:
        row = self.holdings.region(region)
        return (self.opening.has(row) or region in self.state.region_centres) and is_unexplored(self.opening, row)

    @property
    def _named_origins(self) -> list[Row]:
        namings = self.state.names.find(self.order.details, REGIONS)
        named = (row for each in namings if each.is_clear for row in each.rows.values())
        return [row for row in named if not is_unexplored(self.opening, row)]

    def check(self) -> None:
        if self.region and self.opening.has(self.place):
            is_known = self.place.is_one_of("kind", "populated", "wilderness") or self.place.flag(EXPLORED)
            explored = (is_known or self.owner) and not hiding_columns(self.opening, self.place)
            self.require(not explored, "the region is unexplored", sure=False, fact=f"region {self.region} is explored")
        self.require(self.is_within_reach(), self.reach_condition, fact=f"region {self.region} does not")
        origin = self.holdings.region(self.order.origin)
        if self.follow_up and origin.name != self.region and origin.is_one_of("owner", self.player) is False:
            # Sailing can make a far coast adjacent, and "south of 7" may still lie on the realm's border.
            self.require(
                False, "it sets out from one of the realm's regions", sure=False, fact=self.described(origin, "owner")
            )

    def is_within_reach(self) -> bool | None:
        atlas = self.state.atlas
        return atlas.touches(self.player, self.region) if self.region and atlas.borders[self.region] else None

    @property
    def finds(self) -> list[Ruling]:
        """The rulings in which the GM says what was found."""
        anchor = action_anchor(self.entry, self.turn)
        return [ruling for ruling in self.turn.rulings if ruling.kind == "found" and ruling.anchor.is_same_line(anchor)]

    def _origins(self) -> list[str]:
        """Returns where it may set out from: a region that the line gives by number or name, or else the realm's."""
        if self.order.origin:
            return [self.order.origin]
        return [row.name for row in self._named_origins or self.holdings.regions(self.player)]

    def _candidates(self) -> Candidates:
        """Returns the unexplored regions that it may be bound for. One is clear only if the way there is known."""
        if self.region:
            is_hidden = self._is_hidden(self.region)
            return Candidates([self.region] if is_hidden else [], is_hidden and bool(self.is_within_reach()))
        atlas = self.state.atlas
        borders = {(start, end): kind for start in self._origins() for end, kind in atlas.borders[start].items()}
        names = {name for border in borders for name in border}
        unexplored = {name for name in names if is_unexplored(self.opening, self.opening.row(REGIONS, name))}
        regions, is_clear = regions_towards(self.order.heading, sorted(borders), unexplored, self.state.region_centres)
        ways = ((start, kind) for (start, end), kind in borders.items() if end in regions[:1])
        # A hero on a quest needs no technology to cross a border.
        is_open = any(
            start not in unexplored and (self.follow_up is None or atlas.can_cross(self.player, kind) is not False)
            for start, kind in ways
        )
        return Candidates(regions or [*filter(None, [self._unexplored_origin])], is_clear and is_open)

    @cached_property
    def _destination(self) -> str | None:
        """The unexplored region that it is bound for. Where the map leaves that in doubt, the GM is asked."""
        regions, is_clear = self._candidates()
        if is_clear or not regions:
            return next(iter(regions), None)
        question = f"{self.realm_name} explores with “{self.action.own_text}”. Which region does it find?"
        answer = self.ask("destination", question, *regions, _NONE_OF_THESE)
        return None if answer == _NONE_OF_THESE else answer

    @property
    def found_region(self) -> str | None:
        """The region that it finds. The map tells nothing before the close, while the order could still be changed."""
        if self.finds:
            return str(self.finds[-1].terms["region"])
        return self._destination if self.won and self.state.closed else None

    def hidden_row(self, region: str | None) -> Row:
        """Returns a region's row with the cells that exploring it brings to light."""
        return self.state.uncovered.get(region or "") or self.opening.row(REGIONS, region)

    def _uncover(self, writer: LedgerWriter, region: str, text: str = "") -> None:
        """Marks a region as explored, and has the closer name it."""
        self.region, hidden = region, self.hidden_row(region)
        now = writer.current(hidden)
        writer.ledger.put(now, {column: fact for column, fact in hidden.facts.items() if column not in now.facts})
        if EXPLORED in now.facts or is_unlisted(writer.ledger, now):
            writer.set(now, EXPLORED, True)
        if "kind" in hiding_columns(writer.ledger, now):
            writer.set(now, "kind", None)
        resource = writer.current(now).text("resource")
        found = f"region {region}, with its {resource}" if resource else f"region {region}"
        self.details |= {"found": (text or found).rstrip("."), "found_region": region}
        self.sentence_key = "found-great" if self.is_great else "found"

    def reveal(self, writer: LedgerWriter) -> None:
        """Enters what the GM says was found, or else what lies there on the GM's map."""
        for ruling in self.finds if self.won else ():
            self.region, terms = ruling.terms["region"], ruling.terms
            by_gm = LedgerWriter(writer.ledger, Source("ruling", ruling.round, str(ruling.id)))
            is_owned = by_gm.current(self.place).text("owner") or self.hidden_row(self.region).text("owner")
            unowned = {"owner": ""} if is_owned is None else {}
            self.write_region(by_gm, **unowned | {name: as_value(value) for name, value in terms["cells"].items()})
            self._uncover(by_gm, terms["region"], terms.get("text", ""))
        if not self.finds and (region := self.found_region):
            self._uncover(writer, region)
        if self.region and self.follow_up:
            add_to_list(writer, self.realm, "follow_ups", f"{self.follow_up} {self.region}")


class DiplomaticMission(Exploration):
    follow_up = ActionId.ESTABLISH_CLAIM

    @property
    def finds_claimable(self) -> bool:
        """Whether what it finds may be claimed, as far as that is known: a populated region that no player owns."""
        cells = self.finds[-1].terms["cells"] if self.finds else {}
        region = self.hidden_row(self.found_region or self.region)
        kind, owner = (cells.get(column, region.text(column)) for column in ("kind", "owner"))
        return kind in (None, "unexplored", "populated") and not owner

    def contest(self) -> None:
        """Makes a great success a plain one where it gives no claim. A ruler gains only one in this way."""
        earlier = (each for each in self.earlier if isinstance(each, DiplomaticMission) and each.finds_claimable)
        has_claimed = any(each.is_great for each in earlier) or self.state.has_claimed(self.player, "mission")
        if self.is_great and (has_claimed or not self.finds_claimable):
            self.decide(Verdict.SUCCESS)

    def on_success(self, writer: LedgerWriter) -> None:
        self.reveal(writer)
        if self.is_great and self.finds_claimable:
            add_to_list(writer, self.realm, "claims_made", "mission")
            # Until the GM says which region it is, the realm has a claim that the list cannot name.
            writer.uncertain_if(not self.region).add_item(self.realm, "claims", self.region or "unnamed")


class Expedition(Exploration):
    follow_up = ActionId.BUYOUT

    def on_success(self, writer: LedgerWriter) -> None:
        self.reveal(writer)
        if self.is_great or not self.won:
            writer.add(self.realm, "treasure", 1)


class Quest(Exploration):
    """Sends a hero into unknown lands, on an errant or an epic quest, or to aid another hero's quest."""

    order: QuestOrder
    reach_condition = "the region borders an explored one"

    @cached_property
    def hero(self) -> Row | None:
        heroes = self.holdings.of_realm("heroes", self.player)
        first = next(iter(self.names.rows(self.order.details, "heroes", among=heroes)), None)
        return first or (heroes[0] if len(heroes) == 1 and "heroes" in self.opening.kept else None)

    @property
    def modifies_other_rolls(self) -> bool:
        return self.order.gives_aid

    @property
    def is_errant(self) -> bool:
        is_held = bool(self.owner) and not hiding_columns(self.opening, self.place)
        return not self.order.is_epic and (self.order.is_errant or is_held)

    @cached_property
    def companions(self) -> list["Quest"]:
        """The quests of heroes sent to aid, if this line accepts them by their own or their realm's name."""
        aiding = [quest for quest in self.state.handlers(Quest) if quest.order.gives_aid and not self.order.gives_aid]
        if not aiding:
            return []
        players = self.names.players(self.order.details)
        heroes = self.names.rows(self.order.details, "heroes", among=[quest.hero for quest in aiding if quest.hero])
        return [quest for quest in aiding if quest.player in players or quest.hero in heroes]

    def prepare(self) -> None:
        if self.order.gives_aid:
            self.set_target_number(self.entry.rule.tn)
        elif self.order.is_errant and self.region is None and (named := self.named_region()):
            self.aim_at(named)
        elif not self.order.is_epic:
            super().prepare()
        if self.is_errant:
            self.override_rule(event="errantry")

    def bonuses(self) -> Parts:
        names = (quest.hero.name if quest.hero else quest.realm_name for quest in self.companions if quest.won)
        return tuple((f"aid of {name}", _QUEST_AID) for name in names)

    def is_within_reach(self) -> bool | None:
        near = [self.holdings.region(name) for name in self.state.atlas.borders[self.region or ""]]
        return any(not region.is_one_of("kind", "unexplored") for region in near) if near else None

    def check(self) -> None:
        heroes = self.holdings.of_realm("heroes", self.player)
        free = [row for row in heroes if not row.is_one_of("status", "lost", "captured")]
        if self.hero:
            self.details["thing"] = self.hero.name
            away = any(isinstance(quest, Quest) and quest.hero == self.hero for quest in self.earlier)
            fact = "an earlier action of this turn sends that hero out" if away else self.described(self.hero, "status")
            self.require(self.hero in free and not away, f"{self.hero.name} is free to go", fact=fact)
        else:
            has_one = len(free) > len(self.earlier) or (False if "heroes" in self.opening.kept else None)
            fact, advice = ("none is free", None) if heroes else ("it has no hero", "Recruit a hero first.")
            self.require(has_one, "the realm has a free hero", fact=fact, advice=advice)
        if self.is_errant:
            self.require_explored()
        elif not (self.order.gives_aid or self.order.is_epic):
            super().check()

    def contest(self) -> None:
        if self.order.gives_aid:
            return
        if self.order.is_epic:
            self.sentence_key = "epic"
            self.decide(Verdict.GM_DECIDES)
        elif self.is_errant and self.owner != self.player:
            order = self.order_of(self.owner)
            if order and order.terms.stance == "resist":
                self._roll_for_entry(order)

    def _roll_for_entry(self, order: StandingOrder[Position]) -> None:
        """Settles whether a hero gets into a realm that refuses entry. The hero takes a tie."""
        private, host = bool(self.entry.secret_cover), self.opening.realm_name(order.player)
        context = RollContext(order.player, self.action.id, Attribute.DIPLOMACY, self.region, resisting=True)
        refusing = SideRoll(("refuse", *self.key), f"Resist: {host} refuses {self.public_name}", private=private)
        base = self.state.named_score(self.player, Attribute.DIPLOMACY)
        entering = SideRoll(("enter", *self.key), f"Entry: {self.public_name}", base=base, private=private)
        refusal, entry = roll_to_resist(self.state, context, order, refusing), make_roll(self.state, entering)
        self.sums += filter(None, (entry, refusal))
        self.defences += [Defence(order.player, refusal)] if refusal else []
        if not (entry and refusal):
            self.wait("the rolls on whether the hero may enter")
        elif refusal.total > entry.total:
            self.sentence_key = "refused"
            self.decide(Verdict.FAILURE)

    @property
    def is_noticed(self) -> bool:
        """Whether an errant hero has ridden out, which leaves unrest behind, win or lose."""
        rode = self.is_errant and not self.order.gives_aid and self.sentence_key != "refused"
        return rode and (self.won or self.verdict is Verdict.FAILURE)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.order.gives_aid:
            self.sentence_key = "aids" if self.won else None
        elif self.is_errant:
            loot = self.ask_gm_to_roll("Loot", "1d4") if self.is_great else 1
            party = [self, *(quest for quest in self.companions if quest.verdict is not Verdict.INVALID)]
            share, odd = divmod(loot or len(party), len(party))
            pays = replace(writer, hidden=self.entry.is_hidden).uncertain_if(loot is None)
            for quest in party:
                pays.add(quest.realm, "treasure", share + odd if quest is self else share)
            cause_unrest(writer, self.place)
            self.sentence_key, self.details["loot"] = "errant" if self.won else None, str(loot or "")
        elif not self.order.is_epic:
            self.reveal(writer)
            if self.is_great or not self.won:
                for quest in (self, *self.companions):
                    writer.add(quest.realm, "units", 1)

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.order.gives_aid or self.order.is_epic or self.sentence_key == "refused":
            return
        if self.is_errant:
            cause_unrest(writer, self.place)
        else:
            for hero in (quest.hero for quest in (self, *self.companions) if quest.hero):
                if not writer.current(hero).is_one_of("status", "dead", "captured"):
                    writer.set(hero, "status", "lost")
        if not self.may_succeed:
            self.sentence_key = "errant-failed" if self.is_errant else "lost"
