"""A rule pack: the catalogue of a game's actions, titles, bonuses and words."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Literal

from grammar.vocabulary import OTHER, ActionWords, Target, Vocabulary

PLAIN_REALM = "none"


class UnknownPackError(ValueError):
    pass


@dataclass(frozen=True)
class ActionRule:
    """One entry of a pack's `[actions]`; the fields are explained in `packs/mw-alpha.toml`."""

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
    rivals: bool = False
    special: int | None = None
    refunded: bool = False
    secret: bool = False
    title: str | None = None
    waits: str | None = None
    cues: Sequence[str] = ()
    hints: Sequence[str] = ()
    tells: Mapping[str, str] = field(default_factory=dict)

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
    from_realm: bool = False


@dataclass(frozen=True)
class Settings:
    dice: str
    improved_dice: str
    actions_per_increase: int
    highest_score: int
    hero_scores: Sequence[int]
    secret_actions: int
    unlisted_bonus: int
    silent_rounds: int


@dataclass(frozen=True, eq=False)
class Pack:
    name: str
    settings: Settings
    attributes: Mapping[str, Sequence[str]]
    actions: Mapping[str, ActionRule]
    titles: Mapping[str, Title]
    bonuses: Mapping[str, BonusRule]
    events: Mapping[str, str]
    sections: Mapping[str, str]
    terms: Mapping[str, Sequence[str]]
    headings: Mapping[str, Sequence[str]]

    @cached_property
    def vocabulary(self) -> Vocabulary:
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
            usual_actions=self.titles[PLAIN_REALM].actions,
        )

    def attribute(self, word: str) -> str | None:
        word = word.strip().casefold()
        return next((name for name, aliases in self.attributes.items() if word in (name, *aliases)), None)

    def title(self, word: str) -> str | None:
        word = " ".join(word.casefold().split())
        return next(
            (key for key, title in self.titles.items() if word in (key, title.name.casefold(), *title.aliases)), None
        )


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
    data["settings"] = Settings(**data["settings"])
    data["actions"] = {key: ActionRule(id=key, **entry) for key, entry in data["actions"].items()}
    data["titles"] = {key: Title(**entry) for key, entry in data["titles"].items()}
    data["bonuses"] = {key: BonusRule(**entry) for key, entry in data["bonuses"].items()}
    return Pack(**data)
