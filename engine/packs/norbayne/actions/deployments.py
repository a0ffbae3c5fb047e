"""Orders to troops: where they go, and whether they may fight there."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from engine.dice.modifiers import ModifierBreakdown
from engine.findings import Verdict
from engine.gm_requests import bounds
from engine.ledger.ledger import Row
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.actions.titles import has_room
from engine.packs.norbayne.handler import NorbayneHandler, terrains
from engine.packs.norbayne.lookups.realm_view import half, kind_of, label, touch, units_in
from engine.packs.norbayne.reading.parsed_line import ARMS, Name, Troops
from engine.packs.norbayne.state import State
from grammar.lexer.words import lexicon
from grammar.phrases.dice import find_rolls
from grammar.reading import Roll

WAR_ACTIONS = ("attack", "defend", "move")


@dataclass(eq=False)
class Front:
    """Troops sent to one region. `draws` are the units taken, by region and arm; `units` is None if unknown."""

    order: "Deploy"
    region: Row | None = None
    origins: list[Row] = field(default_factory=list)
    troops: list[Troops] = field(default_factory=list)
    draws: list[tuple[Row, str, int]] = field(default_factory=list)
    units: int | None = None
    at: int = 0

    @property
    def is_home(self) -> bool:
        owns = self.order.held.owns(self.region) if self.region else None
        return self.order.action.id != "attack" if owns is None else owns

    @property
    def attacks(self) -> bool:
        order = self.order
        helps = (order.action.id == "defend" and not order.line.says("attack")) or (
            order.action.id == "move" and order.line.says("defend") and not order.line.says("attack")
        )
        unknown = self.region is None or order.held.owns(self.region) is None
        return (order.action.id == "attack" or order.line.says("attack")) if unknown else not self.is_home and not helps

    @property
    def arms(self) -> set[str]:
        return {arm for _, arm, _ in self.draws} or {troops.arm for troops in self.troops if troops.arm}


class Deploy(NorbayneHandler):
    @cached_property
    def troops(self) -> list[Troops]:
        """Not the enemy's, and not those in the sum of a roll."""
        line = self.line
        end = next((n for n, w in enumerate(line.words) if w.is_a("DICE", "LOSE")), len(line.words))
        theirs = [
            n
            for n, w in enumerate(line.words)
            if w.key in ("against", "their", "enemy", "vs", "versus", "including", "facing")
        ]
        return [
            t
            for t in line.troops
            if t.at < end
            and not any(0 < t.at - n <= 4 and not any(w.key == "with" for w in line.words[n : t.at]) for n in theirs)
        ]

    @cached_property
    def fronts(self) -> list[Front]:
        """Pairs "3 units to 12, 2 to 14" and "12 with 3 units, 14 with 2" alike, by which of the two comes first."""
        events: list[tuple[int, Troops | Row]] = [(troops.at, troops) for troops in self.troops]
        events += [(name.at, row) for name, row in (*self.held.mentions(self.line), *self._unlisted())]
        fronts, troops_first = [Front(self)], None
        for at, event in sorted(events, key=lambda pair: pair[0]):
            front = fronts[-1]
            if isinstance(event, Row) and self.line.is_origin(at):
                front.origins.append(event)
                continue
            troops_first = isinstance(event, Troops) if troops_first is None else troops_first
            if isinstance(event, Troops):
                fronts += [Front(self)] * bool(troops_first and front.region)
                fronts[-1].troops.append(event)
            elif not any(other.region == event for other in fronts):
                fronts += [Front(self)] * bool(front.region)
                fronts[-1].region, fronts[-1].at = event, at
        return [front for front in fronts if front.region and (front.troops or not self.troops)] or fronts[:1]

    def _unlisted(self) -> Iterator[tuple[Name, Row]]:
        """A region that is only named, as the object of "attack"."""
        known = [name.at for name, _ in self.held.mentions(self.line)]
        verbs = [hit.end for hit in self.line.hits if hit.meaning == "attack"]
        for name in self.line.names if self.is_single_post else ():
            start = max(
                (end for end in verbs if name.at <= end < name.end), default=name.at if name.at in verbs else None
            )
            if start is not None and not any(start <= at <= name.end + 3 for at in known):
                text = " ".join(word.text for word in self.line.words[start : name.end])
                yield Name(start, name.end, text), self.opening.row("regions", text)

    @property
    def militia_serves(self) -> bool | None:
        active, now = self.held.realm.number("militia_round"), self.turn.round or self.entry.post.reading.round
        return None if active is None or now is None else active == now

    def modifier_breakdown(self) -> ModifierBreakdown:
        # The sum of a battle roll is checked by `check_roll`, which knows the army.
        return replace(super().modifier_breakdown(), base=None)

    def check(self) -> None:
        self.roll = replace(self.roll, unchecked=())
        self.name_place(self.fronts[0].region)
        for front in sorted(self.fronts, key=lambda front: not front.troops):
            self._draw(front)
            if front.region:
                self._check_ground(front, front.region)
        if self.action.id != "move" and not self.fronts[0].region and not self.is_single_post:
            self.violation("The line does not say in which region.", False, code="order-unclear")
        battles = [front for front in self.fronts if front.attacks or self.action.id == "defend"]
        if len(battles) > 1 and self.pack.chosen("battle_action_cost") == "each":
            self.violation(
                f"In this game each battle takes an action, and this line has {len(battles)}.", code="over-limit"
            )
        if self.line.says("ruler-leads") and self._leads_twice(battles):
            self.violation(
                "The ruler can lead one battle; the others have half the Military score.", False, code="over-limit"
            )
        self._check_readiness()
        check_roll(self)
        if self.line.says("seizes") and any(front.attacks for front in self.fronts) and not self.line.says("vassal"):
            has_room(self)

    def _leads_twice(self, battles: list[Front]) -> bool:
        elsewhere = (
            act
            for act in self.earlier("attack", "defend")
            if act.line.says("ruler-leads") and act.regions != self.regions
        )
        return any(elsewhere) or (
            len(battles) > 1 and self.line.says("both-battles") and not self.line.says("ruler-away")
        )

    def _draw(self, front: Front) -> None:
        held = self.held
        stays = [front.region] if front.region and front.is_home and self.action.id != "move" else []
        everything = not front.troops and (self.line.says("all") or not stays)
        others = [row for row in held.regions if row != front.region]
        sources = [*stays, *(front.origins or (others if front.troops or everything else []))]
        counted = bool(sources) and all(units_in(row) is not None for row in sources)
        counted &= bool(front.origins) or len(held.regions) >= held.count.least
        short = 0
        for arm, wanted in [(t.arm, t.units) for t in front.troops] or [(None, 999)]:
            for row, kind in ((row, kind) for kind in ([arm] if arm else ARMS) for row in sources):
                if (taken := min(wanted, (row.number(kind) or 0) - held.drawn[row.name, kind])) > 0:
                    held.drawn[row.name, kind] += taken
                    front.draws.append((row, kind, taken))
                    wanted -= taken
            short += wanted * bool(front.troops)
        sent, there = sum(t.units for t in front.troops), sum(count for _, _, count in front.draws)
        front.units = sent or (there if counted else None)
        total = held.realm.number("units")
        if short and (counted or (total is not None and sent > total)) and not self.line.says("assist"):
            raises = any(act.action.id == "recruit-unit" for act in self.round.handlers(NorbayneHandler, self.player))
            but = f"{there if counted else total} are free" + ", and what is raised now serves from next round" * raises
            self.require_stated(False, f"the realm has those {sent} units as the round opens", but)
        elif not counted:
            self.unchecked.append("whether the realm has those units")

    def _check_ground(self, front: Front, region: Row) -> None:
        line, place = self.line, label(region)
        kind = kind_of(region) or next(
            (
                k
                for k in ("underground", "island")
                if line.says(k) and len(self.fronts) == 1 and not any(kind_of(row) == k for row in front.origins)
            ),
            None,
        )
        if front.attacks and "naval" in front.arms and kind != "island":
            coast = (
                False
                if kind == "underground" or line.says("inland") or line.denies("coastal")
                else region.flag("coastal")
            )
            self.require_stated(coast, f"{place} is on the coast, for naval units", "it is not")
        if front.attacks and "aerial" in front.arms:
            self.require_stated(kind != "underground", f"{place} is above ground, for aerial units", "it is not")
        if (
            self.is_single_post
            and self.action.id == "defend"
            and "naval" in front.arms
            and front.troops
            and kind != "island"
        ):
            against = next((n for n, word in enumerate(line.words) if word.key in ("against", "from")), len(line.words))
            enemy = [w for w in line.words[against:] if w.is_a("LAND", "AERIAL", "NAVAL")][:1]
            by_land = bool(enemy) and not enemy[0].is_a("NAVAL")
            self.require_stated(not by_land, "the attack comes by sea, for naval units", f"{place} is no island")
        starts = front.origins or ([] if self.held.count.most > len(self.held.regions) else self.held.regions)
        deep = [row for row in (*starts, region) if kind_of(row) == "underground"]
        if front.attacks and starts and "naval" not in front.arms and (deep or self.held.has_map):
            if any_of(touch(row, region) for row in (*starts, *self.held.regions)) is not False:
                return
            if deep and len(deep) <= len(starts):
                self.require_stated(
                    False,
                    f"the army can reach {place}",
                    "an underground region touches only its own kind and the one above it",
                    False,
                )
            else:
                self.unchecked.append(f"whether the realms on the way to {place} let the army pass")

    def _check_readiness(self) -> None:
        acts, line = self.round.handlers(NorbayneHandler, self.player), self.line
        fights = self.action.id != "move" or any(front.attacks for front in self.fronts)
        if (
            line.says("militia")
            and fights
            and not any(w.key in ("their", "enemy", "leaving", "while") for w in line.words)
        ):
            trained_now = any(act.action.id == "train-militia" for act in acts) and not self.held.says("past")
            serves = False if self.militia_serves is None and trained_now else self.militia_serves
            if all(front.attacks for front in self.fronts):
                self.violation("Militia only defend.", False, code="needs-unmet")
            else:
                self.require_stated(
                    serves, "the militia were trained last round", "they were not", sure=not trained_now
                )
        elif (
            line.says("just-raised")
            and not line.says("past", "later")
            and any(act.action.id == "recruit-unit" for act in acts)
            and not self.findings
            and not any(w.key in ("stays", "stay", "remains", "remain") for w in line.words)
        ):
            self.violation("Troops raised in this round cannot be used until the next.", False, code="needs-unmet")

    @cached_property
    def posted_roll(self) -> Roll | None:
        """A roll that the player has made for the battle, though the GM usually does."""
        return next((roll for _, roll in find_rolls(lexicon(self.pack.vocabulary).words(self.line.text))), None)

    @property
    def natural(self) -> int | None:
        """What the dice showed, if the player has rolled for the order's one battle."""
        roll, dice = self.posted_roll, self.figures["battle_dice"]
        if roll is None or roll.total is None or roll.dice != dice or len(self.fronts) > 1:
            return None
        low, high = bounds(dice)
        return roll.total - roll.modifier if low <= roll.total - roll.modifier <= high else None

    def on_success(self, writer: LedgerWriter) -> None:
        """Troops sent to the realm's own region stay there. Those that fight abroad come home."""
        for front in (front for front in self.fronts if front.is_home):
            for row, arm, count in front.draws:
                if front.region and row != front.region:
                    self.round.shift(replace(writer, sure=self.is_in_force), row, front.region, arm, count)

    @property
    def is_in_force(self) -> bool:
        return self.verdict is not Verdict.GM_DECIDES


