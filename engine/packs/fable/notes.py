"""Reads what a post says of its empire: the block of notes that the rules prescribe, or the same facts in passing."""

from dataclasses import dataclass, field
from typing import Any

from engine.packs.fable.clauses import proper_name, terrains
from engine.packs.fable.tallies import Tally, tally
from grammar.phrases import grammar
from grammar.sentences import Sentence
from grammar.words import Words

_SHORT = 10


@dataclass
class Post:
    """A town or an army. What the notes leave out is None."""

    name: str
    army: bool = False
    named: bool = False
    buildings: Tally | None = None
    units: Tally | None = None
    terrain: str | None = None
    by_water: bool | None = None


@dataclass
class Notes:
    """One account of the empire. `after` is None if it does not say whether it is from before the orders."""

    after: bool | None
    figures: dict[str, Any] = field(default_factory=dict)
    technologies: list[str] | None = None
    posts: list[Post] = field(default_factory=list)
    listing: str | None = None

    @property
    def towns(self) -> list[Post]:
        return [post for post in self.posts if not post.army]

    def _open(self, army: bool, name: str | None = None) -> Post:
        number = sum(post.army == army for post in self.posts) + 1
        self.posts.append(Post(name or f"{'Army' if army else 'Town'} {number}", army, bool(name)))
        self.listing = "post"
        return self.posts[-1]

    def read_figures(self, sentence: Sentence) -> bool:
        words, before = sentence.words, dict(self.figures)
        found = [
            p
            for p in grammar("notes", __package__).scan(words)
            if p.name != "aside" and not is_asked(words, p.start, p.end)
        ]
        for amount in sentence.amounts:
            self.figures[amount.currency] = amount.value
            if amount.most is not None:
                self.figures[f"max_{amount.currency}"] = amount.most
        for phrase in found:
            values = [word.value for word in phrase.all("QUANTITY")]
            if phrase.name == "most":
                self.figures[f"max_{phrase.all('CURRENCY')[0].means('CURRENCY')}"] = values[-1]
            elif phrase.name in ("units", "cap") and len(values) == 2:
                self.figures["units"], self.figures["cap"] = values
            elif phrase.name != "units" or phrase.parts[0][0] == "UNITS" or sentence.has("WE", "CAP"):
                self.figures[phrase.name] = values[0]
        ages = sentence.named("AGE")
        plain = found or sentence.has("LEVEL", "ROUND") or (len(sentence.said) < 5 and not sentence.has("IN"))
        inside = any(
            word.is_a("AGE") and "in" in (w.key for w in words[max(0, n - 2) : n]) for n, word in enumerate(words)
        )
        if (
            ages
            and not any(p.name == "age" for p in found)
            and (plain or (inside and sentence.has("WE") and "age" not in self.figures))
        ):
            self.figures["age"] = ages[0]
        return bool(found or sentence.amounts) or before != self.figures

    def read_technologies(self, sentence: Sentence) -> bool:
        named = sentence.named("TECHNOLOGY")
        labelled = any(word.is_a("TECHS") for word in sentence.said[:4]) and not sentence.has("LEVEL")
        heads = labelled and (len(sentence.said) < 5 or named or sentence.has("NONE"))
        leads = (
            sentence.said and sentence.said[0].is_a("TECHNOLOGY", "NONE", "AGE", "ERA") and not sentence.has("CURRENCY")
        ) or (sentence.listed and named and "(" in sentence.text and not sentence.amounts)
        if not (heads or (self.listing == "technologies" and leads)):
            return False
        self.listing = "technologies"
        self.technologies = list(dict.fromkeys((*(self.technologies or ()), *named)))
        return True

    def _header(self, sentence: Sentence) -> Words | None:
        """Opens a town or an army at "Town 1:" or "--Name--", and gives the words that follow."""
        words = sentence.words[sentence.head.after_marker if sentence.listed and sentence.text[:2] != "--" else 0 :]
        if len(words) > 1 and words[0].is_a("TOWN", "ARMY") and words[1].is_a("QUANTITY", "COLON"):
            self._open(words[0].is_a("ARMY"))
            return words[2:]
        dashed = (
            sentence.text.startswith(("--", "—", "–"))
            and sentence.text.rstrip(" .").endswith(("-", "—", "–", ")"))
            and sentence.said
        )
        lists = (
            sum(tally(words, "building").values()) > 1
            and not sentence.amounts
            and proper_name(words)
            and not words[0].is_a("BUILDINGS", "WE", "GARRISON")
        )
        unnamed = (
            self.listing == "post"
            and not self.posts[-1].named
            and self.posts[-1].buildings is self.posts[-1].units is None
        )
        if (dashed or (lists and sentence.has("COLON", "HAS", "OPEN"))) and not unnamed:
            self._open(False)
            return words
        return words if unnamed and len(sentence.said) < 3 * _SHORT else None

    def _name(self, words: Words) -> Words:
        """Takes the name that the words start with, and gives the rest."""
        start = next((n for n, word in enumerate(words) if not word.is_mark), len(words))
        end = next(
            (
                n
                for n in range(start, len(words))
                if (
                    words[n].is_mark
                    and words[n].text != "'"
                    and not (
                        words[n].text == "-"
                        and n + 1 < len(words)
                        and words[n + 1].start == words[n].end
                        and not words[n + 1].is_mark
                    )
                )
                or words[n].is_a("HAS", "SITS")
            ),
            len(words),
        )
        name = words[start:end]
        if not name or all(
            word.meanings or word.is_a("QUANTITY", "X", "A", "AND", "GARRISON", "BUILDINGS", "UNITS", "NONE")
            for word in name
        ):
            return words
        joined = "".join(" " * (n > 0 and word.start > name[n - 1].end) + word.text for n, word in enumerate(name))
        self.posts[-1].name, self.posts[-1].named = joined, True
        return words[end:]

    def read_post(self, sentence: Sentence) -> bool:
        header = self._header(sentence)
        words = sentence.words if header is None else self._name(header)
        said = [word for word in words if word.is_a("WORD")]
        things = sum(bool(word.meanings) for word in said)
        labelled = (
            bool(said)
            and (said[0].is_a("GARRISON", "BUILDINGS") or said[0].key == "terrain")
            and sentence.has("COLON", "DASH")
        )
        listed = (
            self.listing == "post"
            and said
            and not sentence.amounts
            and (2 * things >= len(said) or said[0].is_a("NONE"))
        )
        if header is None and not labelled and not listed:
            return False
        post = self.posts[-1] if self.posts else self._open(False)
        self.listing = "post"
        split = next((n for n, word in enumerate(words) if word.is_a("GARRISON")), None)
        if (buildings := tally(words[:split], "building") - Tally(road=99)) and not post.army:
            post.buildings = (post.buildings or Tally()) + buildings
        if (units := tally(words, "unit")) or (split is not None and sentence.has("NONE")):
            post.units = (post.units or Tally()) + units
        self.read_ground(post, words, sentence)
        return True

    def read_ground(self, post: Post, words: Words, sentence: Sentence) -> None:
        post.terrain = next((terrain for terrain in terrains(words) if terrain not in ("water", "road")), post.terrain)
        if sentence.says & {"dry", "wet"}:
            post.by_water = "dry" not in sentence.says


def is_asked(words: Words, start: int, end: int) -> bool:
    """Whether a figure is what something needs or gives, and not what the empire has."""
    near = (*words[max(0, start - 2) : start], *words[end : end + 1])
    return any(word.is_a("NEED") for word in near) or (start > 0 and words[start - 1].is_a("PLUS"))
