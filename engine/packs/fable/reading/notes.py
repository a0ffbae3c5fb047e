"""Reads one account of an empire: the block of notes that the rules prescribe, or the same facts in passing."""

from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Any

from engine.packs.fable.reading.places import is_by_water, proper_name, terrains_in
from engine.packs.fable.reading.tallies import Tally, tally
from grammar.lexer.span import words_before
from grammar.lexer.words import Word, Words, has_kind, letter_words, skip_kinds
from grammar.phrases.scanner import Phrase, grammar
from grammar.prose.sentences import Sentence

_LONGEST_HEADER = 30
_LONGEST_LABEL = 5
_MOST_PLACES = 40
_NO_NAME = ("QUANTITY", "X", "A", "AND", "GARRISON", "BUILDINGS", "UNITS", "NONE")


def figures_in(words: Words) -> list[Phrase]:
    """Returns the figures that say what the empire has, and not what something needs or gives."""

    def is_asked(phrase: Phrase) -> bool:
        near = (*words_before(words, phrase.start, 2), *words[phrase.end : phrase.end + 1])
        return has_kind(near, "NEED") or has_kind(words_before(words, phrase.start), "PLUS")

    return [p for p in grammar("notes", __package__).scan(words) if p.name != "aside" and not is_asked(p)]


def _gives_stores(sentence: Sentence) -> bool:
    """Returns whether its sums of money are the empire's stores, and not a price, a yield or another's."""
    amounts = sentence.amounts
    outside = letter_words([w for n, w in enumerate(sentence.words) if not any(a.start <= n < a.end for a in amounts)])
    if has_kind(outside, "PAY", "NEED", "THEY", "SPENDING") and not any(a.most for a in amounts):
        return False
    if sentence.has_word("you", "your"):
        return False
    timed = sentence.has_cue("before", "after")
    verbs = [at for at in sentence.where("HAS") if amounts and at < amounts[0].start] or sentence.where("HAS")
    owners = [word for at in verbs[-1:] for word in sentence.words[max(0, at - 4) : at + 1]]
    if owners and not (has_kind(owners, "WE", "TITLE", "REALM") or sentence.has("STORES") or timed):
        return False
    plain = any(amount.most is not None or sentence.words[amount.start].is_a("CURRENCY") for amount in amounts)
    cued = sentence.has("HAS", "STORES", "XP", "ROUND") or timed
    return plain or (cued and not sentence.has("BUILD", "TRAIN", "HIRE")) or all(w.is_a("AND", "AGE") for w in outside)


def is_list(sentence: Sentence, kind: str, least: int = 1) -> bool:
    """Returns whether it lists things of a kind after a short label, with no sum of money."""
    at = min((n for n in sentence.where("COLON", "DASH", "EQUALS", "OPEN") if n), default=_LONGEST_HEADER)
    rest = letter_words(sentence.words[at:])
    is_dense = 2 * sum(bool(word.meanings) for word in rest) >= len(rest)
    return (
        at <= _LONGEST_LABEL and is_dense and not sentence.amounts and tally(sentence.words[at:], kind).total() >= least
    )


def _is_only_names(sentence: Sentence) -> bool:
    """Returns whether it is like "Queen Hild of the Saltings, Dark Age", with no verb and nothing to be made."""
    has_things = sentence.has("BUILDING", "UNIT", "TECHNOLOGY", "ADVANCE", "NEED")
    is_titled = all(w.text[0].isupper() or w.is_a("OF", "THE", "AND", "AGE", "TITLE") for w in sentence.letter_words)
    return not has_things and (is_titled or (sentence.has("TITLE") and len(sentence.letter_words) < 7))


@dataclass
class TownOrArmy:
    """A town or an army as the notes give it. What they leave out is None."""

    name: str
    army: bool = False
    named: bool = False
    buildings: Tally | None = None
    units: Tally | None = None
    terrain: str | None = None
    by_water: bool | None = None

    def read_name(self, words: Words) -> Words:
        """Takes the name that the words start with, if any, and returns the rest."""

        def is_in_name(index: int) -> bool:
            word, following = words[index], words[index + 1 : index + 2]
            joins = word.text in "-'" and any(other.start == word.end and not other.is_mark for other in following)
            return not word.is_a("HAS", "SITS") and (joins or not word.is_mark)

        start = skip_kinds(words, "MARK")
        name = [words[index] for index in takewhile(is_in_name, range(start, len(words)))]
        if all(word.meanings or word.is_a(*_NO_NAME) for word in name):
            return words
        self.name = "".join(f" {w.text}" if n and w.start > name[n - 1].end else w.text for n, w in enumerate(name))
        self.named = True
        return words[start + len(name) :]

    def read_ground(self, words: Words, sentence: Sentence) -> None:
        self.terrain = next((each for each in terrains_in(words) if each not in ("water", "road")), self.terrain)
        if (by_water := is_by_water(sentence.cues)) is not None:
            self.by_water = by_water

    def read_lists(self, words: Words, sentence: Sentence) -> None:
        split = next((n for n, word in enumerate(words) if word.is_a("GARRISON")), None)
        buildings = Tally({key: n for key, n in tally(words[:split], "building").items() if key != "road"})
        if buildings and not self.army:
            self.buildings = Tally(self.buildings) + buildings
        if (units := tally(words, "unit")) or (split is not None and sentence.has("NONE")):
            self.units = Tally(self.units) + units
        self.read_ground(words, sentence)


