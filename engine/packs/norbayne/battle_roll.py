"""Checks the sum of a battle roll that a player has made."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from engine.packs.norbayne.handler import terrains
from engine.packs.norbayne.holdings import half

if TYPE_CHECKING:
    from engine.packs.norbayne.armies import Deploy


def _most_added(order: "Deploy") -> Iterator[tuple[str, int]]:
    """All that the post gives grounds to add to a battle roll."""
    front, line, score = order.fronts[0], order.line, order.turn.score("military")[0] or 0
    elsewhere = (a for a in order.round.acts_of(order.player) if isinstance(a, type(order)) and a is not order)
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


def _fights_on(order: "Deploy", terrain: list[str]) -> bool:
    """Whether the terrain is named as the battle's, and not only as the tactic's."""
    before = order.line.text[: order.line.text.casefold().find("2d")]
    return bool(set(terrain) & set(terrains(before.partition("Tactic")[0], order.pack)))


def check_roll(order: "Deploy") -> None:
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
