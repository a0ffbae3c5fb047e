"""Fills the order of any step, and what a post says before its first."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.packs.kingmaker.orders import ImprovementOrder, NarratedOrder, Opening, Step
from engine.packs.kingmaker.reading.figures import StepFigure
from engine.packs.kingmaker.reading.filling import improvements, income, leaders, upkeep
from engine.packs.kingmaker.reading.post_words import OrderWords
from engine.packs.kingmaker.reading.step_facts import StepFacts, read_step
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind

_FILLERS: dict[str, Callable[[StepFacts], Step]] = {
    "stability": upkeep.stability,
    "consumption": upkeep.consumption,
    "hex-loss": upkeep.hex_loss,
    "skip": upkeep.skip,
    "modifier": upkeep.expiry,
    "leader": leaders.leader,
    "claim": improvements.claim,
    "build": improvements.building,
    "road": improvements.work,
    "develop": improvements.work,
    "deposit": income.deposit,
    "withdrawal": income.withdrawal,
    "sale": income.sale,
    "waiver": income.waiver,
    "tax": income.tax,
    "festival": income.festival,
    "tax-unrest": income.tax_unrest,
    "event": lambda facts: NarratedOrder(facts.has("CURRENCY", "UNREST", "HEX", "TREASURY")),
    **dict.fromkeys(("edict", "leadership"), lambda facts: NarratedOrder(facts.has("CURRENCY", "UNREST"))),
}


def _unrest_change(figure: StepFigure) -> int | None:
    """Returns by how much a figure changes Unrest, or None if it gives only the new level."""
    amount = figure.value if figure.was is None else figure.was
    has_direction = figure.has("UP", "DOWN") or figure.follows("UP", "DOWN")
    if figure.has("MINUS", "PLUS"):
        return int(-abs(amount) if figure.has("MINUS") else amount)
    if figure.was is not None and not (figure.has("BY") and has_direction):
        # "Unrest drops 3 to 2" may be by 3 or from 3.
        return None if has_direction and not figure.has("FROM", "ARROW") else int(figure.value - figure.was)
    if (figure.has("BY", "POINT") and (has_direction or figure.has("FROM"))) or (
        not figure.has("LINK", "COLON") and figure.follows("UP", "DOWN")
    ):
        falls = figure.has("DOWN", "FROM") or (figure.follows("DOWN") and not figure.has("UP"))
        return int(-amount if falls else amount)
    return 0 if figure.has("SAME") or (figure.has("NIL") and not figure.has("QUANTITY")) else None


def _thing(action: str, facts: StepFacts, words: OrderWords) -> str | None:
    """Returns what an order is for, if that is not in the catalogue: a thing, a leader, or a skipped step."""
    if action == "leader":
        return leaders.leader_in(facts, words.lead)
    if action == "skip":
        return upkeep.skipped_step(facts, words.lead)
    return improvements.unlisted_thing(action, facts)


def fill_orders(
    action: str, thing: str | None, words: OrderWords, vocabulary: Vocabulary
) -> list[tuple[str | None, Step]]:
    """Returns the orders that some words give, each with its thing. "Farms in A1 and A2" gives two."""
    facts = replace(read_step(words.words, vocabulary, action), at=words.at)
    unrest = facts.after_roll("unrest")
    order = replace(
        _FILLERS[action](facts) if action in _FILLERS else Step(),
        checks=tuple(shown.check for shown in facts.checks),
        claims_success=facts.claim,
        effects=facts.effects,
        unrest_by=next((change for change in map(_unrest_change, unrest) if change is not None), None),
        unrest_to=next((int(f.value) for f in reversed(unrest) if f.was or not f.has("BY", "POINT")), None),
        wealth_left=facts.wealth_left,
    )
    orders: Sequence[Step] = improvements.one_by_one(order, facts) if isinstance(order, ImprovementOrder) else [order]
    return [(thing or _thing(action, facts, words), each) for each in orders]


def fill_opening(facts: StepFacts) -> Opening:
    names = ((at, word.text) for at, word in enumerate(facts.words) if word.text[:1].isupper())
    return Opening(
        is_first_year="first_year" in facts.cues,
        npcs=frozenset(name for at, name in names if has_kind(facts.words[max(0, at - 2) : at + 6], "NPC")),
        item_taxes=income.item_taxes(facts) if "sale" in facts.cues else (),
        taxes=next((figure.value for figure in facts.sums("wealth", "bp") if figure.near("TAX")), None),
        effects=facts.effects,
    )
