"""Finds which of a game's names, such as a realm's, a line gives by name, code or alias. A close tie is refused."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from rapidfuzz import fuzz, process

from grammar.lexer.words import english

_CLOSE_ENOUGH = 86
_CLEAR_LEAD = 4


def _fold(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(char for char in plain if not unicodedata.combining(char)))


def _distinctive(words: list[str]) -> list[str]:
    """Returns the words that set a name apart: "Ferry" of "The Ferry League"."""
    common = {*english()["terms"]["POLITY"], *english()["terms"]["ARTICLE"], "free", "great", "and"}
    return [word for word in words if word not in common] or words


def _is_code(alias: str) -> bool:
    return len(alias) <= 4 and alias[1:] != alias[1:].lower()


def _runs(words: list[str], size: int) -> list[str]:
    return [" ".join(words[n : n + size]) for n in range(len(words))]


class Names:
    def __init__(self, aliases: Mapping[str, Iterable[str]]) -> None:
        self._codes: defaultdict[str, list[str]] = defaultdict(list)
        self._whole: defaultdict[str, list[tuple[list[str], str]]] = defaultdict(list)
        self._distinctive: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name, others in aliases.items():
            for alias in filter(None, {name, *others}):
                if _is_code(alias):
                    self._codes[alias.lower()].append(name)
                elif whole := _fold(alias):
                    distinctive = _distinctive(whole)
                    self._whole[whole[0]].append((whole, name))
                    self._distinctive[len(distinctive)][" ".join(distinctive)].append(name)
        self._scores, self._near = lru_cache(maxsize=5000)(self._score), lru_cache(maxsize=5000)(self._near_to)

    def _near_to(self, run: str, size: int) -> list[tuple[str, float]]:
        """Returns the names whose distinctive words, `size` of them, are like a run of as many, with scores."""
        known = self._distinctive[size]
        alike = process.extract(
            run, list(known), scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH - _CLEAR_LEAD, limit=None
        )
        scores = [(wanted, score) for wanted, score, _ in alike]
        # "Slaggish" and "Reedmarchian" keep the start of the name.
        for wanted in known if run.endswith(("ish", "ian", "an", "ese", "ic", "i", "s")) else ():
            if len(wanted) > 3 and run.startswith(wanted[: max(4, len(wanted) - 1)]):
                scores.append((wanted, _CLOSE_ENOUGH))
        return [(name, score) for wanted, score in scores for name in known[wanted]]

    def _score(self, text: str) -> dict[str, float]:
        """Returns how like the text each name is, if it is like enough to matter. A whole name scores over 100."""
        words = _fold(text)
        found = [pair for size in self._distinctive for run in _runs(words, size) for pair in self._near(run, size)]
        for n, word in enumerate(words):
            wholes = self._whole.get(word, ())
            found += [(name, 100 + 5 * len(whole)) for whole, name in wholes if words[n : n + len(whole)] == whole]
        # A code can spell an ordinary word, so it counts only where it is not all in lower case.
        for word in (word for word in re.findall(r"\w+", text) if word[1:] != word[1:].lower()):
            found += [(name, 100) for name in self._codes.get(word.lower(), ())]
        return dict(sorted(found, key=lambda pair: pair[1]))

    def find(self, text: str, but: str | None = None) -> list[str]:
        """Returns nothing, the one name that the text means, or the names that tie for it."""
        scores = {name: score for name, score in self._scores(text).items() if name != but}
        best = max(scores.values(), default=0)
        return sorted(name for name, score in scores.items() if best >= _CLOSE_ENOUGH and best - score < _CLEAR_LEAD)

    def find_all(self, text: str, but: str | None = None) -> list[str]:
        """Returns every name that the text gives in full, or failing that what `find` makes of it."""
        whole = [name for name, score in self._scores(text).items() if name != but and score >= 100]
        return sorted(whole) or self.find(text, but)


def shared_names(aliases: Mapping[str, Iterable[str]]) -> Names:
    """Returns one `Names` for equal aliases, so that what was found among them serves round after round."""
    return _shared(tuple((name, tuple(others)) for name, others in aliases.items()))


@lru_cache(maxsize=200)
def _shared(aliases: tuple[tuple[str, tuple[str, ...]], ...]) -> Names:
    return Names(dict(aliases))
