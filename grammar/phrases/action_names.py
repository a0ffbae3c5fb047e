"""Finds which of the pack's actions a line's words name."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from grammar.lexer.cues import Cues, Hit
from grammar.lexer.vocabulary import OTHER, PROJECT, ActionWords, Vocabulary
from grammar.lexer.words import Words, has_kind, has_word, letter_words
from grammar.phrases.scanner import grammar

# A hit's meaning is an action's id, and whether the cue names it outright.
_Hits = list[Hit[tuple[str, bool]]]


@dataclass(slots=True, unsafe_hash=True)
class NameMatch:
    """An action that a line names, `outright` or only by a hint. `start` and `end` count words.

    `leads` is whether the name opens the line, as in an order and unlike in a story.
    """

    action: ActionWords
    leads: bool
    outright: bool
    start: int = 0
    end: int = 0
    misspelt: bool = False
    by_noun: bool = False

    @property
    def strength(self) -> Literal["named", "hinted", "noun"]:
        return "named" if self.outright else "noun" if self.by_noun else "hinted"


class ActionNames:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._actions = vocabulary.actions
        self._cues: Cues[tuple[str, bool]] = Cues(
            ((action.id, outright), cues)
            for action in vocabulary.actions.values()
            if action.id != OTHER
            for outright, cues in ((True, action.cues), (False, action.hints))
        )
        self._foreign = Cues.of({OTHER: vocabulary.actions[OTHER].cues} if OTHER in vocabulary.actions else {})
        self._details = Cues.of({action.id: action.details for action in vocabulary.actions.values()})
        self._second_steps = Cues.of({action.id: action.second_step for action in vocabulary.actions.values()})
        self._special_nouns = Cues.of(
            {
                action.id: [cue.strip(" $").split()[-1] for cue in action.cues]
                for action in vocabulary.actions.values()
                if action.special
            }
        )

    def mentions(self, words: Words) -> tuple[str, ...]:
        """Returns every action that the words name outright, in order."""
        return tuple(dict.fromkeys(hit.meaning[0] for hit in self._cues.find(words) if hit.meaning[1]))

    def hinted(self, words: Words) -> set[str]:
        """Returns every action that the words could mean, under any attribute."""
        return {hit.meaning[0] for hit in self._cues.find(words, forgiving=True)}

    def described(self, words: Words) -> set[str]:
        """Returns the actions whose product the words describe, as "Requirements: iron" does a technology.

        A bonus like "+1 to Expeditions" may describe any product.
        """
        signs = (n for n, word in enumerate(words[:-2]) if word.is_a("PLUS") and words[n + 1].is_a("NUMBER"))
        if any(words[n + 2].key in ("to", "on") for n in signs):
            return {action.id for action in self._actions.values() if action.details}
        return {hit.meaning for hit in self._details.find(words)}

    def is_second_step(self, words: Words, naming: NameMatch) -> bool:
        """Whether the words around an action's name say that it finishes what an earlier action began."""
        return any(hit.meaning == naming.action.id and hit.start < naming.end for hit in self._second_steps.find(words))

    def name(self, words: Words, attribute: str | None, special: bool = False) -> NameMatch | None:
        """Returns the action that the words most likely name, under the line's attribute tag."""
        exact = self._cues.find(words)
        naming = self._best(words, exact, attribute, special, misspelt=False)
        if not (naming and naming.leads and naming.outright):
            # The cues of `other` name the actions of other editions, which no word later in the line makes ours.
            for hit in (hit for hit in self._foreign.find(words) if hit.start <= lead_index(words)):
                return NameMatch(self._actions[OTHER], True, True, hit.start, hit.end)
        if not (naming and naming.leads) and self._cues.may_open_by_typo(words, lead_index(words)):
            respelt = self._best(words, self._cues.find(words, forgiving=True), attribute, special, misspelt=True)
            naming = respelt if respelt and respelt.leads and respelt.outright else naming
        if naming is None and special:
            # A line marked as a special needs only the noun: "Industry 5: charter a city".
            hits = [hit for hit in self._special_nouns.find(words) if self._actions[hit.meaning].attribute == attribute]
            naming = NameMatch(self._actions[hits[0].meaning], leads=False, outright=False) if hits else None
        return self._as_project(words, exact, naming, special) or naming

    def _as_project(self, words: Words, hits: _Hits, naming: NameMatch | None, special: bool) -> NameMatch | None:
        """Returns a project for a line with a step counter, unless it names another action first and outright."""
        if PROJECT not in self._actions or special:
            return None
        has_counter = len([word for word in words if "NUMBER" in word.kinds and word.value <= 9]) > 1 and any(
            phrase.name == "counter" and phrase.words[-3].value <= phrase.words[-1].value <= 9
            for phrase in grammar("details").scan(words)
            # Scores like 4/6/6/2/4 count no steps.
            if not has_kind((*words[: phrase.start][-1:], *words[phrase.end :][:1]), "SLASH")
            or sum(word.is_a("NUMBER") for word in words) < 4
        )
        says_project = (PROJECT, True) in [hit.meaning for hit in hits]
        leads, outright = (naming.leads, naming.outright) if naming else (False, False)
        first = naming is not None and (leads or all(word.is_a("FILLER") for word in words[1 : naming.start]))
        is_named_first = naming is not None and first and outright and not naming.action.special
        if (has_counter and (says_project or not is_named_first)) or (says_project and not (outright and leads)):
            return NameMatch(self._actions[PROJECT], leads=says_project and leads, outright=says_project)
        return None

    def _best(
        self, words: Words, hits: _Hits, attribute: str | None, special: bool, misspelt: bool
    ) -> NameMatch | None:
        if not hits:
            return None
        lead, ranked = lead_index(words), []
        rival = any(hit.meaning[1] and self._actions[hit.meaning[0]].attribute == attribute for hit in hits)
        for hit in hits:
            action, outright = self._actions[hit.meaning[0]], hit.meaning[1]
            fits = action.attribute in (attribute, None) or (attribute is None and outright)
            leads = hit.start <= lead
            negated = hit.start > 0 and words[hit.start - 1].is_a("NOT")
            if negated or (action.special and not special and _is_only_mentioned(words, hit)):
                continue
            # Under another attribute, a passing word is story; calling it the action would accuse the player.
            if fits or (outright and leads and not _is_figurative(words, hit, action)):
                aside = hit.start > 0 and words[hit.start - 1].is_a("OPEN") and outright and fits and not leads
                rank = (
                    not (special and action.special and fits),
                    not (leads and outright and fits),
                    not aside,
                    not (leads and fits and not rival),
                    not (leads and outright),
                    not outright,
                    hit.start,
                    -hit.size,
                    hit.end,
                )
                ranked.append((rank, NameMatch(action, leads, outright, hit.start, hit.end, misspelt)))
        return min(ranked, key=lambda item: item[0])[1] if ranked else None


