"""Lays a turn out as a post, in one of several players' styles, with story around it."""

from dataclasses import dataclass, field
from random import Random

from benchmarks.world import Player

_WHO = ("The old ferryman", "A clerk of the harbour", "Her youngest cousin", "The night watch", "Every innkeeper")
_DID = ("still speaks of", "had long feared", "wrote a poor song about", "would not believe in", "grew rich on")
_WHAT = ("the wet spring", "the quarrel over the mill", "the comet", "the new bridge", "three lean harvests")
_THEN = (
    "and the court pretended not to hear",
    "though nobody in the hills was told",
    "while the bells rang for eleven days",
    "but the river rose all the same",
    "as the chronicle of the year 412 records",
)
_SHORT = {"diplomacy": "Dip", "military": "Mil", "industry": "Eco", "faith": "Faith", "intrigue": "Int"}
STYLES = 5
TYPO = "Wierd times."


@dataclass
class Order:
    """`label` is that of its roll. `link` is the dice post, and `total` what the player reports."""

    attribute: str
    words: str
    label: str | None = None
    tn: int | None = None
    total: int | None = None
    link: int | None = None
    claim: str | None = None


@dataclass
class Plan:
    orders: list[Order]
    growth: dict[str, int] = field(default_factory=dict)
    non_actions: list[str] = field(default_factory=list)
    steps_down: bool = False


def story(chance: Random, sentences: int) -> str:
    pick = chance.choice
    return " ".join(f"{pick(_WHO)} {pick(_DID)} {pick(_WHAT)}, {pick(_THEN)}." for _ in range(sentences))


def _result(order: Order, style: int) -> str:
    if order.total is None:
        return ""
    claim = order.claim or (order.tn and ("success" if order.total >= order.tn else "failure"))
    told = f"{order.total}, {claim}" if claim and (order.claim or style % 2 == 0) else str(order.total)
    if order.link and style != 1:
        told = f"[url=https://forums.example.org/showthread.php?p={order.link}#post{order.link}]{told}[/url]"
    return f" ({told})" if style == 3 else f" - {told}"


def _line(number: int, order: Order, style: int) -> str:
    name, result = order.attribute.title(), _result(order, style)
    return (
        f"{number}. [{name}] {order.words}{result}",
        f"{_SHORT[order.attribute].lower()} - {order.words}{result}",
        f"[*]{order.words} ({name}){result}",
        f"[b]{name}:[/b] {order.words}{result}",
        f"[color=navy][{name}][/color] {order.words}{result}",
    )[style]


def _scores(player: Player, style: int) -> str:
    scores = player.scores.items()
    return (
        ", ".join(f"{name.title()} {score}" for name, score in scores),
        " ".join(f"{_SHORT[name][0]}{score}" for name, score in scores),
        "\n".join(f"{name.title()}: {score}" for name, score in scores),
        " | ".join(f"{_SHORT[name]} {score}" for name, score in scores),
        "\n".join(f"[b]{name.title()}[/b] {score}" for name, score in scores),
    )[style]


def turn_post(player: Player, number: int, plan: Plan, chance: Random, length: int) -> str:
    """`length` multiplies the story."""
    style, lines = player.style % STYLES, []
    for index, order in enumerate(plan.orders, 1):
        lines.append(_line(index, order, style))
        told = [story(chance, chance.randint(1, 3)) for _ in range(length * (style != 1))]
        lines += ["[spoiler]{}[/spoiler]".format("\n".join(told))] if style in (2, 4) else told
    links = {order.link for order in plan.orders if order.link and style == 1}
    gains = ", ".join(f"+{gain} {name.title()}" for name, gain in plan.growth.items())
    parts = (
        f"[center][size=4][b]{player.realm}[/b][/size]\nRound {number}[/center]",
        f"Ruler: {player.ruler}\n{_scores(player, style)}",
        *(f"[i]{story(chance, chance.randint(3, 8))}[/i]" for _ in range(length)),
        "[b]Actions[/b]\n" + ("[list=1]\n{}\n[/list]" if style == 2 else "{}").format("\n".join(lines)),
        "\n".join(f"[post={link}]rolls[/post]" for link in sorted(links)),
        "\n".join(("[b]Non-actions[/b]", *plan.non_actions)) * bool(plan.non_actions),
        "New ruler next round: yes" * plan.steps_down,
        gains and f"Expected gains: {gains}",
        "[spoiler=News and rumours]{}\n{}[/spoiler]".format(
            "\n".join(story(chance, chance.randint(2, 6)) for _ in range(length)), TYPO
        ),
    )
    return "\n\n".join(filter(None, parts))
