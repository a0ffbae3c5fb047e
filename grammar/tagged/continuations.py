"""The lines that belong to an action above them: its roll, orders, sub-actions and corrections."""

from dataclasses import replace
from itertools import pairwise

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, has_kind, has_word, letter_words, lexicon
from grammar.lines.sections import Section
from grammar.lines.segments import Segment
from grammar.phrases.action_names import action_names
from grammar.phrases.details import Details, read_details
from grammar.reading import Role
from grammar.tagged.candidates import Candidate
from grammar.tagged.neighbours import Neighbours

_FEWEST_STORY_WORDS = 15


def dice_post_numbers(segment: Segment) -> list[int]:
    """Returns the numbers in "rolls are in posts 54 and 55 of the dice thread"."""
    if not (segment.has("POST") and segment.has("ROLL")):
        return []
    numbers, after_post = [], False
    for before, word in zip((None, *segment.words), segment.words, strict=False):
        if word.is_a("POST"):
            after_post = before is None or not before.is_a("SITE_KIND")
        elif word.is_a("NUMBER") and after_post:
            numbers.append(word.value)
        elif not word.is_a("HASH", "AND", "COMMA", "NO", "DASH"):
            after_post = False
    return numbers


def _is_compound(words: Words) -> bool:
    """Whether the first word is only half of one, as in "post-war"."""
    hyphened = len(words) > 2 and words[1].text == "-" and words[0].end + 1 == words[2].start
    return hyphened and words[2].is_a("WORD") and not words[2].is_a("DETAIL", "ROLL")


def _is_story(segment: Segment) -> bool:
    """Whether a line is too long to be a bare result, and has no other sign of belonging to an action."""
    is_set_apart = segment.is_bracketed or segment.prefix.is_listed
    if len(segment.letter_words) < _FEWEST_STORY_WORDS or segment.has("DICE") or is_set_apart:
        return False
    first = segment.letter_words[0]
    opens = first.is_a("DETAIL", "REGION", "SITE", "SIDE_ROLL", "ROLL", "SUCCESS", "FAILURE")
    return not (opens or segment.starts_with("PLUS") or segment.prefix.tag)


def _as_roll(action: Candidate, entry: Segment, words: Words) -> Details:
    """Reads an entry in a list of rolls. The one number of "Sack 14" is its total, unless it is the action's region."""
    found = action.read(entry, words)
    if found.totals or not found.regions or set(found.regions) & set(action.details.regions):
        return found
    return read_details(entry.line, words, "none", True, action.vocabulary)