@dataclass
class EmpireNotes:
    """One account of an empire. Each `read_` method returns whether the sentence was of its kind.

    `after` is whether it is from after the orders, or None if it does not say. `listing` is the list under way.
    """

    after: bool | None
    figures: dict[str, Any] = field(default_factory=dict)
    technologies: list[str] | None = None
    places: list[TownOrArmy] = field(default_factory=list)
    listing: str | None = None

    @property
    def towns(self) -> list[TownOrArmy]:
        return [place for place in self.places if not place.army]

    def _open(self, army: bool) -> TownOrArmy:
        number = sum(place.army == army for place in self.places) + 1
        self.places.append(TownOrArmy(f"{'Army' if army else 'Town'} {number}", army))
        self.listing = "place"
        return self.places[-1]

    def read_figures(self, sentence: Sentence) -> bool:
        found: dict[str, Any] = {}
        for amount in sentence.amounts if _gives_stores(sentence) else ():
            if not sentence.is_at(amount.start - 1, "PLUS", "MOST"):
                found.setdefault(amount.currency, amount.value)
            if amount.most is not None:
                found.setdefault(f"max_{amount.currency}", amount.most)
        for phrase in figures_in(sentence.words):
            values = [word.value for word in phrase.all("QUANTITY")]
            if phrase.name == "most":
                found[f"max_{phrase.all('CURRENCY')[0].means()}"] = values[-1]
            elif phrase.name in ("units", "cap") and len(values) == 2:
                found["units"], found["cap"] = values
            elif phrase.name in ("units", "towns") and phrase.parts[0][0] == "QUANTITY":
                if sentence.has("WE", "CAP", "AGE") and not sentence.has("THEY"):
                    found[phrase.name] = values[0]
            elif phrase.name != "gain":
                found[phrase.name] = values[0]
        if (ages := sentence.ids_of("AGE")) and "age" not in found and self._gives_age(sentence, bool(found)):
            found["age"] = ages[0]
        self.figures |= found
        return bool(found)

    def _gives_age(self, sentence: Sentence, among_figures: bool) -> bool:
        at = sentence.first("AGE")
        before = {word.key for word in words_before(sentence.words, at, 2)}
        if sentence.has("LEVEL"):
            return True
        if "age" in self.figures or before & {"to", "for", "of", "into", "until", "reach", "toward", "towards"}:
            return False
        we_are_in = "in" in before and sentence.has("WE", "TITLE", "REALM", "POLITY")
        is_brief = len(sentence.letter_words) < 4 or _is_only_names(sentence)
        return among_figures or sentence.has("ROUND") or is_brief or we_are_in

    def read_technologies(self, sentence: Sentence) -> bool:
        words, named = sentence.letter_words, sentence.ids_of("TECHNOLOGY")
        labelled = has_kind(words[:4], "TECHS") and not sentence.has("LEVEL")
        heads = labelled and (named or sentence.has("NONE") or (len(words) < 5 and not sentence.has("QUANTITY")))
        leads = has_kind(words[:1], "TECHNOLOGY", "NONE") or (named and sentence.has("AGE", "ERA", "COLON"))
        if not (heads or (self.listing == "technologies" and leads)):
            return False
        self.listing = "technologies"
        self.technologies = list(dict.fromkeys((*(self.technologies or ()), *named)))
        return True

    def _read_header(self, sentence: Sentence) -> Words | None:
        """Opens a town or an army at "Town 1:", "--Name--" or "Name: Farm, Mine", and returns the words after."""
        text = sentence.text
        words = sentence.words[sentence.prefix.after_marker if sentence.is_listed and text[:2] != "--" else 0 :]
        if not words:
            return None
        if len(words) > 1 and words[0].is_a("TOWN", "ARMY") and words[1].is_a("QUANTITY", "COLON"):
            self._open(words[0].is_a("ARMY"))
            return words[2:]
        last = self.places[-1] if self.listing == "place" else None
        if last and not last.named and last.buildings is last.units is None:
            return words if len(sentence.letter_words) < _LONGEST_HEADER else None
        dashed = text.startswith(("--", "—", "–")) and text.rstrip(" .").endswith(("-", "—", "–", ")"))
        if has_kind(words[:2], "BUILDINGS", "GARRISON") or words[0].is_a("BUILDING", "UNIT"):
            return None
        if sum(word.is_a("OPEN") and after.is_a("BUILDING") for word, after in pairwise(words)) > 1:
            return None
        has_several = proper_name(words) and sentence.has("HAS") and tally(words, "building").total() > 1
        is_town = dashed or (has_several and not sentence.amounts) or is_list(sentence, "building", 1 if last else 2)
        if is_town or (last and is_list(sentence, "unit")):
            self._open(army=not is_town)
            return words
        return None

    def _continues_list(self, words: list[Word], sentence: Sentence) -> bool:
        labelled = has_kind(words[:2], "GARRISON", "BUILDINGS") or words[0].key in ("terrain", "location")
        things = sum(bool(word.meanings) and not word.is_a("AGE", "CURRENCY") for word in words)
        of_things = not sentence.amounts and (2 * things >= len(words) or words[0].is_a("NONE"))
        return (self.listing == "place" and (of_things or (labelled and things > 0))) or (
            labelled and sentence.has("COLON", "DASH")
        )

    def read_place(self, sentence: Sentence) -> bool:
        if not sentence.letter_words or len(self.places) > _MOST_PLACES:
            return False
        header = self._read_header(sentence)
        if header is None and not self._continues_list(sentence.letter_words, sentence):
            return False
        place = self.places[-1] if self.places else self._open(False)
        place.read_lists(sentence.words if header is None else place.read_name(header), sentence)
        self.listing = "place"
        return True
