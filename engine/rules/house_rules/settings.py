"""All that a GM can set by name: a pack's general settings, its figures and its choices."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from engine import remedies
from engine.rules.catalogue import parse_fraction
from engine.rules.house_rules.change import Change, Mistake, look_up, whole_number
from engine.rules.house_rules.tables import with_column
from engine.rules.pack import PLAIN_REALM, Pack

_DICE = re.compile(r"[1-9][0-9]?d[1-9][0-9]{0,2}")
_MOST = 1_000_000
# What each means, the check without which it does nothing, and its lowest value.
_GENERAL = {
    "dice": ("The dice of an action's roll", "dice", 0),
    "improved_dice": ("The dice of a roll that something improves", "dice", 0),
    "actions_per_increase": ("How many actions of an attribute earn an increase", "growth", 1),
    "highest_score": ("The highest score that a ruler can have", "growth", 1),
    "secret_actions": ("How many actions a round may be secret", "secrets", 0),
    "unlisted_bonus": ("The bonus that passes as unchecked while the ledger lacks a realm's bonuses", "dice", 0),
    "silent_rounds": ("After how many rounds with no post you are told that a player has dropped out", None, 1),
}
# Rounds are found by this one, so it cannot itself go by the round.
_FOR_THE_WHOLE_GAME = "close_time"


@dataclass(frozen=True)
class Setting:
    name: str
    group: Literal["general", "choice", "figure"]
    value: Any
    about: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The value as a GM would write it."""
        return ", ".join(map(str, self.value)) if isinstance(self.value, list | tuple) else str(self.value).lower()

    def meaning(self, text: str) -> str:
        """Returns a written value in plain words: an option's meaning, or else the value itself."""
        return self.options.get({"yes": "true", "no": "false"}.get(text, text), self.options.get(text, text))


def _is_figure(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(type(item) is int for item in value)
    return type(value) in (int, float) or (isinstance(value, str) and bool(_DICE.fullmatch(value)))


def _figure_label(pack: Pack, name: str) -> str:
    """Returns a figure's own label, or that of its group with the title or the word that is its key."""
    if name in pack.figure_labels:
        return pack.figure_labels[name]
    group, _, key = name.rpartition(".")
    word = "no title" if key == PLAIN_REALM else pack.titles[key].name if key in pack.titles else key
    return f"{pack.figure_labels[group]} ({word})"


def _figures(pack: Pack, figures: Mapping[str, Any], within: str = "") -> Iterator[Setting]:
    for key, value in figures.items():
        if isinstance(value, Mapping):
            yield from _figures(pack, value, f"{within}{key}.")
        elif _is_figure(value):
            yield Setting(within + key, "figure", value, _figure_label(pack, within + key))


def _general(pack: Pack) -> Iterator[Setting]:
    for name, (about, check, _) in _GENERAL.items():
        if check in (None, *pack.checks):
            yield Setting(name, "general", getattr(pack.settings, name), about)
        for kind, scores in pack.settings.score_ranges.items() if name == "highest_score" else ():
            yield Setting(f"{kind}_scores", "general", scores, f"The lowest and the highest score of a {kind}")


def settings_of(pack: Pack) -> dict[str, Setting]:
    choices = (Setting(name, "choice", c.value, c.question, c.options) for name, c in pack.choices.items())
    return {setting.name: setting for setting in (*_general(pack), *_figures(pack, pack.figures), *choices)}


def _lowest(setting: Setting) -> int:
    if setting.group == "general":
        return _GENERAL[setting.name][2] if setting.name in _GENERAL else 0
    if setting.group == "figure" and min(setting.value if isinstance(setting.value, list) else [setting.value]) < 0:
        return -_MOST
    # The rules divide by these.
    return int(setting.group == "figure" and bool(re.search(r"(?<![a-z])(?:per|every|size)(?![a-z])", setting.name)))


def _read_value(setting: Setting, text: str) -> object:
    old = setting.value
    if setting.options:
        text = {"yes": "true", "no": "false"}.get(text.casefold(), text) if "true" in setting.options else text
        return look_up("value", f"value of {setting.name}", text, {option: [option] for option in setting.options})
    if isinstance(old, str):
        if not _DICE.fullmatch(dice := re.sub("^d", "1d", text.casefold())):
            raise Mistake("value", f'“{text}” are no dice; write them like "{old}"')
        return dice
    if isinstance(old, float):
        if (share := parse_fraction(text)) is None or not 0 <= share <= _MOST:
            raise Mistake("value", f"“{text}” is no number; write one like {old}")
        return float(share)
    if isinstance(old, int):
        return whole_number("value", text, _lowest(setting), 10_000 if setting.group == "choice" else _MOST)
    numbers = [whole_number("value", part, _lowest(setting), _MOST) for part in re.split(r"[,; ]+", text)]
    if len(numbers) != len(old):
        raise Mistake("value", f"{setting.name} takes {len(old)} numbers; write them like [{setting.text}]")
    return numbers


def _with_figure(figures: Mapping[str, Any], path: Sequence[str], value: object) -> dict[str, Any]:
    return {**figures, path[0]: _with_figure(figures[path[0]], path[1:], value) if path[1:] else value}


def change_setting(pack: Pack, change: Change) -> Pack:
    settings = settings_of(pack)
    setting = settings[look_up(change.kind, "setting", change.subject, {name: [name] for name in settings})]
    name = setting.name
    value: Any = _read_value(setting, change.get("value"))
    if name == _FOR_THE_WHOLE_GAME and change.from_round > 1:
        raise Mistake("from_round", f"{name} holds for the whole game; ", remedies.FOR_THE_WHOLE_GAME)
    if setting.group == "choice":
        return replace(pack, choices={**pack.choices, name: replace(pack.choices[name], value=value)})
    if setting.group == "figure":
        return replace(pack, figures=_with_figure(pack.figures, name.split("."), value))
    if name not in _GENERAL:
        ranges = {**pack.settings.score_ranges, name.removesuffix("_scores"): value}
        return replace(pack, settings=replace(pack.settings, score_ranges=ranges))
    for attribute in pack.attributes if name == "highest_score" else ():
        pack = with_column(pack, attribute, high=value)
    return replace(pack, settings=replace(pack.settings, **{name: value}))