def lead_index(words: Words) -> int:
    """Returns the index of the first word that is more than filler."""
    return next((n for n, word in enumerate(words) if "WORD" in word.kinds and "FILLER" not in word.kinds), len(words))


def is_verb_with_object(name: Words) -> bool:
    """Whether an action's name is given as a deed, like "invent a new technology" and unlike "new technology"."""
    is_deed = len(name) > 2 and name[1].is_a("A") and not name[0].key.endswith(("ing", "ed"))
    return is_deed and not has_kind(name, "IN")


def _is_only_mentioned(words: Words, hit: Hit[tuple[str, bool]]) -> bool:
    """Whether a name is a preposition's object, as in "sign a treaty with the Great Kingdom"."""
    if is_verb_with_object(words[hit.start : hit.end]) and not has_word(words[: hit.start][-2:], "to", "who", "how"):
        return False
    before = words[: hit.end - 1]
    start = max((n for n, word in enumerate(words[: hit.start]) if word.is_mark), default=-1) + 1
    after_preposition = has_word(before[start:], "with", "at", "about", "near", "against")
    return after_preposition or [word.key for word in before[-2:]] in (["to", "the"], ["of", "the"])


def _is_figurative(words: Words, hit: Hit[tuple[str, bool]], action: ActionWords) -> bool:
    """Whether a verb of another attribute is mere English, as in "[Faith] Host a vigil", with no game term near it."""
    return (
        hit.size == 1
        and len(letter_words(words)) > 2
        and not has_kind(words, "NUMBER", "SITE", "REGION", "DIRECTION", "COUNTED")
        and not has_word(words[hit.end :], action.id)
    )


action_names = cache(ActionNames)