def _most_added(order: Deploy) -> Iterator[tuple[str, int]]:
    """All that the post gives grounds to add to a battle roll."""
    front, line, score = order.fronts[0], order.line, order.turn.score("military")[0] or 0
    elsewhere = (
        a for a in order.round.handlers(NorbayneHandler, order.player) if isinstance(a, type(order)) and a is not order
    )
    away = not line.says("ruler-leads") and (
        line.says("ruler-away") or any(a.line.says("ruler-leads") for a in elsewhere)
    )
    name = order.pack.attribute_name("military")
    yield (f"half {name}", half(order.pack, score)) if away else (name, score)
    yield "units", max(front.units or 0, sum(t.units for t in order.troops))
    ours, here = terrains(order.held.realm.text("tactic") or "", order.pack), terrains(line.text, order.pack)
    if (ours or line.says("tactic")) and not (ours and set(here) - set(ours) and not _fights_on(order, ours)):
        yield "Winning Tactic", order.figures["tactic"]
    if line.says("militia") or order.militia_serves:
        militia = max(line.militia, default=(front.region and front.region.number("militia")) or 0)
        yield "militia", militia // order.figures["militia"]["per_bonus"] if militia else 99
    counted = ("unit", "troop", "mil", "tactic", "army", "land", "naval", "aerial", "half")
    yield from (
        part for part in order.modifier_breakdown().bonuses if not any(word in part[0].casefold() for word in counted)
    )


