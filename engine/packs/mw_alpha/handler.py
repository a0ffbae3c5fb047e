"""What all MW Alpha actions share: a place, modifiers, a defender, a consent."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from engine.dice.modifiers import ModifierBreakdown
from engine.findings import Finding, Verdict
from engine.gm_requests import Parts, Sum, added
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row
from engine.ledger.unknowns import negated
from engine.ledger.writer import SOMEONE, LedgerWriter
from engine.packs.mw_alpha.lookups.modifiers import Occasion
from engine.packs.mw_alpha.shared.action_modifiers import Reckoning
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, resistance
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.rules.table_schema import Value
from engine.turns.outcome import by_total
from engine.turns.turn import Entry, Turn
from grammar.phrases.order_terms import given_name

_FLOOR = 12
_BY_ANSWER = {True: Verdict.SUCCESS, False: Verdict.FAILURE, None: Verdict.PENDING}


def carry(writer: LedgerWriter, row: Row, column: str, item: str) -> None:
    """Adds to a list that only play fills, so that it is always whole."""
    writer.set(row, column, tuple(dict.fromkeys((*writer.current(row).items(column), item))))


def hand_region(writer: LedgerWriter, region: Row, player: str) -> None:
    former = writer.ledger.row("realms", writer.current(region).text("owner"))
    writer.set(region, "owner", player)
    if writer.ledger.has(former) and former.name != player:
        carry(writer, former, "lost_regions", region.name)
        if former.holds("capital", region.name):
            writer.set(former, "capital", "")


def row_called(text: str, rows: Iterable[Row], column: str) -> Row | None:
    """The one row whose cell the text names, such as a region by its name or a realm by its ruler."""
    by_name = {name: row for row in rows if (name := row.text(column))}
    found = named_row(text, [Row("", (name,), {}) for name in by_name])
    return by_name[found.name] if found else None


def unsettle(writer: LedgerWriter, region: Row) -> None:
    """A second cause of unrest never makes a rebellion."""
    if region.name and not writer.current(region).holds("unrest", "rebellion"):
        writer.set(region, "unrest", "unrest")


class MwAlphaHandler(ActionHandler):
    state: State

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        self.held, self.figures = state.held, state.pack.figures
        self.region, self.slot = self.action.region, self.action.slot
        self.treasure = 0
        if self.needs_region and self.region is None:
            self.only_region(self.opening.rows("regions"), by_name=True)
        self.prepare()

    def prepare(self) -> None:
        """Fills in what the line leaves to be understood."""

    @property
    def needs_region(self) -> bool:
        """Whether the action can do nothing without one. An army's, and a deal's, has ways of its own."""
        rule = self.entry.rule
        return rule.target in ("region", "slot") and rule.roll != "battle" and not rule.waits

    @property
    def where(self) -> str:
        if self.slot and self.entry.rule.site == "trading post":
            return f"trading post {self.slot} in region {self.region}"
        return f"region {self.region}"

    @property
    def place(self) -> Row:
        return self.held.region(self.region)

    @property
    def owner(self) -> str | None:
        return self.place.text("owner")

    @property
    def hero(self) -> Row | None:
        return None

    @property
    def asset(self) -> Hashable | None:
        """What actions of different kinds could each be changing in one round."""
        return None

    @property
    def occasion(self) -> Occasion:
        hero = self.hero
        return Occasion(
            self.player, self.action.id, self.entry.attribute, self.region, hero=hero.name if hero else None
        )

    @cached_property
    def given_name(self) -> str | None:
        return given_name(self.action.wording, self.pack.vocabulary)

    @property
    def earlier(self) -> list["MwAlphaHandler"]:
        """The turn's actions of this kind that come before it."""
        twins = self.state.acts(self.action.id, self.player)
        return twins[: twins.index(self)]

    def bonuses(self) -> Parts:
        """What the ledger adds to this kind of action alone."""
        return ()

    def supporters(self) -> list[str] | None:
        """The realms whose support counts. None if that is not known."""
        return []

    def aids(self, other: "MwAlphaHandler") -> bool:
        return False

    def modifier_breakdown(self) -> ModifierBreakdown:
        return Reckoning(self).account() if self.entry.rule.rolled else super().modifier_breakdown()

    def rule_as(self, **changes: Any) -> None:
        self.entry = replace(self.entry, rule=replace(self.entry.rule, **changes))

    def as_second_step(self) -> None:
        self.rule_as(second_step_unrolled=True)
        self.entry = replace(self.entry, action=replace(self.action, step=(2, 2)), targets=(None, None))

    def only_region(self, candidates: list[Row], by_name: bool = False) -> None:
        """A line with no region's number means the one that it names, or else the only one that it could."""
        if self.region is not None:
            return
        region = row_called(self.action.wording, candidates, "name")
        if region is None and len(candidates) == 1 and not by_name:
            region = candidates[0]
        if region:
            self.region = region.name
            self.details["where"] = self.where

    def need_own_region(self) -> bool:
        return self.require(self.place.holds("owner", self.player), "the region is the realm's own")

    def need_explored(self) -> bool:
        unexplored = self.place.holds("kind", "unexplored")
        listed = self.opening.has(self.place) and self.held.maps("owner")
        return self.require(True if unexplored is None and listed else negated(unexplored), "the region is explored")

    def need_language(self, region: str | None) -> None:
        if continent := self.state.modifiers.foreign_continent(self.player, region):
            self.require(
                self.realm.lists("languages", continent), f"the realm has finished the language project for {continent}"
            )

    def unclear(self, lacks: str) -> None:
        """The action waits until the player or the GM supplies something."""
        self.add_finding("order-unclear", "info", f"The line does not make {lacks} clear.", Verdict.PENDING)
        self.wait(lacks)

    @property
    def is_unclear(self) -> bool:
        return not self.ruled and any(finding.code == "order-unclear" for finding in self.findings)

    def need_roll(self) -> None:
        """For a second step, which is rolled only if it is contested."""
        self.add_finding("roll-missing", "info", "Another realm contests this, so it needs a roll.", Verdict.PENDING)

    def ask(self, topic: str, text: str, *options: str) -> str | None:
        return self.state.gm_requests.ask((topic, *self.key), text, *options)

    def confirm(self, topic: str, text: str) -> bool | None:
        answer = self.ask(topic, text, "yes", "no")
        return None if answer is None else answer == "yes"

    def ask_gm_to_roll(self, topic: str, dice: str, *parts: tuple[str, int]) -> int | None:
        made = self.state.gm_requests.roll(
            (topic, *self.key), f"{topic}: {self.public_name}", dice, parts, private=bool(self.entry.secret_cover)
        )
        self.sums += [made] if made else []
        return made.total if made else None

    @property
    def public_name(self) -> str:
        return f"{self.realm_name}, {self.entry.rule.name}" + f" ({self.where})" * bool(self.region)

    def put(self, writer: LedgerWriter, **cells: Value | None) -> None:
        """Writes in the region's row, if the line names one."""
        if self.region:
            writer.fill(self.place, **cells)

    def new_row(self, table: str, name: str) -> Row:
        """For a new hero or artifact, which must not take the place of another realm's."""
        row = self.state.closing.find(table, (name,))
        taken = row.text("realm") and not row.holds("realm", self.player)
        return self.opening.row(table, f"{name} of {self.realm_name}") if taken else row

    def tell_of(self, thing: str | None) -> None:
        """The closer names the thing, if it is known, in place of quoting the line."""
        if thing and self.won:
            self.sentence_key, self.details["thing"] = "named", thing

    def tell_other(self, player: str, what: str) -> None:
        if not self.state.closed and not self.entry.secret_cover:
            self.state.add_note(player, Finding("unanswered", "info", f"{self.realm_name} {what}"))

    def consent(self, player: str | None, what: str) -> bool | None:
        """Whether another realm agrees. The GM is asked where its post may say so in words that were not read."""
        order = self.state.order_on(self, player, self.slot)
        if order and (order.terms.actions or self.player in self.state.named_in(order)):
            return order.stance != "resist"
        name = self.opening.realm_name(player) if player else "the other realm"
        self.tell_other(player or "", f"needs your consent to {what}.")
        turn = self.state.turns.get(player or "")
        texts = [passage.text for post in turn.posts for passage in post.reading.passages] if turn else []
        mentioned = any(self.player in self.state.names.all_players(text, player) for text in texts)
        if self.state.closed and turn and not mentioned:
            return False
        return self.confirm(f"consent {player}", f"Has {name} agreed to {what} by {self.realm_name}?")

    def by_consent(self, agreed: bool | None, whose: str) -> None:
        self.by_answer(agreed, f"the consent of {whose}")

    def by_answer(self, yes: bool | None, waits_for: str) -> None:
        self.decide(_BY_ANSWER[yes], waits_for)

    def is_resisted(self, player: str, hidden: bool = False) -> bool | None:
        """By the defender's standing order, or else by the game's rule for silence. None until the close."""
        if order := self.state.order_on(self, player, self.slot):
            return order.stance == "resist"
        resists = self.pack.chosen(f"silent_defender_{self.action.id.replace('-', '_')}") != "allows"
        if not hidden:
            silence = "the GM will roll for you" if resists else "it is not resisted"
            where = f" in region {self.region}" * bool(self.region)
            self.tell_other(
                player, f"has ordered {self.entry.rule.name}{where} against you. If you say nothing, {silence}."
            )
        return None if resists and not self.state.closed else resists

    def defence(
        self,
        player: str,
        attribute: str,
        *parts: tuple[str, int],
        base: tuple[str, int | None] = ("", None),
        hidden: bool = False,
    ) -> Sum | None:
        """`hidden` is for a defender whose stake the players do not know of."""
        self.details["other"] = name = SOMEONE if hidden else self.opening.realm_name(player)
        if self.is_unclear:
            return None
        label = f"Resist: {name} against {self.public_name}"
        against = SideRoll(
            ("resist", *self.key), label, player, base, parts, private=hidden or bool(self.entry.secret_cover)
        )
        on = Occasion(player, self.action.id, attribute, self.region, resisting=True)
        made = resistance(self.state, on, self.state.order_on(self, player, self.slot), against)
        return Sum(label, made.total) if made and hidden else made

    def against(self, defence: Sum | None) -> None:
        """The defender takes a tie, and any target number must be met as well."""
        total = self.roll.total
        if defence and total is not None:
            parts = self.roll.parts
            dice = (self.roll.dice or "").partition("+")[0].partition("-")[0]
            self.sums.append(
                Sum(self.realm_name, total, dice, total - added(parts), parts) if parts else Sum(self.realm_name, total)
            )
            self.needs_total(defence.total + 1)
        self.sums += [defence] if defence else []
        if total is None or defence is None:
            if not self.is_unclear:
                self.wait("its roll" if total is None else "the defender's roll")
        elif total <= defence.total:
            self.add_finding(
                "lost-contest", "info", f"The defender has {defence.total}, against {total}.", Verdict.FAILURE
            )
        else:
            self.decide(by_total(self.entry, total) or Verdict.SUCCESS)

    def check_floor(self) -> None:
        if self.pack.chosen("opposed_floor") == "all" and self.entry.rule.roll == "opposed" and not self.entry.rule.tn:
            self.set_target_number(_FLOOR)

    def unopposed(self) -> None:
        total = self.roll.total
        if total is not None and (verdict := by_total(self.entry, total)):
            self.decide(verdict)

    def defender(self, known: str | None) -> str | None:
        """The realm that resists: by the ledger, or else as the line names it. If neither says, the GM must."""
        if known and self.held.is_player(known):
            return known
        if known is None and self.other_player:
            return self.other_player
        if known is None:
            self.wait("the defender's roll, and the tables do not say who defends")
        else:
            succeeds = self.confirm("unowned", f"No realm defends against {self.public_name}. Does it succeed?")
            self.by_answer(succeeds, "the GM, since no realm defends")
        return None
