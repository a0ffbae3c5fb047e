"""A rule pack: the catalogue of a game's actions, titles, bonuses and words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any, Literal, TypeVar, cast

from engine.rules.catalogue import Catalogue, Currency, Thing
from engine.rules.effects import TARGET, Condition, Effect, Party
from engine.rules.table_schema import REALMS, REGIONS, Table
from grammar.lexer.compounds import glossary
from grammar.lexer.vocabulary import OTHER, ActionWords, OrderReader, Reader, Target, Vocabulary
from grammar.reading import Reading

T = TypeVar("T")
PLAIN_REALM = "none"
# The checks that a pack may do without.
OPTIONAL_CHECKS = ("budget", "secrets", "specials", "attributes", "growth", "dice")
# With a column's id after it, the key in `terms` of the words for a kind of unit that a house rule adds.
UNIT_WORDS = "UNIT "


def choice_key(action: str, column: str) -> str:
    """Returns the key in a vocabulary's `orders` of the words for one of an action's choices."""
    return f"{action}/{column}"


@dataclass(frozen=True)
class ActionRule:
    """One entry of a pack's `[actions]`. `engine/packs/mw_alpha/pack.toml` explains the fields.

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
    rolled_by: str | None = None
    tn: int | None = None
    great: int | None = None
    tn_by_rank: Mapping[str, int] = field(default_factory=dict)
    harder: Mapping[str, Any] = field(default_factory=dict)
    target: Target = "none"
    site: str | None = None
    names: str | None = None
    outward: bool = False
    needs: str = ""
    gives: str = ""
    special: int | None = None
    refunded: bool = False
    secret: bool = False
    at_home: bool = False
    investigates: bool = False
    investigates_with: Sequence[str] = ()
    title: str | None = None
    waits: str | None = None
    cues: Sequence[str] = ()
    hints: Sequence[str] = ()
    nouns: Sequence[str] = ()
    details: Sequence[str] = ()
    second_step: Sequence[str] = ()
    things: Sequence[str] = ()
    is_open: bool = False
    sentences: Mapping[str, str] = field(default_factory=dict)
    stage: int = 0
    table: str | None = None
    choices: Mapping[str, str | None] = field(default_factory=dict)
    conditions: Sequence[Condition] = ()
    cost: Mapping[str, int] = field(default_factory=dict)
    effects: Sequence[Effect] = ()
    resisted_by: str | None = None
    resisted_with: str | None = None
    contested: bool = False
    aliases: Sequence[str] = ()
    added: bool = False
    removed: bool = False

    @property
    def rolled(self) -> bool:
        """Whether the player rolls for it."""
        return self.roll in ("target", "opposed", "hidden")

    @property
    def words(self) -> ActionWords:
        """What the grammar needs of it. A line that names no known action may report a roll."""
        shared = {each.name: getattr(self, each.name) for each in fields(ActionWords)}
        return replace(ActionWords(**shared), rolled=self.rolled or self.id == OTHER)

    @property
    def target_table(self) -> str | None:
        """The table of the row that it is aimed at."""
        if self.target in ("region", "slot") and self.roll != "battle":
            return REGIONS
        return REALMS if self.names == "realm" else self.table

    def for_choice(self, column: str | None) -> "ActionRule":
        """Returns the rule with the attribute of one of its choices, if that has its own."""
        return replace(self, attribute=own) if (own := self.choices.get(column or "")) else self

    def table_of(self, party: Party) -> str:
        return (self.target_table or "") if party == TARGET else REALMS

    @property
    def uses_tables(self) -> bool:
        """Whether its data has it read or write any cell."""
        return bool(self.choices or self.conditions or self.cost or self.effects or self.resisted_by or self.contested)


@dataclass(frozen=True)
class Title:
    """A realm's rank, with its number of actions. Those beyond a plain realm's must be of the attribute `extra`."""

    name: str
    actions: int
    extra: str | None = None
    aliases: Sequence[str] = ()
    removed: bool = False


@dataclass(frozen=True)
class BonusRule:
    """What a player may add to a roll: its usual `value`, the most `allowed`, and the `action` that gives it."""

    value: int
    allowed: int
    cues: Sequence[str]
    words: Sequence[str]
    action: str | None = None


