"""The base class of MW Alpha's action handlers.

To add an action, give it an `[actions.ID]` entry in `pack.toml`. If data cannot describe it, also give it a subclass of
`MwAlphaHandler` in `actions/`, and a line in `Resolver.handler_types`.
`lands.Stabilize` is a short example of a roll against a target number,
`intrigue.FomentUnrest` of an opposed roll, and `courts.Embassy` of an action that needs another realm's consent.
If its line says more than a target, give it a type in `orders.py` and a reader in `reading/actions.py`.
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

from engine.dice.modifiers import ModifierBreakdown
from engine.findings import Finding, Verdict
from engine.gm_requests import Parts, Sum, sum_parts
from engine.ledger.ledger import Row
from engine.ledger.unknowns import negated
from engine.ledger.writer import SOMEONE, LedgerWriter
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.lookups.facts import described
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.orders import ActionOrder, FaithOrder, LooseNumber, Position
from engine.packs.mw_alpha.shared.action_modifiers import ActionModifiers
from engine.packs.mw_alpha.shared.side_rolls import Score, SideRoll, roll_to_resist
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.rules.table_schema import REGIONS, Value
from engine.turns.outcome import verdict_for_total
from engine.turns.standing_orders import StandingOrder
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import Defence

_BY_ANSWER = {True: Verdict.SUCCESS, False: Verdict.FAILURE, None: Verdict.PENDING}


class MwAlphaHandler(ActionHandler):
    """Adds what MW Alpha's actions share: a region, modifiers from the ledger, a defender and a consent.

    Most subclasses override only `check`, `contest` and `on_success`. `region` is the name of the region that the
    action is aimed at, and `slot` is the number of the trading post or holy site there.
    """

    state: State
    order: ActionOrder

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        assert isinstance(self.action.order, ActionOrder)
        self.order, self.holdings = self.action.order, state.holdings
        self.region, self.slot = self.action.region, self.action.slot
        self.treasure_spent = 0
        # The trading posts that it destroys, once all results are written. Several stand for one that is not yet known.
        self.destroys: list[int] = []
        if self.needs_region and self.region is None and (named := self.named_region()):
            self.aim_at(named)
        if self.order.loose_number:
            self._settle_number(self.order.loose_number)
        self.prepare()

    # What a subclass may override, besides the steps of `ActionHandler`.

    def prepare(self) -> None:
        """Fills in what the line leaves out, before any roll or check. Other handlers do not exist yet."""

    def bonuses(self) -> Parts:
        """Returns what the ledger adds to the roll of this kind of action alone."""
        return ()

    def supporters(self) -> list[str] | None:
        """Returns the players whose support adds to the roll, or None if they are not known."""
        return []

    def aids(self, other: "MwAlphaHandler") -> bool:
        """Returns whether this is a Seek Aid for the other action's roll."""
        return False

    @property
    def hero(self) -> Row | None:
        """The hero who rolls in the ruler's place."""
        return None

    @property
    def asset(self) -> Hashable | None:
        """The thing that it changes, if an action of another kind could change it in the same round."""
        return None

    # What the line is about.

    @property
    def needs_region(self) -> bool:
        """Whether it can do nothing without a region. Battles and deals find theirs in other ways."""
        rule = self.entry.rule
        return rule.target in ("region", "slot") and rule.roll != "battle" and not rule.waits

    @property
    def place(self) -> Row:
        """The region's row in the opening ledger."""
        return self.holdings.region(self.region)

    @property
    def owner(self) -> str | None:
        return self.place.text("owner")

    @property
    def where(self) -> str:
        """The target, as the closer words it."""
        if self.slot and self.entry.rule.site == "trading post":
            return f"trading post {self.slot} in region {self.region}"
        return f"region {self.region}"

    @property
    def public_name(self) -> str:
        name = f"{self.realm_name}, {self.entry.rule.name}"
        return f"{name} ({self.where})" if self.region else name

    @cached_property
    def named_faith(self) -> str | None:
        mention = self.order.faith if isinstance(self.order, FaithOrder) else self.mention
        row = self.names.row(mention, "faiths")
        return row.name if row else None

    def name_meant(self) -> str | None:
        return self.named_faith if self.entry.rule.names == "faith" else super().name_meant()

    @property
    def earlier(self) -> list[ActionHandler]:
        """The turn's actions of this kind that come before it."""
        twins = self.state.handlers_for(self.action.id, self.player)
        return twins[: twins.index(self)]

    def named_region(self) -> str | None:
        """Returns the region that the line gives by its name."""
        row = self.names.row(self.order.place, REGIONS)
        return row.name if row else None

    def _read_as(self, **changes: Any) -> None:
        self.action = replace(self.action, **changes)
        self.entry = self.entry.resolved_as(self.action)

    def aim_at(self, region: str) -> None:
        self.region = region
        self.details["where"] = self.where
        self._read_as(region=region)

    def infer_region(self, candidates: list[Row]) -> None:
        """Takes a line that gives no region to mean the only candidate."""
        if self.region is None and len(candidates) == 1 and not self.awaits_name:
            self.region = candidates[0].name
            self.details["where"] = self.where

    def _is_total(self, loose: LooseNumber) -> bool | None:
        """Returns whether a loose number is the total, by the ledger and the roll. None is for the GM to say."""
        logged, region = self.state.dice.match(self.entry, self.turn).roll, self.holdings.region(str(loose.value))
        is_rolled = logged and loose.value in (logged.roll.total, logged.roll.corrected_total)
        if self.region == region.name and loose.was_read_as_total:
            return bool(is_rolled) or not (logged or loose.is_bracketed)
        if self.region == region.name:
            return bool(is_rolled) and self.holdings.tracks("owner") and not self.opening.has(region)
        if self.region:
            return True if loose.was_read_as_total or is_rolled or not logged else None
        if logged is None or is_rolled or self.awaits_name:
            return True
        return False if logged.label.region == region.name else None if self.opening.has(region) else True

    def _settle_number(self, loose: LooseNumber) -> None:
        """Takes the 12 of "Stabilize Orm 12" for the total or for the region."""
        number, is_total = str(loose.value), self._is_total(loose)
        if is_total is None:
            question = f"{self.realm_name} wrote “{self.action.own_text}”, but did not roll {number}. What is {number}?"
            if (answer := self.ask("number", question, "the region", "the total")) is None:
                self.wait_for_name(f"It is not clear whether {number} is the region or the total, so the GM is asked.")
                self._read_as(claimed_total=None)
                return
            is_total = answer == "the total"
        if not is_total:
            self.aim_at(number)
        elif self.region == number and not loose.was_read_as_total:
            self.region = None
        guess = None if self.region and loose.was_guessed else self.action.guess
        self._read_as(region=self.region, claimed_total=loose.value if is_total else None, guess=guess)

    def override_rule(self, **changes: Any) -> None:
        """Changes fields of the action's `pack.toml` entry, for this action alone."""
        self.entry = replace(self.entry, rule=replace(self.entry.rule, **changes))

    def make_second_step(self) -> None:
        """Treats the action as the second of two, which is rolled only if it is contested."""
        self.override_rule(second_step_unrolled=True)
        self.entry = replace(self.entry, action=replace(self.action, step=(2, 2)), targets=(None, None))

    # The roll and the checks.

    @property
    def roll_context(self) -> RollContext:
        hero = self.hero.name if self.hero else None
        return RollContext(self.player, self.action.id, self.entry.attribute, self.region, hero=hero)

    def modifier_breakdown(self) -> ModifierBreakdown:
        if not self.entry.rule.rolled:
            return super().modifier_breakdown()
        seeking = self.state.handlers_for(ActionId.SEEK_AID)
        prayers = [each for each in seeking if isinstance(each, MwAlphaHandler) and each.aids(self)]
        modifiers = ActionModifiers(self.state, self, self.order, self.roll_context, self.bonuses())
        self.treasure_spent = modifiers.spend_treasure()
        return modifiers.breakdown(prayers, self.supporters(), self.slot)

    def described(self, row: Row, *columns: str) -> str:
        """Returns what some cells hold, as the `fact` of a requirement."""
        return described(self.opening, row, *columns)

    def require_cell(self, column: str, value: Value, condition: str, advice: str | None = None) -> None:
        """Requires a value in a cell of the region."""
        fact = self.described(self.place, column)
        self.require(self.place.is_one_of(column, value), condition, fact=fact, advice=advice)

    def require_own_region(self, sure: bool = True) -> None:
        is_own, fact = self.place.is_one_of("owner", self.player), self.described(self.place, "owner")
        own = ", ".join(row.name for row in self.holdings.regions(self.player))
        advice = f"Choose one of your regions ({own}), or tell the GM if the tables are wrong." if own else None
        self.require(is_own, "the region is the realm's own", sure, fact=fact, advice=advice)

    def require_embassy(self, holds: bool | None, condition: str, fact: str) -> None:
        advice = "Create an embassy with that realm first; it serves from the next round."
        self.require(holds, condition, fact=fact, advice=advice)

    def require_explored(self) -> None:
        unexplored = self.place.is_one_of("kind", "unexplored")
        owner = self.place.facts.get("owner")
        is_held = owner is not None and bool(owner.value) and owner.source.by_gm
        listed = is_held or (self.opening.has(self.place) and self.holdings.tracks("owner"))
        explored, fact = (
            True if unexplored is None and listed else negated(unexplored),
            self.described(self.place, "kind"),
        )
        advice = f"Explore region {self.region} first; this can follow in a later round."
        self.require(explored, "the region is explored", fact=fact, advice=advice)

    def require_language(self, region: str | None) -> None:
        if continent := self.state.modifiers.foreign_continent(self.player, region):
            speaks = self.realm.has_item("languages", continent)
            condition = f"the realm has finished the language project for {continent}"
            self.require(speaks, condition, fact="it has not", advice="Finish that project first.")

    def require_roll(self) -> None:
        """Makes a contested second step wait for its roll."""
        self.add_finding("roll-missing", "info", "Another realm contests this, so it needs a roll.", Verdict.PENDING)

    def mark_unclear(self, missing: str) -> None:
        """Makes the action wait until the player or the GM supplies what is missing."""
        if self.awaits_name:
            return
        what = f"clear {missing}" if missing.startswith("wh") else f"{missing} clear"
        message, advice = f"The line does not make {what}.", f"Add {missing} to the line."
        self.add_finding("order-unclear", "info", message, Verdict.PENDING, advice)
        self.wait(missing)

    @property
    def is_unclear(self) -> bool:
        return not self.ruled and any(finding.code in ("order-unclear", "name-unclear") for finding in self.findings)

    # Requests to the GM. Each returns None until it is answered. `topic` goes into its stored code.

    def ask(self, topic: str, question: str, *options: str) -> str | None:
        return self.state.gm_requests.ask((topic, *self.key), question, *options)

    def confirm(self, topic: str, question: str) -> bool | None:
        return self.state.gm_requests.confirm((topic, *self.key), question)

    def ask_gm_to_roll(self, topic: str, dice: str, *parts: tuple[str, int]) -> int | None:
        label, private = f"{topic}: {self.public_name}", bool(self.entry.secret_cover)
        rolled = self.state.gm_requests.request_roll((topic, *self.key), label, dice, parts, private=private)
        self.sums += [rolled] if rolled else []
        return rolled.total if rolled else None

    def decide_by_answer(self, yes: bool | None, waits_for: str) -> None:
        self.decide(_BY_ANSWER[yes], waits_for)

    # Consents and defenders, for `contest`.

    def notify(self, player: str, what: str) -> None:
        """Tells another player what this realm does, while there is time to answer, unless it is secret."""
        if not self.state.closed and not self.entry.secret_cover:
            self.state.add_note(player, Finding("unanswered", "info", f"{self.realm_name} {what}"))

    def order_of(self, player: str | None) -> StandingOrder[Position] | None:
        """Returns another realm's standing order on this action. While a name in that is in doubt, the action waits."""
        order = self.state.order_on(self.roll_context, player, self.slot)
        if order and self.state.is_in_doubt(order) and not self.awaits_name:
            self.wait_for_name(f"A name in an order of {self.opening.realm_name(order.player)} waits for the GM.")
        return order

    def ask_consent(self, player: str | None, what: str) -> bool | None:
        """Returns whether another realm agrees. Asks the GM if its post may say so in words that were not read."""
        order = self.order_of(player)
        if order and (order.terms.actions or self.player in self.state.named_in(order)):
            return order.terms.stance != "resist"
        name = self.opening.realm_name(player) if player else "the other realm"
        self.notify(player or "", f"needs your consent to {what}.")
        turn = self.state.turns.get(player or "")
        texts = [passage.text for post in turn.posts for passage in post.reading.passages] if turn else []
        mentioned = any(self.player in self.state.names.all_players(text, player) for text in texts)
        if self.state.closed and turn and not (mentioned or turn.realm.played_by_gm):
            return False
        return self.confirm(f"consent {player}", f"Has {name} agreed to {what} by {self.realm_name}?")

    def decide_by_consent(self, agreed: bool | None, whose: str) -> None:
        self.decide_by_answer(agreed, f"the consent of {whose}")

    def is_resisted_by(self, player: str, hidden: bool = False) -> bool | None:
        """Returns whether a player resists, by an order or by the game's rule for silence. None while that is open."""
        order = self.order_of(player)
        if order and order.terms.may_resist and not hidden:
            wrote = f"{self.opening.realm_name(player)} wrote “{order.terms.line}”"
            return self.confirm(f"resists {player}", f"{wrote}. Does it resist {self.public_name}?")
        if order:
            return order.terms.stance == "resist"
        if self.state.is_draft and self.roll.total is None:
            # Its author is told the chances both ways.
            self.may_go_unresisted = True
            return True
        resists = self.pack.chosen(f"silent_defender_{self.action.id.replace('-', '_')}") != "allows"
        resists |= self.holdings.organization(player) is not None
        if not hidden:
            silence = "the GM will roll for you" if resists else "it is not resisted"
            what = f"{self.entry.rule.name} in region {self.region}" if self.region else self.entry.rule.name
            self.notify(player, f"has ordered {what} against you. If you say nothing, {silence}.")
        return None if resists and not self.state.closed else resists

    def oppose(self, holder: str | None, attribute: str, *parts: tuple[str, int], hidden: bool = False) -> None:
        """Settles a plain opposed roll against the target's holder."""
        if defender := self.find_defender(holder):
            self.decide_against(self.resisting_roll(defender, attribute, *parts, hidden=hidden))

    def find_defender(self, holder: str | None) -> str | None:
        """Returns who resists: the ledger's `holder`, or else the player named. With neither, the action waits."""
        if holder and self.holdings.is_player(holder):
            return holder
        if holder is None and self.other_player:
            return self.other_player
        if holder is None:
            self.wait("the defender's roll, and the tables do not say who defends")
        else:
            succeeds = self.confirm("unowned", f"No realm defends against {self.public_name}. Does it succeed?")
            self.decide_by_answer(succeeds, "the GM, since no realm defends")
        return None

    def resisting_roll(
        self,
        player: str,
        attribute: str,
        *parts: tuple[str, int],
        base: Score | None = None,
        hidden: bool = False,
    ) -> Sum | None:
        """Returns a defender's roll, once it is made. The players do not know of a `hidden` defender's stake."""
        self.details["other"] = name = SOMEONE if hidden else self.opening.realm_name(player)
        order = self.order_of(player)
        if self.is_unclear:
            return None
        label, private = f"Resist: {name} against {self.public_name}", hidden or bool(self.entry.secret_cover)
        roll = SideRoll(self.resist_key, label, player, base, parts, private=private)
        context = RollContext(player, self.action.id, attribute, self.region, resisting=True, row=self.roll_context.row)
        rolled = roll_to_resist(self.state, context, order, roll)
        self.defences += [Defence(player, rolled, hidden)] if rolled else []
        return Sum(label, rolled.total) if rolled and hidden else rolled

    def decide_against(self, defence: Sum | None) -> None:
        """Sets the outcome against a defender's roll. The defender takes a tie, and a target number must be met too."""
        total, parts, name = self.roll.total, self.roll.parts, f"{self.entry.rule.name}: {self.realm_name}"
        if defence and total is not None:
            dice = (self.roll.dice or "").partition("+")[0].partition("-")[0]
            self.sums.append(Sum(name, total, dice, total - sum_parts(parts), parts) if parts else Sum(name, total))
            self.needs_total(defence.total + 1)
        self.sums += [defence] if defence else []
        if total is None or defence is None:
            if not self.is_unclear:
                self.wait("its roll" if total is None else "the defender's roll")
        elif total <= defence.total:
            message = f"The defender has {defence.total}, against {total}."
            self.add_finding("lost-contest", "info", message, Verdict.FAILURE)
        else:
            self.decide(verdict_for_total(self.entry, total) or Verdict.SUCCESS)

    # Effects, for `on_success` and `on_failure`.

    @property
    def is_great(self) -> bool:
        return self.verdict is Verdict.GREAT_SUCCESS

    def write_region(self, writer: LedgerWriter, **cells: Value | None) -> None:
        """Writes in the region's row, if the line names a region. A value of None is left out."""
        if self.region:
            writer.set_known(self.place, **cells)

    def name_in_closer(self, thing: str | None) -> None:
        """Has the closer name what a success gains, if that is known, in place of quoting the line."""
        if thing and self.won:
            self.sentence_key, self.details["thing"] = "named", thing
