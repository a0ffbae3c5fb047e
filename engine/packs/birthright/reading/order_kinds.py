"""Decides which action a clause orders, and which of its words names the thing."""

from collections.abc import Iterator, Mapping

from engine.packs.birthright.ids import HOLDINGS
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.filling import THING_KINDS
from engine.packs.birthright.reading.mentions import is_work
from engine.rules.catalogue import Thing
from grammar.lexer.words import has_word, skip_kinds

_BY_TALLY = {"lieutenants": "appoint", "ambassadors": "ambassador", "spies": "spy", "traps": "trap", "units": "muster"}
_BY_KIND = {"SPECIALTY": "specialize", "ROUTE": "route", "SHIP": "ship", "TROOP": "muster", "CASH": "finances"}
_OF_PEOPLE = ("ambassador", "appoint", "train", "spy")
_TARGETS_A_HOLDING = ("rule_holding", "create_holding")


def thing_index(action: str, clause: Clause) -> int | None:
    """Returns the index of the word that names what an order builds, casts or rules."""
    if action in _TARGETS_A_HOLDING:
        return next(iter(clause.where("HOLDING", "SPECIALTY")), None)
    found = [at for at in clause.where(*THING_KINDS.get(action, ())) if action != "build" or is_work(clause, at)]
    verb, vague = next(iter(clause.where("VERB")), 0), ("castle", "ship")
    return min(found, key=lambda at: (at < verb, clause.words[at].means("WORK", "SHIP") in vague), default=None)


def _order_by_object(clause: Clause, at: int, verb: Thing) -> str | None:
    rest = clause.part(at + 1)
    only_specialty = rest.has("SPECIALTY") and not rest.has("WORK", "TROOP", "ROUTE", "CASH")
    if only_specialty and verb.id in ("convert", "raise", "make"):
        back = rest.has_word("back") or any(rest.follows(n, "RISE") for n in rest.where("HOLDING"))
        grows = verb.id == "raise" and any(f.form == "goal" or f.to for f in rest.figures)
        return "rule_holding" if grows else "revert" if back else "specialize"
    if rest.has("CASH") and verb.id == "convert":
        return "finances"
    if rest.has("RESERVE") and verb.id in ("send", "make"):
        return "reserve"
    for n, word in enumerate(rest.words):
        if is_work(rest, n) and not (word.means("WORK") == "castle" and rest.has("AUGMENTATION")):
            return "build" if verb.id not in ("send", "host") else None
        if word.is_a("AUGMENTATION"):
            return "augment"
        order = _BY_TALLY.get(word.means("TALLY") or "") or next((o for k, o in _BY_KIND.items() if word.is_a(k)), None)
        if order == "ambassador" and verb.id == "host":
            return "host"
        if order == "appoint" and verb.id == "train" and "new_level" in rest.cues and clause.words[at].key != "appoint":
            return "train" if clause.words[at].key.startswith(("train", "promote")) else order
        if order:
            return order if verb.id not in ("send", "host") or order == "ambassador" else None
        if word.is_a("ITEM") and verb.id != "send":
            return "enchant"
        if word.is_a("HOLDING") and verb.id in ("raise", "make", "build") and not rest.has("WORK", "ITEM"):
            return "rule_holding" if verb.id == "raise" else "create_holding"
    return "train" if verb.id == "train" and "new_level" in rest.cues else None


def _order_by_cue(clause: Clause, verb: str | None) -> str | None:
    cues, scouts = clause.cues, "scouts" in clause.ids_of("TROOP")
    if "desertion" in cues and (clause.has("THROW") or "dc" in clause.ids_of("GAUGE") or clause.figure("roll")):
        return "desertion"
    if "levy_lost" in cues and verb is None:
        return "levy_lost"
    if verb not in ("espionage", "muster", "train", "raise") and (
        "scouting" in cues or ("covert" in cues and (scouts or clause.figure("dc")))
    ):
        return "scout"
    return "trap" if "trap" in cues and (verb in ("make", "build", "enchant") or clause.figure("dc")) else None


def order_of(clause: Clause, verbs: Mapping[str, Thing], bare: bool) -> str | None:
    """Returns the id of the action that a clause orders. With `bare`, as after "Action 2:", a thing needs no verb."""
    found = [(at, verbs[str(clause.words[at].means("VERB"))]) for at in clause.verb_indexes]
    at, verb = found[0] if found else (-1, verbs["make"])
    if cued := _order_by_cue(clause, verb.id if found else None):
        return cued
    if not found and not bare:
        return None
    if verb.id in ("research", "cast", "other") and clause.has("AUGMENTATION"):
        return "augment"
    if verb.id == "research" and clause.has("ITEM") and "caster_level" in clause.ids_of("GAUGE"):
        return "enchant"
    if has_word(clause.words[at : at + 1], "irrigate") or "create-portal" in clause.part(0, 1).ids_of("FEAT"):
        return "build"
    if verb.traits.get("by_object") and (order := _order_by_object(clause, at, verb)):
        return order
    order = str(verb.traits["order"])
    if order == "rule":
        first = next((n for n in clause.where("HOLDING", "SPECIALTY", "LAND", "OPEN") if n > at), None)
        if first is not None and (clause.words[first].means("GAUGE") in HOLDINGS or clause.is_at(first, "SPECIALTY")):
            return "rule_holding"
        return "rule" if verb.id == "rule" or clause.has("PROVINCE", "LAND") else "other"
    if order == "other" and len(found) > 1 and verb.id != "other":
        return order_of(clause.part(found[1][0]), verbs, bare=False)
    return order


def split_orders(clause: Clause, verbs: Mapping[str, Thing]) -> Iterator[Clause]:
    """Yields a clause for each order: three for "Build a Library and a Chapel, then muster Archers"."""
    start = 0
    for at in clause.where("AND", "COMMA"):
        # "Finances, convert 7 GB" names its action and then says what it is.
        if clause.depths[at] or (at == start + 1 and clause.is_at(start, "VERB") and clause.is_at(at, "COMMA")):
            continue
        rest = clause.part(at + 1)
        first = skip_kinds(rest.words, "FILLER", "GRADE", "LEVEL", "QUANTITY")
        if first == len(rest.words) or not (rest.is_at(first, "VERB") or is_work(rest, first)):
            continue
        done = order_of(clause.part(start, at), verbs, bare=True)
        if done in (None, "other", "scout", "desertion", "trap"):
            continue
        listed = done == "build" and is_work(rest, first) and (rest.is_at(0, "A", "GRADE") or clause.is_at(at, "AND"))
        repeats = _OF_PEOPLE if done in _OF_PEOPLE else ()
        if listed or (
            first in rest.verb_indexes
            and order_of(rest, verbs, bare=False) not in (None, "other", "rent", *repeats)
            and not rest.words[first].key.endswith("ing")
        ):
            yield clause.part(start, at)
            start = at + 1
    yield clause.part(start)