@dataclass(frozen=True)
class Settings:
    """A pack's `[settings]`, which `house_rules/settings.py` describes.

    `score_ranges` has the lowest and the highest score of each kind of character that an action may be `rolled_by`.
    """

    dice: str = "1d20"
    improved_dice: str = "1d20"
    actions_per_increase: int = 2
    highest_score: int = 10
    score_ranges: Mapping[str, Sequence[int]] = field(default_factory=dict)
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
    """A game's rules as data: its `pack.toml`, with the GM's house rules applied.

    - `package` holds the code that works the rules out, and `figures` are the numbers that it uses.
    - `title` and `about` describe the game to a GM who chooses one, and `figure_labels` its figures.
    - `example` is one order, well written, to show the GM how to type one.
    - `reader` reads the posts in place of the shared reader of tagged lines.
    - `order_reader` fills in the typed orders of the actions that either has found.
    - `rereader` takes a reading, the ledger and the pack, and returns the reading as the ledger's names correct it.
    - `cell_readers` turn the text of a ledger's cell into a value, by that value's type.
    - Without `everyone_posts`, the players share one turn, and nobody is missed.
    - `round_word` is what the closer calls a round. The notices' reader must know it, by `terms`.
    - `only_words` are the kinds in the `catalogue` that serve the reader, and are no things of the game.
    - A pack that `takes_modifiers` adds the GM's to its actions' rolls and to its `gm_rolls`.
    - One that `takes_effects` works out the conditions, costs, effects and contests that its actions give as data.
    - `units` are the columns of a realm's kinds of unit, land units first, if house rules may change those.
    - `advice` replaces the advice of findings, by code.
    - `renamed` is what house rules call an attribute. Its id never changes, as sheets and rulings are stored by it.
      A removed attribute keeps its name there, and `replaced` has the attribute that is rolled in its place.
    - If house rules change in mid-game, `later` has the pack of each stretch of rounds by its first round, from 1.
    """

    name: str
    title: str
    about: str
    package: str
    example: str
    settings: Settings
    actions: Mapping[str, ActionRule]
    titles: Mapping[str, Title]
    bonuses: Mapping[str, BonusRule]
    events: Mapping[str, str]
    tables: Mapping[str, Table]
    choices: Mapping[str, Choice]
    left_to_gm: Mapping[str, str]
    attributes: Mapping[str, Sequence[str]]
    sections: Mapping[str, str] = field(default_factory=dict)
    terms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    headings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    figures: Mapping[str, Any] = field(default_factory=dict)
    figure_labels: Mapping[str, str] = field(default_factory=dict)
    news: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    reader: Reader | None = field(default=None, repr=False)
    order_reader: OrderReader | None = field(default=None, repr=False)
    rereader: Callable[..., Reading] | None = field(default=None, repr=False)
    cell_readers: Mapping[type, Callable[[str, Vocabulary], object]] = field(default_factory=dict, repr=False)
    everyone_posts: bool = True
    round_word: str = "Round"
    checks: Sequence[str] = OPTIONAL_CHECKS
    currencies: Mapping[str, Currency] = field(default_factory=dict)
    catalogue: Catalogue = field(default_factory=dict)
    only_words: Sequence[str] = ()
    takes_modifiers: bool = False
    takes_effects: bool = False
    units: Sequence[str] = ()
    gm_rolls: Sequence[str] = ()
    advice: Mapping[str, str] = field(default_factory=dict)
    renamed: Mapping[str, str] = field(default_factory=dict)
    replaced: Mapping[str, str] = field(default_factory=dict)
    later: Mapping[int, "Pack"] = field(default_factory=dict)

    @property
    def has_own_reader(self) -> bool:
        return self.reader is not None

    def in_round(self, number: int) -> "Pack":
        """Returns the rules that are in effect in a round."""
        return self.later[max(first for first in self.later if first <= max(number, 1))] if self.later else self

    @property
    def items(self) -> Catalogue:
        return {kind: things for kind, things in self.catalogue.items() if kind not in self.only_words}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        named: Mapping[str, Mapping[str, Currency | Thing]] = {"currency": self.currencies, **self.catalogue}
        return Vocabulary(
            game=self.package.rpartition(".")[2],
            attributes=self.attributes,
            actions={rule.id: rule.words for rule in self.actions.values()},
            terms=self.terms,
            bonuses={name: bonus.cues for name, bonus in self.bonuses.items()},
            bonus_words={name: bonus.words for name, bonus in self.bonuses.items()},
            headings=self.headings,
            orders={**self.orders, **dict(self._choice_cues())},
            usual_actions=self.titles[PLAIN_REALM].actions,
            names={
                kind.upper(): {key: (entry.name, *entry.aliases) for key, entry in entries.items()}
                for kind, entries in named.items()
            },
            reader=self.reader,
            order_reader=self.order_reader,
        )

    def _choice_cues(self) -> Iterator[tuple[str, list[str]]]:
        for rule in self.actions.values():
            for column in (self.tables[rule.table_of("target")].columns[name] for name in rule.choices):
                cues = [name.casefold().replace("-", " ") for name in (column.name, *column.aliases)]
                yield choice_key(rule.id, column.id), cues

    def read_cell(self, kind: type[T], text: str) -> T:
        """Returns a cell's text in one of the pack's typed forms, so that its rules need not look at words."""
        return cast("T", self.cell_readers[kind](text, self.vocabulary))

    def attribute(self, word: str) -> str | None:
        """Returns the id of the attribute that a word means."""
        word = word.strip().casefold()
        return next((name for name, aliases in self.attributes.items() if word in (name, *aliases)), None)

    def attribute_name(self, attribute: str | None) -> str:
        return self.attribute_names.get(attribute or "") or self.renamed.get(attribute or "", "")

    @cached_property
    def attribute_names(self) -> dict[str, str]:
        return {name: self.renamed.get(name, name.title()) for name in self.attributes}

    def chosen(self, name: str) -> str:
        """Returns how this game reads an unclear point, or "" if the pack has no such point."""
        return str(self.choices[name].value).lower() if name in self.choices else ""


def named_things(text: str | None, kind: str, pack: Pack) -> list[Thing]:
    """Returns the things of one kind of the catalogue that a cell names."""
    words = glossary(pack.vocabulary).words(text or "")
    return [pack.catalogue[kind][key] for word in words if (key := word.means(kind.upper()))]


@cache
def with_choices(pack: Pack, chosen: tuple[tuple[str, str | int | bool], ...]) -> Pack:
    choices = {name: replace(pack.choices[name], value=value) for name, value in chosen}
    return replace(pack, choices={**pack.choices, **choices}) if chosen else pack
