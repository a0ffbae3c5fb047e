"""Reads each action's line into its typed order."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from typing import Any

from engine.packs.norbayne import orders
from engine.packs.norbayne.ids import ActionId
from engine.packs.norbayne.orders import UNIT_SIZE, Act, Given, Site
from engine.packs.norbayne.reading.armies import own_troops, spare_figures
from engine.packs.norbayne.reading.parsed_line import ParsedLine, parse_line, parse_order
from engine.packs.norbayne.reading.titles import project_title
from grammar.lexer.span import joined
from grammar.lexer.vocabulary import OTHER, Vocabulary
from grammar.lexer.words import has_kind, lexicon
from grammar.lines.heirs import NAME
from grammar.phrases.dice import find_rolls
from grammar.phrases.order_terms import given_name
from grammar.reading import NO_MENTION, Action, Mention

_ARMY_BONUS = re.compile("(?i)unit|troop|mil|tactic|army|land|naval|aerial|half")
_TWO = re.compile(r"(?i)\bboth\b|\b(?:two|2) tech|(?-i:[A-Z]\w+ (?:and|&) (?:[A-Z]\w+ ?)+)(?:tech\w* )?from")
_SIDES_OF_TRADE = re.compile(
    r"(?i)\b(?:in (?:return|exchange|change)|for|paying|(?:they|we) (?:get|receive)|getting|receiving|(?:and|,) they)\b"
)
_RECEIVES = re.compile(r"(?i)\b(?:import|buy|purchas|receiv|get)(?:e|e?s|t?ing)?\b|\b(?:their|his|her) (?-i:[A-Z])")
_SENDS = re.compile(r"(?i)\b(?:export|sell|send|give|ship|offer|swap|trade)s? (?:\w+ )?(?-i:[A-Z])|\b(?:our|my) ")
_FARTHEST_JOINED = 8
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"([1-9]\d?|{'|'.join(_COUNTS)})"
# "A two-round project" or "it takes 3 rounds".
_LENGTH = re.compile(
    rf"(?i)\b{_COUNT}(?:-|\s(?=\w+ project))(?:round|turn|action|step|stage|part)"
    rf"|(?:\b(?:takes?|taking|lasts?|lasting|over|of|needs?) |[(,] ?){_COUNT} (?:round|turn|action|step|stage)s\b"
    r"(?! (?:ago|left|more|done|to go|so far|remain))"
)
# The subject and the verb in "The Matron wakes the Seers" and "Miners find Tin".
_BEFORE_OBJECT = re.compile(r"^.* (?!(?:of|the|and|from|on) )[a-z]+ (?:(?:the|an?|some) |(?=[A-Z]))")
# What follows "Coral" in "Coral off the coast", or "Seers" in "Seers become a resource".
_AFTER_NAME = re.compile(r"(?<=[a-z]) (?:off|beneath|under|along|near|among|becomes?|are|is) .*")
_CLAUSE_OF_WORDS = re.compile(r"\S+ .*\b[a-z]+s (?!of )[a-z]")
# "Healers" in "Introduce Healers as a magical resource".
_NAMED_AS = re.compile(r"^\S.*? ((?:[A-Z][\w'’-]* (?:of (?:the )?)?)+)as (?:an?|our|the|new|agents)\b")
_PLACE_BEFORE_NAME = re.compile(r" (?:in|at|for|near) (?:the )?[A-Z][\w'’ ]*(?: \([^()]*\))?(?=:| [-–—] )")
# A place, a purpose or a grade, where a name was looked for.
_NOT_A_NAME = re.compile(r"(?:in|at|for|to|from|near|on|with|into|by|as) |(?i:minor|poor|good|great)$")
# The game's own word for the new thing, which is no name for it.
_KIND_OF_THING = re.compile(r"(?i)\b(?:resources?|technolog(?:y|ies)|techs?|special|actions?)\b")
# "Ice Seers" in "a new resource in Ash, the Ice Seers".
_APPOSITION = re.compile(rf"\b(?:resource|technology|tech|agents)\b[^,:;.]*[,:] (?:the |an? )?{NAME}\W*$")
# Words that make a sentence of what stands where a name would.
_OF_A_SENTENCE = re.compile(r"\b(?:I|[Ww]e|[Ss]?he|[Tt]hey|it|is|are|was|will|has|have|because|that|which)\b")
_WHO = r"((?:the )?[^\s,;.()]+(?: (?:of |the )*[A-Z][^\s,;.()]*)*)"
_COMMANDERS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"\b(?i:(?:led|commanded) by|under (?:the )?(?:command|banner|orders|leadership) of) {_WHO}",
        r"\b(?i:under|at) ([^,;.()]{1,40}?)['’]s? (?:command|banner|orders|leadership|lead|disposal)\b",
        rf"{_WHO} (?:will |to )?(?:leads?|commands?|(?:is )?in (?:command|charge)|(?:has|takes) (?:the )?command)\b",
        rf"{_WHO} (?:is|as) (?:the |our |their )?(?:commander|leader)\b",
        r"\b[Uu]nder ((?:[A-Z][^\s,;.()]* ?)+)",
    )
)


class _OrderReader:
    """Reads one action. `common` holds the fields that every order has."""

    def __init__(self, action: Action, vocabulary: Vocabulary) -> None:
        self.action, self.wording, self.vocabulary = action, action.wording, vocabulary
        line = self.line = parse_order(action.own_text, action.more, vocabulary)
        has_troops = bool(line.troops) or line.has_cue("militia")
        self.common: dict[str, Any] = {
            "words": Mention(line.text),
            "sites": (*line.sites, *line.single_words),
            "troops": own_troops(line),
            "spare_figures": spare_figures(line),
            "gift": Mention(self.wording) if line.has_cue("gift") else NO_MENTION,
            "may_be_battle": action.id == OTHER and has_troops and line.has_cue("attack", "defend"),
            "rolled_attribute": next((phrase.parts[-1][1].attribute for phrase in line.phrases_of("check")), None),
            "uses_agents": line.has_cue("agents"),
            "repeats_special": line.has_cue("again"),
            "speaks_of_growth": line.has_cue("grows"),
            "speaks_of_grade": line.has_cue("regrades") or (line.has("GRADE") and line.has_cue("grows")),
            "saves_stack": line.has_cue("stockpile") and "stack" in line.text,
            "saves": Mention(line.text) if line.has_cue("stockpile") and line.has_cue("later") else NO_MENTION,
        }

    def _terrains(self, text: str) -> tuple[str, ...]:
        return parse_line(text, self.vocabulary).terrains

    @property
    def _without_place(self) -> str:
        """The wording without the place in "New resource in Ash: Tin"."""
        label = re.split(r":| [-–—] ", self.wording)[0]
        place = _PLACE_BEFORE_NAME.search(self.wording)
        return self.wording.replace(place[0], "", 1) if place and place.end() == len(label) else self.wording

    def _given_name(self) -> str | None:
        """Returns what the new thing is called, or "" if something else stands where the name would."""
        name = given_name(self._without_place, self.vocabulary)
        if name and re.search(f'["“]{re.escape(name)}', self.wording):
            return name
        if (name is None or _KIND_OF_THING.search(name)) and (apposed := _APPOSITION.search(self.wording)):
            return apposed[1]
        if name is None or _NOT_A_NAME.match(name):
            named = _NAMED_AS.match(self.wording)
            return named[1].strip() if named else name and ""
        name = _BEFORE_OBJECT.sub("", _AFTER_NAME.sub("", name))
        is_scrap = _CLAUSE_OF_WORDS.match(name) or _KIND_OF_THING.search(name) or _OF_A_SENTENCE.search(name)
        return "" if is_scrap or name.islower() else name

    def _bonuses(self) -> list[int]:
        return [] if self.line.has("DICE") else self.line.figures("bonus")

    def _targets(self) -> Iterator[Site]:
        verb_ends = [hit.end for hit in self.line.hits if hit.meaning == "attack"]
        for name in self.line.names:
            if (start := max((end for end in verb_ends if name.at <= end < name.end), default=None)) is not None:
                text = joined(self.line.words[start : name.end])
                yield Site(start, name.end, text, Given.BY_NAME, self.line.is_origin(start))

    def deployment(self) -> Act:
        line, words = self.line, self.line.words
        against = next((n for n, word in enumerate(words) if word.key in ("against", "from")), len(words))
        enemy = next((word for word in words[against:] if word.is_a("LAND", "AERIAL", "NAVAL")), None)
        stay_home = line.has_cue("past", "later") or line.has_word("stays", "stay", "remains", "remain")
        bonuses = (bonus.source or bonus.text for bonus in self.action.bonuses)
        # Otherwise the count may be that of all the defenders, as in "with 4 units, 3 of which join from Ash".
        counts_marchers = self.action.id == ActionId.MOVE or any(
            line.is_at(phrase.end, "FROM") for phrase in line.phrases_of("troops")[:1]
        )
        counts_marchers &= not any(troops.local for troops in self.common["troops"])
        shares = (words[hit.start : hit.end] for hit in line.hits if hit.meaning == "share")
        return orders.Deployment(
            **self.common,
            targets=tuple(self._targets()),
            commander=next(
                (Mention(m[1], is_name=True) for each in _COMMANDERS if (m := each.search(line.text))), NO_MENTION
            ),
            sends_all=line.has_cue("all"),
            shares=tuple(joined(share) for share in shares if not has_kind(share, "ATTRIBUTE", "NUMBER")),
            attacks=line.has_cue("attack"),
            defends=line.has_cue("defend"),
            assists=line.has_cue("assist"),
            annexes=line.has_cue("seizes") and not line.has_cue("vassal"),
            region_kinds=tuple(filter(line.has_cue, ("underground", "island"))),
            is_inland=line.has_cue("inland") or line.denies("coastal"),
            enemy_comes_by_sea=enemy is None or enemy.is_a("NAVAL"),
            ruler_leads=line.has_cue("ruler-leads"),
            ruler_is_away=line.has_cue("ruler-away"),
            joins_garrison=counts_marchers and line.has_cue("joins") and line.has_cue("defend"),
            is_for_all_battles=line.has_cue("both-battles"),
            uses_new_troops=line.has_cue("just-raised") and not stay_home,
            names_militia=line.has_cue("militia"),
            uses_militia=line.has_cue("militia") and not line.has_word("their", "enemy", "leaving", "while"),
            militia=max(line.militia, default=None),
            roll=next((roll for _, roll in find_rolls(lexicon(self.vocabulary).words(line.text))), None),
            army_bonuses=frozenset(filter(_ARMY_BONUS.search, bonuses)),
            has_other_bonus=line.has_cue("assist", "terrain-bonus", "technology"),
            uses_tactic=line.has_cue("tactic"),
            terrains=line.terrains,
            # From the roll or the word "Tactic" on, a terrain may be named only as the tactic's.
            battlefield=self._terrains(re.split("2[dD]|Tactic", line.text)[0]),
        )

    def _contest(self) -> dict[str, Any]:
        totals = self.line.totals
        tail = parse_line(self.line.text.rpartition(str(totals[1]))[2] if totals else "", self.vocabulary)
        gains = tail.has_cue("acquires") and not tail.has("FAILURE") and "they" not in tail.text.casefold()
        return self.common | {"totals": totals, "claims_gain": gains}

    def maneuvering(self) -> Act:
        return orders.Maneuvering(
            **self._contest(),
            terrains=self._terrains(self.wording),
            is_for_all_battles=self.line.has_cue("both-battles"),
            is_list=self.line.has("AND"),
        )

    def taking(self) -> Act:
        takes_several = bool(_TWO.search(self.wording))
        return orders.Taking(
            **self._contest(),
            technologies=Mention(self.wording),
            takes_several=takes_several,
            claims_consent=self.line.has_cue("consent"),
        )

    def invention(self) -> Act:
        name = self._given_name() or None
        return orders.Invention(**self.common, name=name, technology=Mention(name or self.wording))

    def levy(self) -> Act:
        line = self.line
        counts = [troops.soldiers for troops in (*line.troops, *self.common["troops"])]
        counts += [figure for figure in self.common["spare_figures"] if figure % UNIT_SIZE == 0]
        return orders.Levy(
            **self.common,
            arm=line.arm,
            soldiers=next(iter(counts), None),
            is_another=line.has_cue("another"),
            names_place=any(line.words[name.at - 1].key in ("in", "at", "from") for name in line.names if name.at),
            points_to_place=line.has_cue("capital", "there"),
            cites_technology=line.has_cue("technology") and not line.denies("technology"),
        )

    def militia(self) -> Act:
        return orders.MilitiaLevy(
            **self.common,
            counts=tuple(self.line.militia),
            bonus=next(reversed(self._bonuses()), None),
            is_everywhere=self.line.has_word("all"),
            is_for_this_round=self.line.has_cue("at-once") and not self.line.has_cue("later"),
        )

    def agents(self) -> Act:
        return orders.Agents(
            **self.common,
            name=self._given_name() or None,
            drawn_from=Mention(self.line.text),
            school=self.line.school,
            bonus=max(self._bonuses(), default=None),
            keeps_old=self.line.has_cue("keeps"),
        )

    def tactic(self) -> Act:
        terrains = self._terrains(self.wording.partition("replac")[0])
        is_list = len(terrains) > 1 and any(word in self.wording for word in (" and ", "&", "/"))
        return orders.Tactic(
            **self.common,
            terrain=next(iter(terrains), None),
            bonus=max(self._bonuses(), default=None),
            is_one_of_several=is_list or self.line.has_cue("keeps"),
        )

    def project(self) -> Act:
        line, steps = self.line, self.line.phrases_of("step")
        between = line.words[steps[0].end : steps[1].start] if len(steps) > 1 else []
        title = project_title(self.wording)
        count = (found[1] or found[2]).lower() if (found := _LENGTH.search(line.text)) else None
        return orders.ProjectWork(
            **self.common,
            length=None if count is None else _COUNTS.index(count) + 2 if count in _COUNTS else int(count),
            title=title,
            is_title_unclear=bool(_OF_A_SENTENCE.search(title)) and not re.search('["“]', self.wording),
            is_great=line.has_cue("great-project"),
            is_school=line.has_cue("school"),
            begins=line.has_cue("begins"),
            finishes=line.has_cue("completes") and not line.has_cue("conditional", "later"),
            is_same_as_above=line.has_cue("same"),
            takes_two_steps=[word.is_a("AND") for word in between if word.is_a("WORD", "AND")] == [True],
        )

    def resource(self) -> Act:
        line = self.line
        # "Tin (Great)", or "as a Great resource".
        marked = (b for a, b in pairwise(line.words) if a.is_a("OPEN", "A") or a.key in ("to", "at", "new"))
        return orders.ResourceWork(
            **self.common,
            name=self._given_name(),
            resource=Mention(line.text),
            is_food=line.has_cue("food"),
            upgrades=line.has_cue("upgrade"),
            upgrades_to_great=line.has_cue("upgrade") and line.has_word("great"),
            grades=frozenset(word.key for word in marked if word.is_a("GRADE") and not line.has_cue("great-project")),
            is_poor=line.has_word("poor"),
        )

    def export(self) -> Act:
        offer, price = _SIDES_OF_TRADE.split(self.line.text + " for ", maxsplit=1)
        if _RECEIVES.search(offer) and not _SENDS.search(offer):
            offer, price = price, offer
        return orders.Export(
            **self.common,
            offer=Mention(offer),
            price=Mention(price),
            realms=Mention(self.wording),
            buyers=tuple(self.line.listed_after("to", "with")),
            buyer_count=self.line.figure("partners") or 1,
            ends=self.line.has_cue("ends"),
        )

    def stabilizing(self) -> Act:
        near = ((a, b) for a, b in combinations(self.line.sites, 2) if b.at - a.end <= _FARTHEST_JOINED)
        pairs = frozenset((a, b) for a, b in near if has_kind(self.line.words[a.end : b.at], "AND"))
        return orders.Stabilizing(**self.common, pairs=pairs)

    def title(self) -> Act:
        counts = self.line.figures("regions") + self.line.figures("vassal_regions")
        return orders.TitleClaim(**self.common, regions=self.line.figure("regions"), with_vassals=sum(counts))

    def match(self) -> Act:
        stage = "betrothal" if self.line.has_cue("betroths") else "wedding" if self.line.has_cue("weds") else "match"
        return orders.Match(**self.common, stage=stage)

    def acquisition(self) -> Act:
        return orders.Acquisition(**self.common, as_vassal=self.line.has_cue("vassal"))


_READERS: dict[str, Callable[[_OrderReader], Act]] = {
    **dict.fromkeys(("attack", "defend", "move"), _OrderReader.deployment),
    **dict.fromkeys(("great-kingdom", "empire"), _OrderReader.title),
    **dict.fromkeys(("resource", "magic-resource"), _OrderReader.resource),
    "acquire-region": _OrderReader.acquisition,
    "agents": _OrderReader.agents,
    "maneuver": _OrderReader.maneuvering,
    "marriage": _OrderReader.match,
    "project": _OrderReader.project,
    "recruit-unit": _OrderReader.levy,
    "stabilize": _OrderReader.stabilizing,
    "take-technology": _OrderReader.taking,
    "technology": _OrderReader.invention,
    "trade": _OrderReader.export,
    "train-militia": _OrderReader.militia,
    "winning-tactic": _OrderReader.tactic,
}


def _kind_of_order(action: Action, line: ParsedLine) -> str:
    """Returns the kind of order. The words of a vaguer action can make it a trade, or a project's next step."""
    if action.id in (OTHER, ActionId.ALLIANCE) and line.has_cue("trade"):
        return ActionId.TRADE
    is_more_work = action.id in (OTHER, ActionId.FORTIFY) and line.has_cue("works") and line.has_cue("same")
    return ActionId.PROJECT if is_more_work else action.id


def read_order(action: Action, vocabulary: Vocabulary) -> Act:
    reader = _OrderReader(action, vocabulary)
    read = _READERS.get(_kind_of_order(action, reader.line))
    return read(reader) if read else Act(**reader.common)
