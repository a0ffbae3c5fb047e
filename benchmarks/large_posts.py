"""Posts as long as the product allows, in the shapes that cost the most, each in a small game of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.forum import ACTIONS, DICE, Forum
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages

GM, PLAYER = "Lamplighter", "Heron"
_THREAD = "https://forums.example.org/showthread.php?{}-The-Long-Season"


@dataclass(frozen=True)
class Wording:
    """How one pack's turns are written. In an order, `{n}` is a number that differs from line to line."""

    heading: str
    orders: tuple[str, ...]
    sentence: str
    bookkeeping: str


WORDINGS = {
    "mw-alpha": Wording(
        "Dip 4, Mil 3, Ind 5, Fai 2, Int 3\nActions:\n",
        (
            "[Industry] Buyout TP 1 in region {n} - 13",
            "[Faith] Seek Aid for the buyout - 12",
            "[Military] Attack region {n} with 2 units",
            "[Faith] Convert holy site {n}.1 (+1 treasure) - 9",
        ),
        "We resist buyouts in region {n} and support conversions by Otter.",
        "Treasure: {n}",
    ),
    "norbayne": Wording(
        "Diplomacy 5, Military 6, Curiosity 3, Magic 1, Luck 2\nActions:\n",
        (
            "[Military] Attack Ford {n} with 5 land units",
            "[Military] Raise 100 land troops in Perch {n}",
            "[Curiosity] Explore east of region {n}, 2d6+3 = 12",
            "[Curiosity] Trade Iron to Otter",
        ),
        "We accept the trade of {n} Iron from Otter.",
        "Region {n}: population 1,000, Iron (Good), 2 land units",
    ),
    "birthright": Wording(
        "Duchy of Tarn\nTurn: 1\n",
        (
            "Action: Rule Osk to level {n} (1 GB, 4 RP), d20+2 = 15",
            "Action 2: Muster {n} units of Knights in Tarn (6 GB)",
            "Build a stone bridge in Fenny {n} (6 GB)",
        ),
        "Then we muster {n} Archers in Tarn and build a Caravel for 6 GB.",
        "Province {n} (3/2): Law 2, Temple 1, treasury {n} GB",
    ),
    "fable": Wording(
        "Tancred, Duke of Orle - turn 1\n",
        (
            "The villager builds a Mine in Haven {n} (1 wealth).",
            "- train {n} militia (1 food)",
            "The Boars move {n} tiles east over the plains.",
        ),
        "Then I research Loom for {n} wealth and train a villager.",
        "Town {n}:\nTown Centre, Farm, Mine.\nGarrison: Villager.",
    ),
    "kingmaker": Wording(
        "Improvement\n",
        (
            "Farm in F{n}: 1 Wealth + 1 Labor.",
            "Stability Check (DC 29): 1d20 + 20 ⇒ (13) + 20 = 33 Success! Unrest goes to {n}.",
            "Pay Consumption: {n} BP.",
        ),
        "We build a Barracks for {n} BP and claim hex F12.",
        "Treasury: {n} BP, Unrest 2, Economy +20",
    ),
}


def _filled(size: int, *pieces: str) -> str:
    """The pieces in turn, numbered, up to that many characters."""
    made, length = [], 0
    for n in count(1):
        piece = pieces[n % len(pieces)].replace("{n}", str(n))
        if (length := length + len(piece)) > size:
            break
        made.append(piece)
    return "".join(made)


def _after_an_order(*pieces: str) -> Callable[[Wording, int], str]:
    return lambda words, size: f"{words.orders[0].replace('{n}', '7')} {_filled(size, *pieces)}"


