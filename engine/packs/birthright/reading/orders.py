"""Which order a clause is, and its terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from engine.packs.birthright.reading.clause import HOLDINGS, Clause
from engine.packs.birthright.reading.mentions import grade_at, is_work, place_name, troops
from engine.packs.birthright.reading.sums import Sums, modifiers, sums
from engine.rules.catalogue import Thing
from grammar.reading import Roll

_BY_TALLY = {"lieutenants": "appoint", "ambassadors": "ambassador", "spies": "spy", "traps": "trap", "units": "muster"}
_BY_KIND = {"SPECIALTY": "specialize", "ROUTE": "route", "SHIP": "ship", "TROOP": "muster", "CASH": "finances"}
_THING_OF = {"build": "WORK", "augment": "AUGMENTATION", "ship": "SHIP", "cast": "SPELL"}
_THING_OF |= dict.fromkeys(("specialize", "revert"), "SPECIALTY")
_TARGETS_A_HOLDING = ("rule_holding", "create_holding")


@dataclass(frozen=True)
class Order:
    """An action's terms. `slot` is the label that it stood under, and `line` is shared by the orders of one slot."""

    id: str
    clause: Clause
    slot: str | None = None
    line: int = 0
    roll: Roll | None = None
    month: int | None = None

    @cached_property
    def at(self) -> int | None:
        """Where the thing that it is for is named."""
        clause, kind = self.clause, _THING_OF.get(self.id)
        if self.id in _TARGETS_A_HOLDING:
            return next(iter(clause.where("HOLDING", "SPECIALTY")), None)
        found = [at for at in clause.where(kind) if kind != "WORK" or is_work(clause, at)] if kind else []
        verb = next(iter(clause.where("VERB")), 0)
        return min(
            found,
            key=lambda at: (at < verb, clause.words[at].means("WORK", "SHIP") in ("castle", "ship")),
            default=None,
        )

    @property
    def thing(self) -> str | None:
        if self.id == "cast" and self.says("realm_spell"):
            return None
        if self.at is None:
            return "irrigation" if any(word.key.startswith("irrigate") for word in self.clause.words[:4]) else None
        return self.clause.words[self.at].means(*[_THING_OF.get(self.id, "GAUGE"), "SPECIALTY"])

    @property
    def grade(self) -> str | None:
        return (
            None if self.at is None else grade_at(self.clause, self.at) or next(iter(self.clause.named("GRADE")), None)
        )

    @cached_property
    def places(self) -> list[str]:
        """The site first: the Great Workshop in brackets is not where the bridge is built."""
        found = sorted(self.clause.where("PROVINCE"), key=lambda at: self.clause.depths[at] > 0)
        return list(dict.fromkeys(place_name(self.clause, at) for at in found))

    @cached_property
    def sums(self) -> Sums:
        return sums(self.clause)

    @cached_property
    def modifiers(self) -> dict[str, int]:
        return modifiers(self.clause)

    @cached_property
    def troops(self) -> list[tuple[str, int]]:
        """Those that it musters or moves, without any that it says the domain has."""
        end = next((at for at in self.clause.where("HAS", "ALLOWS", "MONEY", "STOP") if at > 2), len(self.clause.words))
        found = [(kind, count, at) for kind, count, at in troops(self.clause)]
        rest = (t for t in found if t[2] >= end and not self.clause.depths[t[2]] and self.clause.follows(t[2], "AND"))
        first = [t for t in found if t[2] < end]
        listed = [t for t in first if not self.clause.depths[t[2]]] or first
        return [(kind, count) for kind, count, _ in (*listed, *(() if self.clause.where("HAS") else rest))]

    @cached_property
    def errands(self) -> list[int]:
        """Where each thing that scouts are sent to do is named."""
        words = self.clause.words
        found = [at for at, word in enumerate(words) if word.is_a("ERRAND") and not self.clause.depths[at]]
        joined = [b for a, b in pairwise(found) if any(w.is_a("AND") or w.key == "then" for w in words[a:b])]
        return found[:1] + joined

    def says(self, *cues: str) -> bool:
        return not self.clause.says.isdisjoint(cues)

    def number(self, about: str, *forms: str) -> int | None:
        figure = self.clause.figure(about, *forms)
        return figure.value if figure else None

    @property
    def rise(self) -> tuple[int | None, int | None]:
        """The level that it starts from and the one that it reaches, where it says so."""
        for figure in self.clause.figures:
            if self.clause.follows(figure.start, "RULED") and not self.clause.follows(figure.start, "VERB"):
                continue
            if figure.form == "goal" or (figure.to is not None and figure.about != "dc"):
                return (None, figure.value) if figure.form == "goal" else (figure.value, figure.to)
        return None, None


