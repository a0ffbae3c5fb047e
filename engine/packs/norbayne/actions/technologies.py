"""The actions that invent and take technologies, and the opposed roll."""

from collections.abc import Iterator
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row, named_rows
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.lookups.realm_view import LEAST_GRADES, RESOURCES
from engine.packs.norbayne.orders import Contest, Invention, Taking
from engine.resolve.names import NONE_OF_THESE
from engine.rules.table_schema import REALMS

TECHNOLOGIES = "technologies"


class NewTechnology(NorbayneHandler):
    order: Invention

    @cached_property
    def row(self) -> Row | None:
        name, known = self.order.name, named_row(self.order.technology.text, self.opening.rows(TECHNOLOGIES))
        return known or (self.opening.row(TECHNOLOGIES, name) if name else None)

    def check(self) -> None:
        view, row = self.view, self.row
        if row is None and view.has_map:
            self.leave_to_gm("The technology's name is not clear. Correct the reading, with it in quotation marks.")
        if not (row and self.opening.has(row)):
            self.unchecked.append("what the technology builds on")
            return
        for name in row.items("requires"):
            self.require_fact(view.realm.has_item("technologies", name), f"the realm has {name}", "it does not")
        minor = {resource.key[1] for resource in view.resources if resource.is_one_of("grade", *LEAST_GRADES)}
        goods = [name.casefold() for name in view.goods if name not in minor]
        for name in row.items("resources"):
            has = name.casefold() in goods or (False if RESOURCES in self.opening.kept else None)
            self.require_fact(has, f"the realm has {name}, Good or by trade", "it does not")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.row:
            writer.add_item(self.realm, "technologies", self.row.name)
            self.details["aim"] = self.row.name


class OpposedAction(NorbayneHandler):
    """An action with a roll of 2d6 that must beat another's."""

    order: Contest

    def check(self) -> None:
        """Decides a post that is checked alone, if it gives both totals."""
        if not (self.is_single_post and self.order.totals) or self.roll.total not in (None, self.order.totals[0]):
            return
        (ours, theirs), claim = self.order.totals, self.action.claimed_result
        self.decide(Verdict.SUCCESS if ours > theirs else Verdict.FAILURE)
        if ours <= theirs and (claim != "failure" if claim else self.order.claims_gain):
            self.warn(f"It takes the higher roll, and {ours} does not beat {theirs}.", "false-claim")

    def opposed_roll(self, player: str, what: str) -> Sum | None:
        """Returns one side's roll: the action's own total if it has one, or else the roll that the GM is asked for."""
        attribute, label = str(self.entry.rule.attribute), f"{what}: {self.opening.realm_name(player)}"
        if player == self.player and self.roll.total is not None:
            return Sum(label, self.roll.total)
        name, score = self.pack.attribute_name(attribute), self.state.score(player, attribute)
        parts, lacks = ((name, score or 0),), name if score is None else None
        key, dice = (*self.key, player), self.pack.settings.dice
        return self.state.gm_requests.request_roll(key, label, dice, parts, lacks=lacks)


class TakeTechnology(OpposedAction):
    order: Taking

    @cached_property
    def wanted(self) -> list[str]:
        """The technologies that the line names, of those that any realm has."""
        names = {name for row in self.opening.rows(REALMS) for name in row.items("technologies")}
        rows = {row.name: row for row in (self.opening.find(TECHNOLOGIES, (name,)) for name in sorted(names))}
        return [row.name for row in named_rows(self.order.technologies.text, rows.values())] or self._wanted_by_gm()

    def _wanted_by_gm(self) -> list[str]:
        """Returns the technology that the GM picks from the other realm's, for a line that names none."""
        theirs = self.opening.row(REALMS, self.other_player).items("technologies") if self.other_player else []
        if self.is_single_post or not theirs:
            return []
        text = f"Which technology does {self.realm_name} seek in “{self.action.wording}”?"
        answer = self.state.gm_requests.ask(("technology", *self.key), text, *theirs, NONE_OF_THESE)
        return [answer] if answer in theirs else []

    def check(self) -> None:
        super().check()
        if len(self.wanted) > 1 or self.order.takes_several:
            self.violation("One action takes one technology.", sure=False, code="over-limit")
        elif self.other_player and self.wanted:
            name, other = self.wanted[0], self.opening.row(REALMS, self.other_player)
            theirs, ours = other.has_item("technologies", name), self.realm.has_item("technologies", name)
            self.require_fact(theirs, f"{self.opening.realm_name(other.name)} has {name}", "it does not")
            self.require_fact(negated(ours), "the realm lacks it", "it has it", sure=False)

    def is_borne_out(self) -> bool:
        holders = (self.opening.row(REALMS, player) for player in self.named_realms)
        return any(row.has_item("technologies", name) for row in holders for name in self.named_technologies)

    def left_out(self) -> Iterator[str]:
        return iter(() if self.wanted else self.named_goods)

    def _is_given_by(self, player: str) -> bool:
        """Returns whether a player gives the technology to this realm, in a non-action or with an action."""
        gifts = self.state.orders.get(player, ())
        lines = [gift.terms.line for gift in gifts if self.player in self.state.named_in(gift)]
        givers = (other for other in self.state.handlers(NorbayneHandler, player) if other.may_succeed)
        lines += [each.order.gift.text for each in givers if self.player in each.names.players(each.order.gift)]
        return any(all(name.casefold() in line.casefold() for name in self.wanted) for line in lines)

    def _consents(self, player: str) -> bool | None:
        """Asks the GM whether a realm gives leave, if one of its lines or the taker's own hints at that."""
        asides = self.state.views[player].remarks.asides if player in self.state.views else ()
        about = (each.text for each in asides if any(name.casefold() in each.text.casefold() for name in self.wanted))
        said = next((line for line in about if self.player in self.state.names.all_players(line)), None)
        if not (self.wanted and (said or self.order.claims_consent)):
            return False
        other = self.opening.realm_name(player)
        hint = f"It writes “{said}”" if said else f"Only {self.realm_name} says so."
        text = f"Does {other} let {self.realm_name} have {self.wanted[0]}? {hint}"
        return self.state.gm_requests.confirm(("consent", *self.key), text)

    def contest(self) -> None:
        self.details["aim"] = next(iter(self.wanted), "")
        if self.is_single_post:
            return
        if self.other_player is None:
            self.leave_to_gm("The line names no player's realm, so the GM must say whether the technology is had.")
        elif (consents := self._is_given_by(self.other_player) or self._consents(self.other_player)) is None:
            self.wait("the GM's answer on the other realm's consent")
        elif consents:
            self.decide(Verdict.SUCCESS)
        else:
            what = f"{self.realm_name} seeks {next(iter(self.wanted), 'a technology')}"
            ours, theirs = self.opposed_roll(self.player, what), self.opposed_roll(self.other_player, what)
            if ours and theirs:
                self.sums += [ours, theirs]
                self.needs_total(theirs.total + 1)
                self.decide(Verdict.SUCCESS if ours.total > theirs.total else Verdict.FAILURE)
            else:
                self.wait("the opposed roll, or the other realm's consent")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.wanted and self.other_player:
            writer.add_item(self.realm, "technologies", self.wanted[0])
            self.sentence_key = "learned" if self.won else None
            self.details |= {"thing": self.wanted[0], "other": self.opening.realm_name(self.other_player)}
