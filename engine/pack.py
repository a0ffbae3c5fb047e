"""A rule pack: the catalogue of a game's actions, titles, bonuses and words."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal

from engine.catalogue import Catalogue, Currency, Thing, read_catalogue
from engine.tables import REALMS, Column, Table
from grammar.glossary import glossary
from grammar.vocabulary import OTHER, ActionWords, Target, Vocabulary

PLAIN_REALM = "none"
# The checks that a pack may do without.
OPTIONAL_CHECKS = ("budget", "secrets", "specials", "attributes", "growth", "dice")
_NO_BUDGET = 999
_MAY_BE_EMPTY = (
    "settings",
    "attributes",
    "bonuses",
    "sections",
    "terms",
    "headings",
    "orders",
    "choices",
    "figures",
    "news",
)


class UnknownPackError(ValueError):
    pass


@dataclass(frozen=True)
class ActionRule:
    """One entry of a pack's `[actions]`; the fields are explained in `packs/mw-alpha.toml`.

    House rules set the last three. A `removed` action is still read, so that it can be flagged.
    """

    id: str
    name: str
    section: str
    event: str
    attribute: str | None = None
    roll: Literal["none", "target", "opposed", "hidden", "battle"] = "none"
    roll_optional: bool = False
    second_step_unrolled: bool = False
    by_hero: bool = False
    tn: int | None = None
    great: int | None = None
    tn_by_rank: Mapping[str, int] = field(default_factory=dict)
    harder: Mapping[str, Any] = field(default_factory=dict)
    target: Target = "none"
    site: str | None = None
    names: Literal["realm", "faith"] | None = None
    outward: bool = False
    needs: str = ""
    gives: str = ""
    special: int | None = None
    refunded: bool = False
    secret: bool = False
    title: str | None = None
    waits: str | None = None
    cues: Sequence[str] = ()
    hints: Sequence[str] = ()
    tells: Mapping[str, str] = field(default_factory=dict)
    aliases: Sequence[str] = ()
    added: bool = False
    removed: bool = False

    @property
    def rolled(self) -> bool:
        """Whether the player rolls for it."""
        return self.roll in ("target", "opposed", "hidden")


@dataclass(frozen=True)
class Title:
    """`extra` is the attribute to which the actions beyond a plain realm's must belong."""

    name: str
    actions: int
    extra: str | None = None
    aliases: Sequence[str] = ()


@dataclass(frozen=True)
class BonusRule:
    value: int
    allowed: int
    cues: Sequence[str]
    words: Sequence[str]
    action: str | None = None


@dataclass(frozen=True)
class Settings:
    dice: str = "1d20"
    improved_dice: str = "1d20"
    actions_per_increase: int = 2
    highest_score: int = 10
    hero_scores: Sequence[int] = ()
    secret_actions: int = 0
    unlisted_bonus: int = 0
    silent_rounds: int = 2


@dataclass(frozen=True)
class Choice:
    """A point on which the rulebook is unclear. `options` says what each value means; with none, it is a number."""

    question: str
    value: str | int | bool
    options: Mapping[str, str] = field(default_factory=dict)

    def accepts(self, value: object) -> bool:
        if self.options:
            return str(value).lower() in self.options
        return type(value) is int and 0 <= value <= 10_000


@dataclass(frozen=True, eq=False)
class Pack:
    """`procedure` names the module in `engine.packs` that works the rules out; `figures` are the numbers it uses.

    With `plain_orders`, that module's READER reads the posts. `mends` replace the advice of findings, by code.
    Without `everyone_posts`, the players share one turn, and nobody is missed.
    A procedure that `takes_modifiers` adds the GM's to its rolls, and to the `gm_rolls`, which are no action's.
    `only_words` are the kinds in the `catalogue` that are there for the reader, and are no things of the game.
    `renamed` holds what house rules call an attribute; its id never changes, as sheets and rulings are stored by it.
    If they change in mid-game, `later` holds the pack of each stretch of rounds, the first too, by its first round.
    """

    name: str
    procedure: str
    settings: Settings
    attributes: Mapping[str, Sequence[str]]
    actions: Mapping[str, ActionRule]
    titles: Mapping[str, Title]
    bonuses: Mapping[str, BonusRule]
    events: Mapping[str, str]
    sections: Mapping[str, str]
    terms: Mapping[str, Sequence[str]]
    headings: Mapping[str, Sequence[str]]
    orders: Mapping[str, Sequence[str]]
    tables: Mapping[str, Table]
    choices: Mapping[str, Choice]
    figures: Mapping[str, Any]
    news: Mapping[str, Mapping[str, str]]
    left_to_gm: Mapping[str, str]
    plain_orders: bool = False
    everyone_posts: bool = True
    checks: Sequence[str] = OPTIONAL_CHECKS
    currencies: Mapping[str, Currency] = field(default_factory=dict)
    catalogue: Catalogue = field(default_factory=dict)
    only_words: Sequence[str] = ()
    takes_modifiers: bool = False
    gm_rolls: Sequence[str] = ()
    mends: Mapping[str, str] = field(default_factory=dict)
    renamed: Mapping[str, str] = field(default_factory=dict)
    later: Mapping[int, "Pack"] = field(default_factory=dict)

    def in_round(self, number: int) -> "Pack":
        return self.later[max(first for first in self.later if first <= max(number, 1))] if self.later else self

    @property
    def items(self) -> Catalogue:
        return {kind: things for kind, things in self.catalogue.items() if kind not in self.only_words}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        named: Mapping[str, Mapping[str, Currency | Thing]] = {"currency": self.currencies, **self.catalogue}
        return Vocabulary(
            attributes=self.attributes,
            actions={
                rule.id: ActionWords(
                    rule.id,
                    rule.attribute,
                    rule.cues,
                    rule.hints,
                    rule.target,
                    rule.rolled or rule.id == OTHER,
                    rule.special,
                )
                for rule in self.actions.values()
            },
            terms=self.terms,
            bonuses={name: bonus.cues for name, bonus in self.bonuses.items()},
            bonus_words={name: bonus.words for name, bonus in self.bonuses.items()},
            headings=self.headings,
            orders=self.orders,
            usual_actions=self.titles[PLAIN_REALM].actions,
            names={
                kind.upper(): {key: (entry.name, *entry.aliases) for key, entry in entries.items()}
                for kind, entries in named.items()
            },
            reader=import_module(f"engine.packs.{self.procedure}").READER.read_post if self.plain_orders else None,
        )

    def attribute(self, word: str) -> str | None:
        word = word.strip().casefold()
        return next((name for name, aliases in self.attributes.items() if word in (name, *aliases)), None)

    def attribute_name(self, attribute: str | None) -> str:
        return self.attribute_names.get(attribute or "", "")

    @cached_property
    def attribute_names(self) -> dict[str, str]:
        return {name: self.renamed.get(name, name.title()) for name in self.attributes}

    def chosen(self, name: str) -> str:
        """How this game reads an unclear point; "" if the pack has no such point."""
        return str(self.choices[name].value).lower() if name in self.choices else ""


