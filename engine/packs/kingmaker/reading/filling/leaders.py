"""Fills the order for all that one leader does in a month."""

from collections.abc import Sequence
from itertools import pairwise

from engine.packs.kingmaker.orders import LeaderOrder
from engine.packs.kingmaker.reading.checks import results_in
from engine.packs.kingmaker.reading.figures import StepFigure
from engine.packs.kingmaker.reading.step_facts import StepFacts
from grammar.lexer.span import leading
from grammar.lexer.words import Words, has_kind, has_word, kinds_of
from grammar.limits import MAX_ACTIONS


def _name_in(words: Words) -> str | None:
    """Returns the name or office that a sentence about a leader starts with."""
    words = leading(words[:9], lambda word: not word.is_a("ACTIVITY", "DICE", "PERSONAL", "STAT", "BREAK"))
    names = (word.text for word in words if {*word.kinds} <= {"WORD", "LIST_ITEM"} and word.text[:2].istitle())
    name = next((name for name in names if not name.endswith(("ing", "tion"))), None)
    office = next((word.text.title() for word in words if word.is_a("OFFICE", "TITLE")), None)
    return name.removesuffix("'s").removesuffix("’s") if name else office


def leader_in(facts: StepFacts, lead: Sequence[Words]) -> str | None:
    """Returns the leader that the order's first two sentences name, or else one just above. "I" is the poster."""
    first_end = facts.first("BREAK")
    is_poster = has_word(facts.words[:first_end], "i", "my")
    places = (facts.words,) if is_poster else (facts.words, *lead, facts.words[first_end + 1 :])
    return next(filter(None, map(_name_in, places)), None)


def _stated_counts(facts: StepFacts) -> list[StepFigure]:
    return [f for f in facts.named("actions") if not f.near("RULING", "LIMIT", "ALLOWED")]


def _extra_count(facts: StepFacts) -> int:
    """Returns how many actions the post calls extra, by a number or one by one."""
    words = facts.words
    in_figures = sum(int(f.value) for f in _stated_counts(facts) if f.has("EXTRA"))
    marked = (at for at in facts.where("EXTRA") if words[at + 1].key == "action")
    return max(in_figures, sum(not facts.is_at(at - 1, "QUANTITY", "DENIES", "PER", "THE") for at in marked))


def _listed_count(facts: StepFacts) -> int:
    """Returns how many items of a list are actions, unlike the one that introduces the leader."""
    ends = facts.where("BREAK")
    items = (kinds_of(facts.words[at : next(end for end in ends if end > at)]) for at in facts.where("LIST_ITEM"))
    return sum(bool(kinds & {"ACTIVITY", "EXTRA", "FREE"}) and not kinds & {"PC", "NPC"} for kinds in items)


def _count(facts: StepFacts) -> int:
    """Returns the most actions that the post's numbers, list items, rolls or verbs show."""
    totals = [int(f.value) for f in _stated_counts(facts) if not f.has("EXTRA", "FREE")]
    ordinals = (int(f.value) for f in facts.named("nth") if f.has("ACTION_WORD", "WEEKS") and not f.near("RULING"))
    shown = max(0, *totals, *(nth for nth in ordinals if nth < 9), _listed_count(facts))
    of_kingdom = sum(each.check.is_kingdoms for each in facts.checks)
    pairs = min(of_kingdom, len(facts.checks) - of_kingdom)
    verbs = sum(facts.words[at - 1].key != "to" for at in facts.where("ACTIVITY"))
    return max(shown, pairs, 0 if totals or (facts.has("FREE") and not shown and pairs == 1) else verbs)


def _is_being_lessened(facts: StepFacts, effect: StepFigure) -> bool:
    """Returns whether a penalty is one that the action sets out to lessen, and not one that it costs."""
    at = effect.start
    aimed = facts.is_at(at - 1, "THE", "OUR", "ACTIVITY", "DENIES") or facts.words[at - 1].key == "that"
    is_lasting = facts.is_at(at - 2, "THE") and facts.is_at(at - 1, "LASTING")
    return (aimed or is_lasting) and not effect.follows("PAY", "UP")


def leader(facts: StepFacts) -> LeaderOrder:
    taken = [f for f in facts.named("effect") if f.value < 0 and not _is_being_lessened(facts, f)]
    end = facts.checks[-1].end if facts.checks else 0
    takes_bonus = bool(facts.checks) and any(f.value > 0 and f.start >= end for f in facts.named("effect"))
    outcome, extras = facts.words[end:], min(_extra_count(facts), MAX_ACTIONS)
    return LeaderOrder(
        is_npc=False if facts.has("PC") else facts.has("NPC") or None,
        is_first_year="first_year" in facts.cues,
        actions=(True,) * extras + (False,) * (min(_count(facts), MAX_ACTIONS) - extras),
        penalties=tuple(int(-f.value) for f in taken),
        is_penalty_for_each=any(f.near("PER") for f in taken),
        journeys=facts.has("JOURNEY"),
        speaks_of_personal_check=facts.has("PERSONAL"),
        speaks_of_kingdom_check=any(a.is_a("KINGDOM", "STAT") and b.is_a("ROLL") for a, b in pairwise(facts.words)),
        waives_checks="no_check" in facts.cues,
        takes_bonus=takes_bonus,
        takes_reward=(takes_bonus or results_in(outcome)[1:] == [True]) and not has_kind(outcome, "DENIES", "LOST"),
        changes_figures=facts.has("UNREST", "CURRENCY"),
    )
