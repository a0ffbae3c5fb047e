"""The provinces, troops and buildings that a clause names."""

from collections.abc import Iterator

from engine.packs.birthright.reading.clause import Clause
from grammar.lexer.span import runs_of, words_before

_TOWARDS = ("with", "against", "to", "from", "on", "upon", "off")
_HOSTILE_VERBS = ("contest", "espionage", "host", "other")
_LONGEST_TITLE = 6
# By participle, the action and the work that it orders. To fortify is an action of its own, which the GM decides.
PARTICIPLES = {"irrigated": ("build", "irrigation"), "bridged": ("build", "bridge"), "fortified": ("other", None)}
_CAUSING = ("has", "have", "having", "get", "gets", "getting", "want", "wants", "orders", "be")


def place_name(clause: Clause, at: int) -> str:
    return clause.words[at].means("NAME") or clause.words[at].text


def possible_places(clause: Clause) -> tuple[str, ...]:
    """Returns the phrases in which the ledger may know a province."""
    runs = runs_of(clause.words, lambda at: not clause.is_at(at, "MARK", "MONEY", "THROW"))
    return tuple(" ".join(word.key for word in clause.words[start:end]) for start, end in runs)


def troops_in(clause: Clause) -> Iterator[tuple[str, int, int]]:
    """Yields each kind of troop that is named, how many, and the index. Bare "units" are a kind too."""
    counted = {at: f for f in clause.named("count") for at in range(f.start, f.end)}
    for at, word in enumerate(clause.words):
        count = counted.get(at)
        kind = word.means("TROOP") or (word.means("TALLY") if count and count.about == "units" else None)
        if kind and not clause.follows(count.start if count else at, "ALLOWS", "WITHOUT", reach=3):
            yield kind, count.value if count else 1, at


def grade_at(clause: Clause, at: int) -> str | None:
    """Returns the grade, such as "fancy", that stands by the work at an index."""
    near = (n for n in (at - 1, at - 2, at + 2, at + 1, at + 3) if clause.is_at(n, "GRADE"))
    return next((clause.words[n].means("GRADE") for n in near if n < at or not clause.is_at(n + 1, "WORK")), None)


def is_work(clause: Clause, at: int) -> bool:
    """Returns whether a word names a building. The Church of Haelyn is a faith, and none."""
    word = clause.words[at]
    return word.is_a("WORK") and not (word.means("WORK") == "church" and clause.is_at(at + 1, "OF"))


def ordering_participle(clause: Clause) -> int | None:
    """Returns the index of the word that names the work in "has Osk irrigated", but not in "has been irrigated"."""
    for at, word in enumerate(clause.words):
        if word.key in PARTICIPLES and not clause.is_at(at + 1, "NAME", "LAND", "TERRAIN", "WORK", "GAUGE"):
            lead = clause.part(max(0, at - 7), at)
            is_state = lead.has_word("been", "already", "was", "is", "are") and not lead.has_word("be")
            is_caused = lead.has_word(*_CAUSING) and not clause.is_at(at - 1, "HAS", "ARTICLE", "COMMA", "OPEN")
            if is_caused and not is_state and not lead.has("WITHOUT", "MONEY") and not clause.depths[at]:
                return at
    return None


def is_of_others(clause: Clause, at: int) -> bool:
    """Returns whether a people, a god or an alignment is that of someone dealt with, as in "war on the goblins"."""
    for word in reversed(words_before(clause.words, at, _LONGEST_TITLE)):
        if word.key in _TOWARDS or word.means("VERB") in _HOSTILE_VERBS or word.means("TALLY") == "ambassadors":
            return True
        if word.is_a("MARK", "OUR", "PROVINCE", "COPULA", "MONEY") or word.key in ("as", "i"):
            break
    return False