def _by_object(clause: Clause, at: int, verb: Thing) -> str | None:
    rest = clause.part(at + 1)
    if (
        rest.where("SPECIALTY")
        and verb.id in ("convert", "raise", "make")
        and not rest.where("WORK", "TROOP", "ROUTE", "CASH")
    ):
        back = any(
            (rest.is_at(n, "HOLDING") and rest.follows(n, "RISE")) or w.key == "back" for n, w in enumerate(rest.words)
        )
        grows = verb.id == "raise" and any(f.form == "goal" or f.to for f in rest.figures)
        return "rule_holding" if grows else "revert" if back else "specialize"
    if rest.where("CASH") and verb.id == "convert":
        return "finances"
    if rest.where("RESERVE") and verb.id in ("send", "make"):
        return "reserve"
    for n, word in enumerate(rest.words):
        if is_work(rest, n) and not (word.means("WORK") == "castle" and rest.where("AUGMENTATION")):
            return "build" if verb.id not in ("send", "host") else None
        if word.is_a("AUGMENTATION"):
            return "augment"
        order = _BY_TALLY.get(word.means("TALLY") or "") or next((o for k, o in _BY_KIND.items() if word.is_a(k)), None)
        if order == "ambassador" and verb.id == "host":
            return "host"
        if order == "appoint" and verb.id == "train" and "new_level" in rest.says and clause.words[at].key != "appoint":
            return "train" if clause.words[at].key.startswith(("train", "promote")) else order
        if order:
            return order if verb.id not in ("send", "host") or order == "ambassador" else None
        if word.is_a("ITEM") and verb.id != "send":
            return "enchant"
        if word.is_a("HOLDING") and verb.id in ("raise", "make", "build") and not rest.where("WORK", "ITEM"):
            return "rule_holding" if verb.id == "raise" else "create_holding"
    return "train" if verb.id == "train" and "new_level" in rest.says else None


def _by_cue(clause: Clause, verb: str | None) -> str | None:
    says, scouts = clause.says, "scouts" in clause.named("TROOP")
    if "desertion" in says and (clause.where("THROW") or "dc" in clause.named("GAUGE") or clause.figure("roll")):
        return "desertion"
    if "levy_lost" in says and verb is None:
        return "levy_lost"
    if verb not in ("espionage", "muster", "train", "raise") and (
        "scouting" in says or ("covert" in says and (scouts or clause.figure("dc")))
    ):
        return "scout"
    return "trap" if "trap" in says and (verb in ("make", "build", "enchant") or clause.figure("dc")) else None


def verbs_of(clause: Clause) -> list[int]:
    """The "turn" of "this turn" or "Turn 7" is no verb, nor is the "building" of "building cost"."""
    return [
        at
        for at in clause.where("VERB")
        if not clause.is_at(at - 1, "THE", "PER", "LAST", "OF", "OUR") or clause.is_at(at + 1, "ACTION", "COLON")
        if clause.words[at].key != "buildings"
        if not (
            clause.is_at(at, "PERIOD")
            and (clause.is_at(at + 1, "QUANTITY", "MARK") or clause.words[at - 1].key == "this")
        )
    ]


def order_of(clause: Clause, verbs: Mapping[str, Thing], bare: bool) -> str | None:
    """With `bare`, as after "Action 2:", a thing alone is an order for it."""
    found = [(at, verbs[str(clause.words[at].means("VERB"))]) for at in verbs_of(clause)]
    at, verb = found[0] if found else (-1, verbs["make"])
    if cued := _by_cue(clause, verb.id if found else None):
        return cued
    if not found and not bare:
        return None
    if verb.id in ("research", "cast", "other") and clause.where("AUGMENTATION"):
        return "augment"
    if verb.id == "research" and (clause.where("ITEM") and "caster_level" in clause.named("GAUGE")):
        return "enchant"
    if clause.words[at : at + 1] and clause.words[at].key == "irrigate":
        return "build"
    if clause.is_at(0, "FEAT") and clause.words[0].means("FEAT") == "create-portal":
        return "build"
    if verb.traits.get("by_object") and (order := _by_object(clause, at, verb)):
        return order
    order = str(verb.traits["order"])
    if order == "rule":
        first = next((n for n in clause.where("HOLDING", "SPECIALTY", "LAND", "OPEN") if n > at), None)
        if first is not None and (clause.words[first].means("GAUGE") in HOLDINGS or clause.is_at(first, "SPECIALTY")):
            return "rule_holding"
        return "rule" if verb.id == "rule" or clause.where("PROVINCE", "LAND") else "other"
    if order == "other" and len(found) > 1 and verb.id != "other":
        return order_of(clause.part(found[1][0]), verbs, bare=False)
    return order


def parts(clause: Clause, verbs: Mapping[str, Thing]) -> Iterator[Clause]:
    """ "Build a Library and a Chapel, then muster Archers" is three orders."""
    start = 0
    for at in clause.where("AND", "COMMA"):
        # "Finances, convert 7 GB" names its action and then says what it is.
        if clause.depths[at] or (at == start + 1 and clause.is_at(start, "VERB") and clause.is_at(at, "COMMA")):
            continue
        rest = clause.part(at + 1)
        first = next((n for n, w in enumerate(rest.words) if not w.is_a("FILLER", "GRADE", "LEVEL", "QUANTITY")), None)
        if first is None or not (rest.is_at(first, "VERB") or is_work(rest, first)):
            continue
        done = order_of(clause.part(start, at), verbs, bare=True)
        if done in (None, "other", "scout", "desertion", "trap"):
            continue
        listed = done == "build" and is_work(rest, first) and (rest.is_at(0, "A", "GRADE") or clause.is_at(at, "AND"))
        repeats = ("ambassador", "appoint", "train", "spy") * (done in ("ambassador", "appoint", "train", "spy"))
        if listed or (
            first in verbs_of(rest)
            and order_of(rest, verbs, bare=False) not in (None, "other", "rent", *repeats)
            and not rest.words[first].key.endswith("ing")
        ):
            yield clause.part(start, at)
            start = at + 1
    yield clause.part(start)
