"""A line that may be an action, and the action that grows from it as later lines add to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import TypeVar

from grammar.lexer.cues import english_cues
from grammar.lexer.vocabulary import OTHER, SECRET, ActionWords, Vocabulary
from grammar.lexer.words import Words, bracket_depths, has_kind, letter_words, lexicon, skip_kinds
from grammar.limits import limit_figures
from grammar.lines.sections import Section, heading_section
from grammar.lines.segments import Segment
from grammar.phrases.action_names import NameMatch, action_names, is_verb_with_object
from grammar.phrases.details import Details, read_details
from grammar.phrases.line_prefix import LinePrefix, odd_tag_end
from grammar.prose.mentions import Clause
from grammar.reading import Action
from grammar.scoring.doubt import Doubt

T = TypeVar("T")
_MOST_TERSE_WORDS = 12


def _nth(values: Sequence[T | None], index: int, count: int) -> T | None:
    """Returns one action's value. An "x2" line gives either one value for each of its actions or one for all."""
    return (values[index] if len(values) == count else values[0]) if values else None


def _is_marked_secret(words: Words) -> bool:
    """Whether the word stands apart as a label, as in "Secret: steal the bell" or "... [SECRET]"."""
    return any(
        word.key == SECRET and all(other.is_mark for other in (*words[n - 1 : n], *words[n + 1 : n + 2]))
        for n, word in enumerate(words)
    )


