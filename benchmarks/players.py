"""What a player does in a round: a legal turn by the GM's tables, and now and then one planted fault."""

from collections import Counter
from dataclasses import replace
from random import Random

from benchmarks.forum import DICE, Forum
from benchmarks.world import ATTRIBUTES, Player
from benchmarks.writing import Order, Plan
from engine.ledger.ledger import Ledger

_TN = 12
_PASTIMES = (
    ("diplomacy", "Host the Feast of Lanterns"),
    ("diplomacy", "The court takes up falconry"),
    ("faith", "The priests mend the calendar"),
    ("intrigue", "The spies learn a new cipher"),
    ("industry", "Hoard treasure"),
    ("industry", "Hoard treasure"),
    ("military", "Recruit a unit"),
    ("military", "Raise a unit"),
)
# Each is named by the finding that it must raise.
IN_THE_DICE = ("rerolled", "wrong-dice", "modifier-unexplained", "total-mismatch", "false-claim", "roll-missing")
IN_THE_POST = ("over-budget", "wrong-attribute", "growth-mismatch", "score-too-low", "roll-not-yours")


def _ventures(player: Player, ledger: Ledger, chance: Random) -> list[Order]:
    """The rolled actions open to a realm, on its own land and the land beside it."""
    own = ledger.where("regions", "owner", player.name)
    near = sorted({int(n.split()[0]) for row in own for n in (row.name, *row.items("borders"))})
    ventures = []
    for row in (ledger.row("regions", str(number)) for number in chance.sample(near, min(3, len(near)))):
        n, slot = row.name, chance.randint(1, 3)
        if row.text(f"post_{slot}") not in (None, player.name):
            words = chance.choice((f"Buyout TP {slot} in region {n}", f"Buyout TP {n}.{slot}"))
            ventures.append(Order("industry", words, f"Buyout {n}.{slot}", _TN))
        if row.text("holy_site") not in (None, player.faith) and chance.random() < 0.6:
            ventures.append(Order("faith", f"Convert the holy site in region {n}", f"Convert {n}", _TN))
    for row in (row for row in own if row.is_one_of("unrest", "unrest")):
        ventures.insert(0, Order("diplomacy", f"Stabilize region {row.name}", f"Stabilize {row.name}", _TN))
    return ventures[:3]


def plan_turn(player: Player, ledger: Ledger, war: Order | None, chance: Random) -> Plan:
    orders = [*filter(None, [war]), *_ventures(player, ledger, chance)]
    orders += [Order(*pastime) for pastime in chance.sample(_PASTIMES, 5 - len(orders))]
    chance.shuffle(orders)
    return Plan(orders, non_actions=["Support all conversions to my faith"] * (chance.random() < 0.3))


def with_growth(plan: Plan, player: Player) -> Plan:
    counts = Counter(order.attribute for order in plan.orders)
    capped = {name for name, score in player.scores.items() if score >= 10 and not plan.steps_down}
    return replace(
        plan, growth={name: count // 2 for name, count in counts.items() if count > 1 and name not in capped}
    )


def _roll(label: str, modifier: int, shown: int, dice: str = "2d6") -> str:
    return f"{label}: ({dice}+{modifier})[[b]{shown + modifier}[/b]]"


def roll_for(player: Player, plan: Plan, fault: str | None, forum: Forum, chance: Random) -> str | None:
    """Posts the turn's rolls, with the fault on the first. Returns the fault, if it could be planted."""
    rolled, lines = [order for order in plan.orders if order.label], []
    if fault in IN_THE_DICE and (not rolled or player.scores[rolled[0].attribute] > 9):
        fault = None
    for order in rolled:
        own, label, score = fault if order is rolled[0] else None, str(order.label), player.scores[order.attribute]
        shown = 2 if own in ("false-claim", "total-mismatch") else chance.randint(1, 6) + chance.randint(1, 6)
        if own == "rerolled":
            forum.post(DICE, player.name, _roll(label, score, 2))
            shown = 11
        score += 6 * (own == "modifier-unexplained")
        order.total = shown + score + 9 * (own == "total-mismatch")
        order.claim = "success" if own == "false-claim" else None
        if own == "roll-missing":
            order.label = None
        else:
            lines.append(_roll(label, score, shown, "2d10" if own == "wrong-dice" else "2d6"))
    if plan.steps_down:
        lines.append("The heir, in order: " + " ".join(f"(1d4)[[b]{chance.randint(1, 4)}[/b]]" for _ in ATTRIBUTES))
    link = forum.post(DICE, player.name, "\n".join(lines)) if lines else None
    for order in (order for order in rolled if order.label):
        order.link = link
    return fault


def plant(fault: str | None, player: Player, plan: Plan, forum: Forum, chance: Random) -> str | None:
    """Spoils a finished turn. Returns the fault, if it could be planted."""
    plain = next(index for index, order in enumerate(plan.orders) if not order.tn and "region" not in order.words)
    if fault == "over-budget":
        plan.orders.append(Order("industry", "Hoard treasure"))
    elif fault == "wrong-attribute":
        plan.orders[plain] = Order("faith", "Recruit a unit")
    elif fault == "growth-mismatch":
        plan.growth = {chance.choice([name for name in ATTRIBUTES if name not in plan.growth]): 2}
    elif fault == "score-too-low" and player.scores["faith"] < 5:
        plan.orders[plain] = Order("faith", "Special 5: Create Artifact, the Tin Crown")
    elif fault == "roll-not-yours" and (rolled := [order for order in plan.orders if order.link]):
        order, score = rolled[0], player.scores[rolled[0].attribute]
        order.total = score + (12 if order.total != score + 12 else 11)
        order.link = forum.post(DICE, "Onlooker", _roll(str(order.label), score, order.total - score))
    elif fault in IN_THE_POST:
        return None
    return fault
