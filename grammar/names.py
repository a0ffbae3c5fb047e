"""Finds which realm or faith a line names, by name, code or alias. A close tie is refused, not picked."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from rapidfuzz import fuzz

from grammar.words import english

_CLOSE_ENOUGH = 86
_CLEAR_LEAD = 4


def _fold(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(char for char in plain if not unicodedata.combining(char)))


def _telling(name: str) -> list[str]:
    """The telling words of a name: "Ferry" of "The Ferry League"."""
    common = {*english()["terms"]["POLITY"], *english()["terms"]["ARTICLE"], "free", "great", "and"}
    return [word for word in _fold(name) if word not in common] or _fold(name)


def _likeness(alias: str, text: str) -> float:
    if len(alias) <= 4 and alias[1:] != alias[1:].lower():
        # A code can spell an ordinary word, so it counts only where it is not all in lower case.
        return 100.0 * any(
            word.lower() == alias.lower() and word[1:] != word[1:].lower() for word in re.findall(r"\w+", text)
        )
    words, telling, whole = _fold(text), _telling(alias), _fold(alias)
    if whole and any(words[n : n + len(whole)] == whole for n in range(len(words))):
        return 100.0 + 5 * len(whole)
    wanted = " ".join(telling)
    runs = [" ".join(words[n : n + len(telling)]) for n in range(len(words))]
    # "Slaggish" and "Reedmarchian" keep the start of the name.
    adjective = any(
        len(wanted) > 3
        and run.startswith(wanted[: max(4, len(wanted) - 1)])
        and run.endswith(("ish", "ian", "an", "ese", "ic", "i", "s"))
        for run in runs
    )
    return max([fuzz.ratio(wanted, run) for run in runs] + [_CLOSE_ENOUGH * adjective])


class Names:
    def __init__(self, aliases: Mapping[str, Iterable[str]]) -> None:
        self._aliases = {name: [alias for alias in {name, *others} if alias] for name, others in aliases.items()}

    def find(self, text: str, but: str | None = None) -> list[str]:
        """Nothing, the one name that the text means, or the names that it cannot be told between."""
        scores = {
            name: max(_likeness(alias, text) for alias in aliases)
            for name, aliases in self._aliases.items()
            if name != but
        }
        best = max(scores.values(), default=0)
        return sorted(name for name, score in scores.items() if best >= _CLOSE_ENOUGH and best - score < _CLEAR_LEAD)

    def find_all(self, text: str, but: str | None = None) -> list[str]:
        """Every name that the text gives in full, or failing that what `find` makes of it."""
        whole = [
            name
            for name, aliases in self._aliases.items()
            if name != but and any(_likeness(alias, text) >= 100 for alias in aliases)
        ]
        return sorted(whole) or self.find(text, but)