@dataclass(eq=False)
class Candidate:
    """A line, or a `clause` of one, read as if it were an action.

    `explained_below` is whether the next line names it in brackets. `score` is the logarithm of the odds that it is an
    action, and `rival` is the next best action, with its score.
    It `is_expected` if it has the list's next number, or names an action under an actions heading.
    """

    segment: Segment
    prefix: LinePrefix
    attribute: str | None
    naming: NameMatch | None
    vocabulary: Vocabulary
    number: int | None = None
    guess: str | None = None
    explained_below: bool = False
    clause: Clause | None = None
    score: float = -inf
    rival: tuple[str, float] | None = None
    is_expected: bool = False
    is_extra: bool = False
    links: list[str] = field(default_factory=list)
    dice_posts: list[int] = field(default_factory=list)
    sub_actions: list[str] = field(default_factory=list)
    more: list[str] = field(default_factory=list)

    @staticmethod
    def of(segment: Segment, vocabulary: Vocabulary, attribute: str | None = None) -> "Candidate":
        prefix, names = segment.prefix, action_names(vocabulary)
        if prefix.tag == "loose" and not prefix.special:
            # In "Diplomatic Mission" the attribute is part of the action's name.
            whole = names.name(segment.words[prefix.after_marker :], None)
            if whole and whole.start == 0 and whole.end > 1:
                prefix = prefix.untagged()
        attribute = prefix.attribute or attribute
        naming = names.name(segment.words[prefix.end :], attribute, prefix.special)
        if not (naming and naming.leads) and (end := odd_tag_end(segment.words, prefix.end)):
            behind = names.name(segment.words[end:], attribute, prefix.special)
            if behind and behind.leads:
                prefix, naming = prefix._replace(end=end), behind
        if attribute and SECRET in vocabulary.actions and _is_marked_secret(segment.words[prefix.end :]):
            naming = NameMatch(vocabulary.actions[SECRET], leads=True, outright=True)
        return Candidate(segment, prefix, attribute, naming, vocabulary, prefix.number, links=list(segment.links))

    def of_clause(self, part: Segment, naming: NameMatch, clause: Clause) -> "Candidate":
        """Returns a part of this line, read as the action that some of its words name."""
        return Candidate(part, self.prefix, None, naming, self.vocabulary, clause=clause).grown_to(part)

    def grown_to(self, part: Segment) -> "Candidate":
        """Returns a clause's reading, with its numbering, tag and details taken from a wider part of the line."""
        opens_line = self.clause is not None and self.clause.segment.line.text.startswith(part.line.text)
        prefix = part.prefix if opens_line else part.prefix._replace(number=None, bullet=False, after_marker=0, end=0)
        prefix = prefix if prefix.tag == "trailing" else prefix.untagged()
        links = list(part.links)
        return replace(self, segment=part, prefix=prefix, attribute=prefix.attribute, number=prefix.number, links=links)

    @property
    def line(self) -> int:
        return self.segment.place.line

    @property
    def own_text(self) -> str:
        """Its words after the numbering and the tag."""
        return self.segment.line.text[self.words[0].start :].strip(" ,;") if self.words else ""

    @property
    def whole(self) -> Segment:
        return self.clause.segment if self.clause else self.segment

    @property
    def start_in_line(self) -> int:
        """The character of the whole line at which its own part starts."""
        return max(self.whole.line.text.find(self.segment.line.text), 0)

    @property
    def name_start(self) -> int:
        """The character of its own part at which the action is named."""
        name = self._naming_words[self.naming.start :] if self.naming else ()
        return name[0].start - self.start_in_line if name else 0

    @property
    def sentence_start(self) -> int:
        return self.clause.sentence_start if self.clause else 0

    @property
    def first_sentence_end(self) -> int:
        """The index of its first word after the sentence that names it."""
        stops = (n for n, word in enumerate(self.words, 1) if word.is_a("STOP") and word.start > self.name_start)
        return next(stops, len(self.words))

    @property
    def count(self) -> int:
        """How many actions it stands for: by its "x2", its numbering, or a total for each of several targets."""
        found = self.details
        targets = len(found.totals) if self.kind.rolled and len(found.totals) == self._targets else 1
        return max(found.repeat, self.prefix.span, targets)

    @property
    def _targets(self) -> int:
        found = self.details
        if len(found.slots) == len(found.regions):
            return len(set(zip(found.regions, found.slots, strict=True)))
        return max(len(set(found.slots)), len(set(found.regions)) if found.several else 0)

    @cached_property
    def heading(self) -> Section | None:
        return heading_section(self.segment, self.vocabulary)

    @cached_property
    def words(self) -> Words:
        return self.segment.words[self.prefix.end :]

    @cached_property
    def letter_words(self) -> Words:
        return letter_words(self.words) if self.prefix.end else self.segment.letter_words

    @property
    def kind(self) -> ActionWords:
        return self.naming.action if self.naming else self.vocabulary.actions[OTHER]

    @property
    def leads(self) -> bool:
        return self.naming is not None and self.naming.leads

    @property
    def is_outright(self) -> bool:
        return self.naming is not None and self.naming.outright

    @property
    def is_order(self) -> bool:
        """Whether it opens with an action's own name."""
        return self.leads and self.is_outright

    @property
    def is_terse(self) -> bool:
        return len(self.letter_words) <= _MOST_TERSE_WORDS

    @property
    def style(self) -> tuple[str | None, bool]:
        return self.prefix.tag, self.prefix.number is not None

    @property
    def is_blank(self) -> bool:
        """Whether it only holds a place, like "4. [Faith] TBD" or a template's "[Attribute] Action"."""
        letters = self.letter_words
        if [word.key for word in self.segment.words[self.prefix.after_marker :][:3]] == ["[", "attribute", "]"]:
            return True
        if self.segment.line.struck and not self.naming and letters and self._only_remarks:
            return True
        opening = letters if len(letters) <= 3 else letters[:1] if len(letters) < 9 else []
        return not letters or (self.naming is None and has_kind(opening, "LEFT_OPEN", "SPENT"))

    @property
    def _only_remarks(self) -> bool:
        """Whether all its words after the tag stand in brackets, as where the action itself is struck out."""
        depths = bracket_depths(self.words)
        return all(depth for word, depth in zip(self.words, depths, strict=True) if word.is_a("WORD"))

    @cached_property
    def details(self) -> Details:
        return self.read(self.segment, self.words)

    def read(self, segment: Segment, words: Words) -> Details:
        return read_details(segment.line, words, self.kind.target, self.kind.rolled, self.vocabulary)

    def rename(self, naming: NameMatch) -> None:
        self.naming = naming
        self.__dict__.pop("details", None)

    def absorb(self, segment: Segment, more: Details, targets: bool = False, claims: bool = True) -> None:
        """Takes a later line's bonuses, and if asked its targets and its claims."""
        own = self.details
        self.more.append(segment.text)
        self.links += segment.links
        known = {bonus.source for bonus in own.bonuses}
        own.bonuses += [bonus for bonus in more.bonuses if bonus.source is None or bonus.source not in known]
        limit_figures(len(own.bonuses))
        if targets:
            own.regions, own.slots = own.regions or more.regions, own.slots or more.slots
            own.direction, own.step = own.direction or more.direction, own.step or more.step
        if claims:
            own.roll, own.corrected = own.roll or more.roll, own.corrected or more.corrected
            if more.restated:
                own.totals = more.totals or own.totals
            elif self.count > len(own.totals):
                own.totals = own.totals + more.totals
            own.results += more.results
            own.opposing_totals += more.opposing_totals
            own.tn = own.tn or more.tn

    def _wording(self) -> str:
        """Returns the action in the player's words, without its tag, roll or story."""
        words = self.words[skip_kinds(self.words, "JOINER") if self.clause else 0 : self.details.claim_start]
        if self.details.roll and len(words) > 3 and words[-3].is_mark and words[-2].is_a("ROLL") and words[-1].is_mark:
            # The label of "... - Roll: 2d6+5 = 14".
            words = words[:-3]
        stop = next((n for n, word in enumerate(words) if word.is_a("STOP") and n > 2), len(words))
        words = [word for word in words[:stop] if not word.is_a("ADDRESS")]
        if not words:
            return ""
        text = self.segment.line.text[words[0].start : words[-1].end]
        if self.prefix.tag == "trailing":
            text = "".join(part for part in re.split(r"([(\[][^()\[\]]*[)\]])", text) if not self._is_tag(part))
        text = re.sub(r"(?i)\(?[x×] ?\d\)?\s*$", "", text) if self.count > 1 else text
        text = " ".join(text.split()).strip(" -–—:|,([*")
        # The roll that was cut off may have stood inside brackets.
        return text + ")" * (text.count("(") - text.count(")"))

    def _is_tag(self, part: str) -> bool:
        inside = part.strip("()[]").lower().split()
        names = (self.attribute, *self.vocabulary.attributes[self.attribute]) if self.attribute else ()
        return part[:1] in "([" and any(word in names for word in inside[:1])

    def _is_flavour(self, scores: Mapping[str, int]) -> bool:
        """Whether a loosely named action lacks all that the real one would show, like "Hold a war game"."""
        kind, found = self.kind, self.details
        if self.is_order or self.prefix.special or self.attribute is None:
            return False
        outright = self.naming if self.naming and self.naming.outright else None
        if kind.special:
            is_meant = outright and (
                not scores
                or self.words[max(outright.start - 1, 0)].is_mark
                or is_verb_with_object(self._naming_words[outright.start : outright.end])
            )
            return not (is_meant or self._gives_tier) and scores.get(self.attribute, 0) < kind.special
        aimed = found.regions or found.slots or found.has_claim or self.links or self.segment.has("NUMBER", "COUNTED")
        return kind.target in ("region", "slot") and not (aimed or outright)

    @property
    def _gives_tier(self) -> bool:
        """Whether it calls itself special after its name, as in "Invent Locks (Industry 10)"."""
        tiers = {b.value for a, b in pairwise(self.words) if a.is_a("ATTRIBUTE")}
        return self.segment.has("SPECIAL") or self.kind.special in tiers

    @property
    def _naming_words(self) -> Words:
        """The words that `naming` counts in."""
        return self.clause.words if self.clause else self.words

    def _name_by_details(self) -> None:
        """Names a special action whose line gives only what is made, if its details fit just one of that tier."""
        names, cut_words = action_names(self.vocabulary), lexicon(self.vocabulary).words
        described = names.described(self.words).union(*(names.described(cut_words(line)) for line in self.more))
        kinds = [self.vocabulary.actions[name] for name in described]
        kinds = [kind for kind in kinds if (kind.attribute, kind.special) == (self.attribute, self.prefix.tier)]
        if len(kinds) == 1:
            self.rename(NameMatch(kinds[0], leads=False, outright=False))
            self.guess = "the line names only what is made"

    def _guess(self) -> str | None:
        """Returns what the player should be told was guessed, if anything."""
        if self.naming and self.kind.id == OTHER:
            return "it names an action of another edition, which these rules do not have"
        if self.naming and self.naming.misspelt:
            return "a word was taken for a misspelling"
        if self.clause and not self.is_order:
            return "it stands in a sentence" + ("" if self.attribute else ", with no attribute tag")
        if self.naming and not (self.is_outright or self.leads or self.prefix.special or self.kind.attribute is None):
            return "the line does not use the action's name"
        if self.things_counted > 1 and not self._counts_sites:
            return "the line names several, but was counted as one action; write “x2” for two"
        if self.prefix.special and self.naming is None:
            return "the line is marked as a special action, but names none"
        if self.naming is None and english_cues("pointing").find(self.words):
            return "the line points to another, and names no action itself"
        return "the line names several targets, but was counted once" if self._has_several_targets else None

    @property
    def things_counted(self) -> int:
        """The number in "Recruit two units", where the line is still counted once. Otherwise 1."""
        start, end = (self.naming.start, self.naming.end) if self.naming else (0, 0)
        near = self.clause.words[max(start - 2, 0) : end] if self.clause else self.words[:end]
        counts = [
            word.value or 2 for word in near if word.is_a("PAIR") or (word.is_a("NUMBER", "SPELT") and word.value)
        ]
        after = self.clause.words[end : end + 2] if self.clause else ()
        counts += [2 for word in after if word.key == "twice"]
        counts += [word.value for word in after[:1] if word.is_a("SPELT") and len(letter_words(after)) == 2]
        countable = not (self.kind.rolled or self.kind.special) and self.kind.target == "none"
        return counts[0] if countable and counts and 1 < counts[0] < 8 and self.details.repeat == 1 else 1

    @property
    def _counts_sites(self) -> bool:
        """Whether the number is a tier, as in "the 5 holy site bonus"."""
        counted = (
            self.words[at + 1 : at + 3] for at, word in enumerate(self.words) if word.value == self.things_counted
        )
        return any(word.key in ("site", "sites", "hs") for words in counted for word in words)

    @property
    def _has_several_targets(self) -> bool:
        several = self.details.several or (self._targets > 1 and self.kind.rolled)
        return several and self.count == 1

    @property
    def may_be_several(self) -> bool:
        """Whether it is counted once, though it names several units or targets."""
        return (self.things_counted > 1 and not self._counts_sites) or (self.kind.rolled and self._has_several_targets)

    def settle_name(self, scores: Mapping[str, int]) -> str | None:
        """Drops a name that is only flavour, or finds one by the details. Returns why to ask about that, if need be."""
        doubt = None
        is_mistagged = self.clause and self.attribute and self.kind.attribute not in (None, self.attribute)
        if (is_mistagged and not self.is_outright) or self._is_flavour(scores):
            # "Organize the Way of Wells" may well be the special action, if no score rules that out.
            is_open = is_mistagged or (self.leads and self.kind.special and self.attribute not in scores)
            doubt = Doubt.MAY_BE_ANOTHER.format(self.kind.name) if is_open else None
            self.guess, self.naming = f"it might instead mean “{self.kind.name}”", None
        if self.prefix.tier and not (self.leads or self.kind.special):
            self._name_by_details()
        return doubt

    def actions(self, doubt: str | None) -> Iterator[Action]:
        """Yields the line's action, or several for "x2". A `doubt` says why the GM must confirm it."""
        found, count, names = self.details, self.count, action_names(self.vocabulary)
        guess = doubt or self.guess or found.guess or self._guess()
        finishes = self.naming and self.kind.second_step and names.is_second_step(self._naming_words, self.naming)
        results = found.results if len(found.results) == count > 1 else found.results[::-1]
        mentions = tuple(name for name in names.mentions(self.words) if name != self.kind.id)
        for index in range(count):
            own_claim = index == 0 or len(found.totals) == count
            yield Action(
                id=self.kind.id,
                attribute=self.attribute or self.kind.attribute,
                text=self.whole.text,
                clause=self.segment.text if self.clause else None,
                place=self.segment.place,
                wording=self._wording(),
                number=None if self.number is None else self.number + index,
                region=_nth(found.regions, index, count),
                slot=_nth(found.slots, index, count),
                direction=found.direction,
                step=found.step or ((2, 2) if finishes else None),
                rank=found.rank,
                claimed_tn=found.tn,
                claimed_total=_nth(found.totals, index, count) if own_claim else None,
                claimed_result=_nth(results, index, count),
                corrected=found.corrected,
                roll=found.roll if count == 1 else None,
                bonuses=tuple(found.bonuses),
                mentions=mentions,
                links=tuple(dict.fromkeys(self.links)),
                dice_posts=tuple(self.dice_posts),
                sub_actions=tuple(self.sub_actions),
                more=tuple(self.more),
                is_extra=self.is_extra,
                guess=guess,
                is_unsure=doubt is not None,
            )
