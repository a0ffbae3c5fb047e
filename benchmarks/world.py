"""The players, and the tables that the GM starts with: a ring of realms, each with free land beside it."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

ATTRIBUTES = ("diplomacy", "military", "industry", "faith", "intrigue")
REGIONS_EACH = 4
_SOUNDS = ("bar", "cel", "dun", "esk", "fen", "gor", "hal", "ith", "jor", "kel", "lum", "mor", "nar", "osk", "pel")
_POLITIES = ("Duchy of {}", "The {} League", "Kingdom of {}", "{} Republic", "Free Towns of {}")
_RESOURCES = ("Tin", "Wool", "Salt", "Amber", "Barley", "Fish", "Marble", "Honey")


@dataclass
class Player:
    """`style` is how they lay out a post. `seat` is their place in the ring."""

    name: str
    realm: str
    ruler: str
    faith: str
    scores: dict[str, int]
    style: int
    seat: int

    @property
    def capital(self) -> int:
        return REGIONS_EACH * self.seat + 1


def invented_names(chance: Random) -> Iterator[str]:
    names = [f"{a}{b}{c}".title() for a in _SOUNDS for b in _SOUNDS for c in _SOUNDS if a != b != c]
    chance.shuffle(names)
    return iter(names)


def seat_players(count: int, names: Iterator[str], chance: Random) -> list[Player]:
    return [
        Player(
            f"{next(names)}{chance.choice(('', '_', '77', ' Owl'))}",
            chance.choice(_POLITIES).format(next(names)),
            f"Queen {next(names)}",
            f"Way of {next(names)}",
            {name: chance.randint(2, 5) for name in ATTRIBUTES},
            seat,
            seat,
        )
        for seat in range(count)
    ]


def first_tables(players: list[Player], chance: Random) -> str:
    lines = [
        "Realms",
        "Player,Realm,Title,Diplomacy,Military,Industry,Faith,Intrigue,Capital,Treasure,Units,Naval units,State faith",
        *(
            f"{p.name},{p.realm},none,{','.join(map(str, p.scores.values()))},{p.capital},2,4,0,{p.faith}"
            for p in players
        ),
        "",
        "Regions",
        "Region,Owner,Kind,Resource,Posts,TP 1,TP 2,TP 3,Holy site,City,Unrest,Borders,Coastal,Natives",
    ]
    last = REGIONS_EACH * len(players)
    for player in players:
        for region in range(player.capital, player.capital + REGIONS_EACH):
            free = region == player.capital + 1
            owner, post, site = ("none", "open", "open") if free else (player.realm, player.realm, player.faith)
            borders = f"{region % last + 1}, {(region - 2) % last + 1}, {(region + 1) % last + 1}"
            lines.append(
                f"{region},{owner},populated,{chance.choice(_RESOURCES)},3,{post},open,open,{site},no,stable,"
                f'"{borders}",yes,{2 * free}'
            )
    return "\n".join(lines)
