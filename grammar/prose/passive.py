"""Finds orders that are worded in the passive, like "has a farm built", "a farm is built" or "Ash gets a farm"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from grammar.lexer.compounds import glossary
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, english, has_word
from grammar.prose.sentences import Sentence

# A word is one letter: a Thing, an Article or count, Be, Have, Get, a Participle, a Joint, a mark, or any word.
_THINGS = "A[Aw]{0,3}T+(?:J+A[Aw]{0,3}T+){0,5}"
_FORMS = (
    re.compile(f"(?P<helper>[HG])(?P<things>{_THINGS})w{{0,3}}(?P<done>P+)"),
    re.compile(f"(?P<helper>H)(?P<done>P+)(?P<things>{_THINGS})"),
    re.compile(f"(?P<things>(?<!H){_THINGS}|(?<![^m])T)w{{0,3}}(?P<helper>B+)(?P<done>P+)"),
    re.compile(f"(?P<helper>G)(?P<things>{_THINGS})(?P<done>)"),
)
_HELPERS = {"B": "be", "H": "have", "G": "get", "P": "done"}
_PRICE_WITHIN = 10


@cache
def _keys(name: str) -> frozenset[str]:
    return frozenset(english()["passive"][name])


def _letter(word: Word, before: str, verbs: Mapping[str, str]) -> str:
    for letter, name in _HELPERS.items():
        if word.key in _keys(name):
            return letter
    if (word.key == "to" and before == "B") or (word.key in ("up", "out") and before == "P"):
        return before
    if word.is_a(*verbs):
        return "T"
    if word.is_a("A", "QUANTITY") or word.key == "another":
        return "A"
    return "J" if word.is_a("AND", "COMMA") else "m" if word.is_mark else "w"


@dataclass(frozen=True)
class PassiveOrder:
    """A sentence that matches one of the forms. `verb` is the pack's plain one for the `thing`."""

    sentence: Sentence
    form: re.Match[str]
    thing: str | None
    verb: str

    @property
    def is_priced(self) -> bool:
        """Whether a price follows. Without one, the sentence may as well describe what stands there."""
        words, end = self.sentence.words, self.form.end()
        amount = next((a for a in self.sentence.amounts if 0 < a.start - end <= _PRICE_WITHIN), None)
        if amount is None:
            return False
        lead = words[amount.start - 1]
        # "We have 2 militia trained, 3 food" lists what they have.
        lists = self.form["helper"] == "H" and lead.is_a("COMMA") and amount.start == self.form.end("done") + 1
        return not lists and (lead.is_mark or lead.key in _keys("price"))

    def reworded(self, vocabulary: Vocabulary) -> Sentence:
        """Returns the sentence with the plain verb before the things. Its text stays as it was written."""
        words, form = self.sentence.words, self.form
        at = min(form.start("helper"), form.start("things"))
        verb = replace(glossary(vocabulary).words(self.verb)[0], start=words[at].start, end=words[at].start)
        dropped = {*range(*form.span("helper")), *range(*form.span("done"))}
        rest = (word for index, word in enumerate(words[at:], at) if index not in dropped)
        return replace(self.sentence, words=[*words[:at], verb, *rest])


def passive_order(sentence: Sentence, verbs: Mapping[str, str]) -> PassiveOrder | None:
    """Returns the order in a sentence, if it has one. `verbs` gives the verb that makes each kind of thing."""
    if sentence.mood or not sentence.has(*verbs):
        return None
    words, letters = sentence.words, ""
    for word in words:
        letters += _letter(word, letters[-1:], verbs)
    form = next(filter(None, (pattern.search(letters) for pattern in _FORMS)), None)
    if form is None:
        return None
    price_end = next((amount.end + 1 for amount in sentence.amounts if amount.start >= form.end()), None)
    if has_word(words[:price_end], *_keys("no_order")):
        return None
    thing = words[letters.index("T", form.start("things"))]
    kind = next(kind for kind in verbs if thing.is_a(kind))
    return PassiveOrder(sentence, form, thing.means(kind), verbs[kind])