def _fights_on(order: Deploy, terrain: list[str]) -> bool:
    """Whether the terrain is named as the battle's, and not only as the tactic's."""
    before = order.line.text[: order.line.text.casefold().find("2d")]
    return bool(set(terrain) & set(terrains(before.partition("Tactic")[0], order.pack)))


def check_roll(order: Deploy) -> None:
    roll, dice = order.posted_roll, order.figures["battle_dice"]
    if roll is None or roll.dice.endswith("d4") or order.action.id == "move":
        return
    if roll.dice != dice:
        order.violation(f"The roll is {roll}, but a battle takes {dice}.", False, code="wrong-dice")
    elif order.turn.score("military")[0] and order.fronts[0].units is not None and not order.line.says("assist"):
        parts = list(_most_added(order))
        unnamed = order.line.says("terrain-bonus", "technology")
        if roll.modifier > sum(value for _, value in parts) and not unnamed:
            shown = ", ".join(f"{name} {value:+}" for name, value in parts)
            order.violation(
                f"The modifier is {roll.modifier:+}, but the post accounts for {shown}.",
                False,
                code="modifier-unexplained",
            )


def all_fronts(state: State) -> list[Front]:
    """Returns the fronts of the orders that passed their checks."""
    return [f for act in state.handlers(Deploy) if act.may_succeed for f in act.fronts if f.region]


def battles_of(state: State, player: str) -> list[Front]:
    fronts = all_fronts(state)
    attacked = {front.region.key for front in fronts if front.region and front.attacks}
    return [f for f in fronts if f.order.player == player and f.region and f.region.key in attacked]


def is_invaded(state: State, player: str) -> bool:
    orders = (act for act in state.handlers(Deploy) if act.verdict is not Verdict.INVALID and not act.is_barred)
    return any(f.attacks and f.region and f.region.text("owner") == player for act in orders for f in act.fronts)