class Continuations:
    """Attaches lines to the `current` action. `unread` is a line since then that could not be read."""

    def __init__(self, neighbours: Neighbours, vocabulary: Vocabulary) -> None:
        self.neighbours, self.vocabulary = neighbours, vocabulary
        self.current: Candidate | None = None
        self.unread: Candidate | None = None
        self.links: list[str] = []

    def follow(self, candidate: Candidate | None) -> None:
        self.current, self.unread = candidate, None

    def _is_adjacent(self, segment: Segment) -> bool:
        current = self.current
        return current is not None and segment.place.line - current.segment.place.line <= 1 + len(current.more)

    def is_bonus(self, segment: Segment) -> bool:
        """Whether "+1 Faith" here describes the action above, not an increase."""
        labelled = has_kind(segment.letter_words[:1], "DETAIL", "ROLL")
        return labelled and self._is_adjacent(segment) and not segment.has("GROWS")

    @property
    def _is_army_order(self) -> bool:
        kind = self.current.kind if self.current else None
        return kind is not None and kind.target == "region" and not kind.rolled and not kind.special

    def may_be_orders(self, segment: Segment) -> bool:
        """Whether a short line under a march or a defence, like "Using the Reckless doctrine", could be part of it."""
        return (
            self._is_army_order
            and len(segment.letter_words) <= 20
            and segment.has("DETAIL", "SIDE_ROLL", "REGION", "QUALITY")
        )

    def is_army(self, segment: Segment) -> bool:
        """Whether "Units: 5" here gives the army of the march just above, and is no bookkeeping."""
        follows = self._is_army_order and self._is_adjacent(segment) and not segment.line.after_gap
        return follows and segment.starts_with("DETAIL", "COLON", "NUMBER")

    def try_complete(self, candidate: Candidate) -> bool:
        """Takes a line that gives the mechanics of an action whose own line is only a story or a title."""
        current, segment = self.current, candidate.segment
        if current is None or candidate.number is not None or (candidate.prefix.tag and not segment.is_bracketed):
            return False
        labelled = segment.starts_with("DETAIL", "COLON")
        words = segment.words[2:] if labelled else candidate.words
        if candidate.prefix.tag and (
            (candidate.prefix.tag != "trailing" and candidate.attribute != current.attribute)
            or segment.words[candidate.prefix.end - 1].text == "]"
        ):
            return False
        if not (segment.is_bracketed or labelled or candidate.is_terse) or current.more or current.details.has_claim:
            return False
        naming = action_names(candidate.vocabulary).name(words, current.attribute, current.prefix.special)
        if naming is None or has_word(segment.letter_words, "rolls"):
            return False
        only_hinted = current.naming is not None and not current.is_outright
        if not (naming.leads or (segment.is_bracketed and naming.outright and only_hinted and not current.kind.rolled)):
            return False
        mechanics = segment.is_bracketed or (
            labelled and segment.words[0].key in ("action", "mechanics", "mechanically", "ooc")
        )
        same = naming.action is current.kind
        explains = mechanics and (same or not current.is_order or not current.is_terse)
        lacks_name = current.naming is None and current.prefix.tag and self._is_adjacent(segment)
        if not (explains or (lacks_name and candidate.is_terse and naming.outright and not labelled)):
            return False
        current.rename(naming)
        current.absorb(segment, current.read(segment, words), targets=True)
        return True

    def try_describe(self, candidate: Candidate) -> bool:
        """Takes an untagged line about what the tagged special action above it makes, such as a general's doctrine."""
        current, segment = self.current, candidate.segment
        if current is None or not current.prefix.tag or candidate.prefix.tag or candidate.number is not None:
            return False
        described = action_names(self.vocabulary).described(candidate.words[:3])
        is_open = current.naming is None and current.prefix.tier and self._is_adjacent(segment)
        if current.kind.id not in described and not (described and is_open):
            return False
        current.absorb(segment, current.read(segment, candidate.words), claims=False)
        return True

    def add_sub_action(self, segment: Segment) -> Role:
        if self.neighbours.last is not None:
            (self.current or self.neighbours.last).sub_actions.append(segment.text)
        return Role.SUB_ACTION

    def attach(self, candidate: Candidate, section: Section) -> Role | None:
        """Adds a line that is no action to the action that it is about, and returns its role if there is one."""
        segment = candidate.segment
        if self._try_correct(candidate):
            return Role.DETAIL
        if noted := self._footnoted(segment):
            words = segment.words[3:] if segment.starts_with("OPEN") else candidate.words
            if segment.starts_with("OPEN") and noted.details.totals == [segment.words[1].value]:
                noted.details.totals = []
            noted.absorb(segment, noted.read(segment, words), targets=True)
            return Role.DETAIL
        if section is Section.ROLLS or self._is_roll_list(candidate):
            return self.add_roll_list(segment) if segment.links or segment.has("NUMBER") else None
        role = self._try_continue(candidate, self.current) if self.current else None
        if role is None and segment.links and (segment.has("ROLL") or not segment.letter_words):
            return self.add_roll_list(segment)
        return role

    def _footnoted(self, segment: Segment) -> Candidate | None:
        """Returns the action whose line ends in the letter or the "[2]" that this line starts with."""
        if segment.starts_with("OPEN", "INDEX", "CLOSE"):
            marks: tuple[str, ...] = (f"[{segment.words[1].text}]",)
        elif segment.starts_with("LETTER", "MARK") or segment.text.startswith(tuple("¹²³⁴⁵⁶⁷⁸⁹")):
            marks = tuple(stop + segment.text[0] for stop in ".!)")
        else:
            return None
        return next((taken for taken in self.neighbours.taken if taken.segment.text.endswith(marks)), None)

    def _is_roll_list(self, candidate: Candidate) -> bool:
        segment = candidate.segment
        if candidate.number is not None and segment.links and len(segment.letter_words) < 3:
            return True
        numbered = self._by_number(candidate.number) if candidate.is_order and candidate.is_terse else None
        if numbered is not None and numbered.kind is candidate.kind and has_kind(candidate.words, "TOTAL"):
            return True
        reports_roll = (segment.has("ROLL") or segment.links) and not candidate.is_order
        if reports_roll and self._by_number(candidate.number) and candidate.details.has_claim:
            return True
        if has_word(segment.letter_words[:4], "rolls") and (segment.links or dice_post_numbers(segment)):
            return True
        repeated = self.neighbours.repeated_action(candidate) if candidate.is_order and candidate.is_terse else None
        return repeated not in (None, self.current) and bool(candidate.details.has_claim or segment.links)

    def _try_continue(self, candidate: Candidate, current: Candidate) -> Role | None:
        segment = candidate.segment
        words = segment.words[segment.prefix.after_marker if segment.prefix.bullet else 0 :]
        if not words:
            current.links += segment.links
            return Role.DETAIL
        if _is_story(segment) and not self._is_army_order:
            return None
        more = current.read(segment, words)
        first = next(iter(letter_words(words)), words[0])
        separated = has_kind(words[1:4], "SEPARATOR") and not _is_compound(words)
        label = separated or (first.key == "route" and segment.has("NUMBER"))
        if label and first.is_a("DETAIL", "REGION", "SITE", "SIDE_ROLL"):
            aims = first.is_a("REGION", "SITE") or first.key in ("target", "location", "direction", "progress")
            current.absorb(segment, more, targets=aims, claims=aims or first.is_a("TN"))
            return Role.DETAIL
        if segment.has("SIDE_ROLL") and len(segment.letter_words) < 8:
            current.absorb(segment, more, claims=False)
            return Role.DETAIL
        repeats = candidate.leads and candidate.kind is current.kind and candidate.is_terse
        bare = more.plain_words <= (0 if segment.prefix.bullet and not first.is_a("ROLL") else 2) or repeats
        stated = more.has_claim and (
            bare or (first.is_a("ROLL", "SUCCESS", "FAILURE") and (label or more.totals)) or more.roll
        )
        is_afar = segment.line.after_gap or not self._is_adjacent(segment)
        if more.restated and current.details.totals and is_afar and not segment.has("ROLL", "CORRECTION"):
            # A sum further down is bookkeeping, like "Treasure 5 - 2 = 3".
            return None
        if stated or (bare and (segment.links or more.bonuses or more.regions or more.step)):
            current.absorb(segment, more, targets=not more.bonuses or repeats)
            current.dice_posts += dice_post_numbers(segment)
            return Role.DETAIL
        if segment.is_bracketed and self._is_adjacent(segment) and (more.regions or more.bonuses or more.has_claim):
            current.absorb(segment, more, targets=True)
            return Role.DETAIL
        if words[0].is_a("PLUS") and more.bonuses:
            current.absorb(segment, more, claims=False)
            return Role.DETAIL
        if segment.prefix.bullet or (segment.prefix.is_listed and segment.line.depth > current.segment.line.depth):
            return self.add_sub_action(segment)
        self._take_region(current, segment, more.regions)
        return None

    def _take_region(self, current: Candidate, segment: Segment, regions: list[str]) -> None:
        """Takes an army's target from the sentence below its heading, if only that has one."""
        lacks_region = current.kind.target == "region" and not (current.kind.rolled or current.details.regions)
        if lacks_region and regions and self._is_adjacent(segment) and segment.has("REGION"):
            current.details.regions = regions
            current.guess = "took the region from the next line"

    def _try_correct(self, candidate: Candidate) -> bool:
        segment = candidate.segment
        is_about_a_round = segment.has("ROUND") and not segment.has("ROLL")
        if is_about_a_round or not (segment.has("CORRECTION") and segment.has("NUMBER")):
            return False
        action = self._numbered(segment.words) or self.neighbours.repeated_action(candidate) or self.current
        if action is None or not action.kind.rolled:
            return False
        more = action.read(segment, segment.words)
        of_a_roll = segment.has("ROLL", "SOURCE", "PLUS", "SUCCESS", "FAILURE")
        if not (more.corrected and (of_a_roll or segment.is_bracketed or candidate.naming)):
            return False
        action.absorb(segment, more if more.restated else replace(more, totals=[]))
        return True

    def _numbered(self, words: Words) -> Candidate | None:
        """Returns the action that "action 3" or "#3" points at."""
        pairs = pairwise(words)
        return self._by_number(next((b.value for a, b in pairs if a.is_a("ACTION", "HASH") and b.is_a("INDEX")), None))

    def _by_number(self, number: int | None) -> Candidate | None:
        taken = self.neighbours.taken
        unnumbered = taken[number - 1] if number and number <= len(taken) and taken[number - 1].number is None else None
        return next((candidate for candidate in taken if number and candidate.number == number), unnumbered)

    def add_roll_list(self, segment: Segment) -> Role:
        """Hands each entry of a list of rolls to its action. A link that fits no one action serves them all."""
        entries = self._entries(segment)
        for entry in entries:
            candidate = Candidate.of(entry, self.vocabulary)
            hinted = action_names(candidate.vocabulary).hinted(candidate.words)
            by_hint = (taken for taken in self.neighbours.taken if taken.kind.id in hinted and not taken.details.totals)
            action = (
                self.neighbours.repeated_action(candidate) or self._by_number(candidate.number) or next(by_hint, None)
            )
            if action is None or not action.kind.rolled or has_word(entry.letter_words, "rolls"):
                self.links += entry.links
            else:
                titled = has_kind(candidate.words[:1], "MEASURE") and has_kind(candidate.words[1:2], "COLON")
                action.absorb(entry, _as_roll(action, entry, candidate.words[1:] if titled else candidate.words))
                action.dice_posts += dice_post_numbers(entry)
        return Role.ROLLS

    def _entries(self, segment: Segment) -> list[Segment]:
        words, names = segment.words, action_names(self.vocabulary)

        def divides(n: int) -> bool:
            ends_label = n < 3 and words[n].is_a("COLON") and words[0].is_a("ROLL")
            return ends_label or words[n].is_a("COMMA", "SLASH") or words[n].text == "|"

        starts = [n + 1 for n in range(min(len(words) - 1, 100)) if divides(n) and names.hinted(words[n + 1 : n + 3])]
        if not starts:
            return [segment]
        edges = [0, *(words[start].start for start in starts), len(segment.line.text)]
        lines = [segment.line.part(start, end) for start, end in pairwise(edges)]
        return [Segment(line.text, line, lexicon(self.vocabulary).words(line.text), segment.place) for line in lines]