_LINK = "[url=https://forums.example.org/showthread.php?p={n}]12[/url]"
TURNS: dict[str, Callable[[Wording, int], str]] = {
    "actions": lambda words, size: _filled(size, *(f"{order}\n" for order in words.orders)),
    "identical actions": lambda words, size: _filled(size, words.orders[0].replace("{n}", "7") + "\n"),
    "actions on one line": lambda words, size: _filled(size, *(f"{order}; " for order in words.orders)),
    "sentences": lambda words, size: _filled(size, f"{words.sentence}\n"),
    "sentences on one line": lambda words, size: _filled(size, f"{words.sentence} "),
    "one sentence": lambda words, size: _filled(size, f"{words.sentence[:-1]} and "),
    "non-actions": lambda words, size: _after_an_order("\nNon-actions:", f"\n- {words.sentence}")(words, size),
    "bookkeeping": lambda words, size: _after_an_order(f"\n{words.bookkeeping}")(words, size),
    "headings": lambda words, size: _after_an_order(f"\n{words.heading}", "\n[b]Round {n}[/b]")(words, size),
    "sub-actions": _after_an_order("\n- Sub-action: give {n} treasure to Otter"),
    "story": _after_an_order("\nThe river rose for {n} days, and nobody in the valley spoke of anything else."),
    "short lines": _after_an_order("\n{n}. a"),
    "words": _after_an_order("and the river "),
    "names": _after_an_order("Otter Ford, ", "Queen Maren of Perch{n}, "),
    "one word": _after_an_order("a"),
    "digits": _after_an_order("7"),
    "numbers": _after_an_order("{n} ", "+1 ", "12, "),
    "brackets": _after_an_order("(", "[", "(a "),
    "closed brackets": _after_an_order("(+1 a) ", "[{n}] "),
    "marks": _after_an_order("-", ".", " ", "|", '"', ":"),
    "bold words": _after_an_order("[b]a[/b] b "),
    "links": _after_an_order(f"{_LINK} "),
    "lines of links": _after_an_order(f"\n{_LINK}"),
    "spoilers": _after_an_order("\n[spoiler=Notes {n}]Rain.[/spoiler]"),
    "rolls": _after_an_order("(2d6+5)[9] "),
    "lines of rolls": _after_an_order("\nBuyout {n}: (2d6+5)[9]"),
}
DICE_POSTS = {
    "labelled rolls": ("Buyout {n}: (2d6+5)[9]\n",),
    "identical rolls": ("Buyout 7: (2d6+5)[9]\n",),
    "bare rolls": ("(2d6+5)[9] ",),
    "one label": ("buyout and {n} ",),
    "unrolled tags": ("[roll{n}] ", "[roll] "),
}
GM_POSTS = {
    "notices": ("Round 1 closes on Friday at 5 pm.\n", "Results of round 1\n"),
    "notices on one line": ("Round 1 closes on Friday at 5 pm, ",),
    "rolls of the GM": ("BCDFG resist {n}: (2d6+5)[9]\n",),
}
SHAPES = (*TURNS, *DICE_POSTS, *GM_POSTS)
COSTLIEST = (
    ("mw-alpha", "actions"),
    ("mw-alpha", "numbers"),
    ("mw-alpha", "labelled rolls"),
    ("mw-alpha", "notices on one line"),
    ("norbayne", "story"),
    ("birthright", "marks"),
    ("fable", "closed brackets"),
    ("kingmaker", "story"),
    ("kingmaker", "brackets"),
)


def large_turn(pack: str, shape: str, size: int) -> str:
    return WORDINGS[pack].heading + TURNS[shape](WORDINGS[pack], size)


def game_with(home: Path, pack: str, shape: str, size: int) -> GameFolder:
    """A closed round of two players, with one post of that shape and about that many characters."""
    forum, words = Forum(), WORDINGS[pack]
    usual = words.heading + "\n".join(order.replace("{n}", "7") for order in words.orders)
    forum.post(ACTIONS, GM, "Round 1: Begin!")
    rolls = _filled(size, *DICE_POSTS[shape]) if shape in DICE_POSTS else ""
    forum.post(DICE, PLAYER, f"{rolls} (2d6+5)[13]")
    forum.post(ACTIONS, PLAYER, large_turn(pack, shape, size) if shape in TURNS else usual)
    forum.post(ACTIONS, "Otter", usual)
    if shape in GM_POSTS:
        forum.post(ACTIONS, GM, _filled(size, *GM_POSTS[shape]))
    forum.post(ACTIONS, GM, "End of Round 1")
    forum.wait(hours=1)
    pages = forum.save(home / "pages")
    threads = "".join(
        f'[[threads]]\nurl = "{_THREAD.format(thread)}"\nrole = "{role}"\n'
        for thread, role in ((ACTIONS, "actions"), (DICE, "dice"))
    )
    game = f'[game]\nname = "Large posts"\nrules = "{pack}"\ngms = ["{GM}"]\ntimezone = "UTC"\n'
    (home / "config.toml").write_text(game + threads, "utf-8")
    folder = GameFolder.open(home / "config.toml")
    for refused in import_pages(folder, [pages], forum.now).refused:
        raise refused.error
    return folder
