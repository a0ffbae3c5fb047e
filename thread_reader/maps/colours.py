"""The colour and pattern of each realm, faith and resource. Once drawn or chosen, they are remembered."""

import json
from dataclasses import dataclass
from itertools import chain, count

from PIL import ImageColor

from engine.ledger.ledger import bare_name
from grammar.inflection import listed
from reports.maps import REBELLION, UNDECIDED, UNREST, MapView
from thread_reader.errors import UsageError
from thread_reader.game_folder import GameFolder
from thread_reader.maps.pictures import read_colour

_NOTE = "map colours"
# The first are the furthest apart. Their number shares no factor with that of the patterns, so pairs do not repeat.
_PALETTE = (
    *("#e2695c", "#a781cf", "#6db56b", "#eda13f", "#4dbdb5", "#e890bd", "#4f7fd0", "#b8875a", "#bcc648", "#8796a8"),
    *("#c2527f", "#e6d66a", "#3f9377", "#f3b596", "#7672c9", "#b3dda0", "#c9a727", "#d5b8ea", "#b45f35"),
)
_PATTERNS = ("plain", "rising", "dots", "falling", "level", "crossed", "upright")
_PALE_TO_DARK = "#fbe3b8", "#b4531f"
_FIXED = {UNREST: ("#eda13f", "rising"), REBELLION: ("#d6483c", "crossed"), UNDECIDED: ("#c4c0b6", "crossed")}


@dataclass(frozen=True)
class Style:
    """How a value's regions are filled. `tag` stands for its name where that does not fit."""

    colour: str
    pattern: str
    tag: str
    is_chosen: bool


def _load(folder: GameFolder) -> dict[str, dict[str, int | str]]:
    """Returns, by palette, each name's place in the palette, and under "PALETTE chosen" the GM's colour for a place."""
    note = folder.notes.get(_NOTE)
    return dict(json.loads(note.text)) if note else {}


def _names(view: MapView, value: str) -> list[str]:
    """Returns the names by which a value is remembered. A realm's are its player's and all that it has had."""
    player = view.players.get(value) if view.theme.palette == "owner" else None
    former = [name for name, whose in view.former_names.items() if whose == player]
    return [bare_name(value), *former, *([f"@{player}"] if player else [])]


def _tags(values: list[str]) -> dict[str, str]:
    """Returns a few letters for each value, which no other has."""
    tags: dict[str, str] = {}
    for value in values:
        words = [word for word in bare_name(value).split() if word not in ("of", "the", "and")] or [value]
        initials = "".join(word if word.isdigit() else word[0] for word in words[1:3]).upper()
        longer = (words[0][:length].capitalize() + initials for length in range(1 if initials else 3, 6))
        numbered = (f"{words[0][:3].capitalize()}{number}" for number in count(2))
        tags[value] = next(tag for tag in chain(longer, numbered) if tag not in tags.values())
    return tags | {UNDECIDED: "?"}


def mixed(colour: str, other: str, share: float) -> str:
    """Returns a colour with a share of another in it."""
    parts = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(own + (theirs - own) * share):02x}" for own, theirs in parts)


def _shades(view: MapView, values: list[str]) -> dict[str, str]:
    """Returns a shade for each number in a column of numbers, from pale to dark and from the lowest."""
    column = view.theme.column
    if column is None or column.type != "number":
        return {}
    numbers = sorted((value for value in values if value.lstrip("-").isdigit()), key=int)
    low, high = min([0, *map(int, numbers)]), max([1, *map(int, numbers)])
    return {value: mixed(*_PALE_TO_DARK, (int(value) - low) / (high - low)) for value in numbers}


def styles_for(folder: GameFolder, view: MapView, remember: bool) -> dict[str, Style]:
    """Returns the style of each value that colours a region.

    The GM's own map must not `remember`, or a hidden value would take a colour and so change the players' map.
    """
    stored, values = _load(folder), sorted({r.values[0] for r in view.regions.values() if r.values}, key=bare_name)
    places, chosen = dict(stored.get(view.theme.palette, {})), stored.get(f"{view.theme.palette} chosen", {})
    shades = _shades(view, values)
    styles, tags = {}, _tags(values) | {value: value for value in shades}
    for value in dict.fromkeys((*shades, *values)):
        names = _names(view, value)
        if value in _FIXED:
            place, (colour, pattern) = value, _FIXED[value]
        else:
            free = (place for place in count() if place not in places.values())
            index = int(next((places[name] for name in names if name in places), next(free)))
            places |= dict.fromkeys(names, index)
            place, colour, pattern = str(index), _PALETTE[index % len(_PALETTE)], _PATTERNS[index % len(_PATTERNS)]
        if value in shades:
            colour, pattern = shades[value], "plain"
        styles[value] = Style(str(chosen.get(place, colour)), pattern, tags[value], place in chosen)
    if remember and places != stored.get(view.theme.palette, {}):
        folder.notes.put(_NOTE, folder.clock(), json.dumps(stored | {view.theme.palette: places}))
    return styles


def choose_colour(folder: GameFolder, view: MapView, name: str, colour: str | None) -> str:
    """Gives a value on the players' map a colour, or with None its usual one. Returns the value's proper name."""
    values = styles_for(folder, view, remember=True)
    value = next((each for each in values if {bare_name(name), f"@{name}"} & {*_names(view, each)}), None)
    if value is None:
        raise UsageError(f"“{name}” is not on that map, which shows {listed(values) or 'no colours yet'}.")
    stored = _load(folder)
    place = value if value in _FIXED else str(stored[view.theme.palette][bare_name(value)])
    chosen = stored.setdefault(f"{view.theme.palette} chosen", {})
    chosen.pop(place, None)
    if colour is not None:
        chosen[place] = read_colour(colour)
    folder.notes.put(_NOTE, folder.clock(), json.dumps(stored))
    return value