def named_things(text: str | None, kind: str, pack: Pack) -> list[Thing]:
    """The things of one kind of the catalogue that a cell names."""
    words = glossary(pack.vocabulary).words(text or "")
    return [pack.catalogue[kind][key] for word in words if (key := word.means(kind.upper()))]


def _realm_columns(data: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The columns that the realms of every game have, ahead of the pack's own."""
    titles: Mapping[str, Title] = data["titles"]
    highest = data["settings"].highest_score
    unused = ["title"] * (len(titles) == 1) + ["state_faith", "specials"] * (not data["attributes"])
    columns: dict[str, dict[str, Any]] = {
        "player": {
            "name": "Player",
            "type": "realm",
            "aliases": ["players", "player name", "member", "username", "user"],
        },
        "realm": {"name": "Realm", "aliases": ["realm name", "nation", "kingdom", "country"]},
        "title": {
            "name": "Title",
            "type": "choice",
            "aliases": ["realm title"],
            "words": {word: key for key, title in titles.items() for word in (title.name, *title.aliases)},
        },
        **{
            name: {"name": name.title(), "type": "number", "aliases": aliases, "low": 1, "high": highest}
            for name, aliases in data["attributes"].items()
        },
        "aliases": {"name": "Aliases", "many": True, "aliases": ["alias", "code", "codes"], "private": True},
        "state_faith": {"name": "State faith", "aliases": ["religion"], "about": "Other names may follow, after a /"},
        "ruler": {"name": "Ruler", "aliases": ["leader"], "private": True},
        "specials": {
            "name": "Specials spent",
            "many": True,
            "aliases": ["specials", "specials used"],
            "private": True,
            "about": "By this ruler, like `Industry 5, Faith 10`",
        },
        "retired": {"name": "Retired", "type": "flag", "private": True},
        "scores_from": {"name": "", "type": "number", "internal": True},
        "silent_rounds": {"name": "", "type": "number", "internal": True},
        "aided": {"name": "", "many": True, "internal": True},
    }
    return {name: column for name, column in columns.items() if name not in unused}


def _table(key: str, entry: Mapping[str, Any], data: Mapping[str, Any]) -> Table:
    columns = (_realm_columns(data) if key == REALMS else {}) | entry["columns"]
    return Table(key, **{**entry, "columns": {name: Column(name, **column) for name, column in columns.items()}})


def pack_names() -> list[str]:
    return sorted(
        path.name.removesuffix(".toml")
        for path in files("engine").joinpath("packs").iterdir()
        if path.name.endswith(".toml")
    )


@cache
def load_pack(name: str) -> Pack:
    if name not in pack_names():
        raise UnknownPackError(f"There is no rule pack called “{name}”; use one of: {', '.join(pack_names())}.")
    data = tomllib.loads(files("engine").joinpath(f"packs/{name}.toml").read_text("utf-8"))
    data = (
        {key: {} for key in _MAY_BE_EMPTY} | {"titles": {PLAIN_REALM: {"name": "none", "actions": _NO_BUDGET}}} | data
    )
    data["currencies"] = {key: Currency(**entry) for key, entry in data.get("currencies", {}).items()}
    data["catalogue"] = read_catalogue(data.get("catalogue", {}))
    data["settings"] = Settings(**data["settings"])
    data["actions"] = {key: ActionRule(id=key, **entry) for key, entry in data["actions"].items()}
    data["titles"] = {key: Title(**entry) for key, entry in data["titles"].items()}
    data["bonuses"] = {key: BonusRule(**entry) for key, entry in data["bonuses"].items()}
    data["choices"] = {key: Choice(**entry) for key, entry in data["choices"].items()}
    data["tables"] = {key: _table(key, entry, data) for key, entry in data["tables"].items()}
    return Pack(**data)


@cache
def with_choices(pack: Pack, chosen: tuple[tuple[str, str | int | bool], ...]) -> Pack:
    choices = {name: replace(pack.choices[name], value=value) for name, value in chosen}
    return replace(pack, choices={**pack.choices, **choices}) if chosen else pack
