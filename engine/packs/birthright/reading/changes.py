"""Finds the sentences that move money, troops, land or a ruler in a way that no order's rules follow."""

from collections.abc import Iterator, Sequence

from engine.packs.birthright.ids import LEVY
from engine.packs.birthright.orders import Change, LandChange, MoneyChange, RulerChange, TroopChange, Troops
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.labels import LabelledSentence
from engine.packs.birthright.reading.mentions import place_name, possible_places, troops_in
from engine.packs.birthright.reading.sums import Sums
from grammar.reading import Mention, Role

# The actions for which a payment to someone else is easily taken. The first two charge what the post says.
_CHARGING = ("other", "finances")
_LIKE_PAYMENTS = (*_CHARGING, "upkeep", "route_income", "host", "lend")
_ACCOUNTS = ("treasury", "income", "costs", "left", "upkeep")
_EXCEPTING = ("but", "except", "only", "beyond", "besides", "than", "until", "just")


def sum_in(clause: Clause, line: str) -> Iterator[MoneyChange]:
    """Yields the sum of a clause, if it has one, as a payment that may go either way."""
    if amounts := Sums(clause).added_up("price", "total"):
        yield MoneyChange(line, Mention(line), amounts)


def _denies_payment(clause: Clause) -> bool:
    """Returns whether each sum is refused or only looked back on, as in "I repay nothing, that 5 GB was a gift"."""
    sums = (item for item in clause.items() if item.has("MONEY"))
    return clause.has_cue("pays_nothing") and all(
        len(item.where("MONEY")) == 1 and item.has_cue("pays_nothing", "was_gift") and not item.has_word(*_EXCEPTING)
        for item in sums
    )


def _money(entry: LabelledSentence, role: Role, actions: Sequence[str]) -> Iterator[MoneyChange]:
    clause, line, sums = entry.clause, entry.sentence.wording, Sums(entry.clause)
    if not actions and _denies_payment(clause):
        return
    if gifts := sums.gifts():
        yield from (MoneyChange(line, Mention(words), amounts, is_gift=True) for words, amounts in gifts)
        return
    is_moved, amounts = clause.has_cue("moves_money"), sums.added_up("price", "total", "income")
    if not amounts or entry.sentence.mood not in (None, "past") or (entry.has_own_label and entry.label in _ACCOUNTS):
        return
    if clause.has_cue("debt") and not is_moved:
        return
    if "lend" in actions:
        yield MoneyChange(line, Mention(line), amounts, is_loan=True)
    elif {"cast", "other"} & set(actions) and (gained := sums.added_up("income")):
        yield MoneyChange(line, Mention(line), gained)
    elif actions and is_moved and set(actions) <= set(_LIKE_PAYMENTS):
        is_charged = not set(actions).isdisjoint(_CHARGING)
        yield MoneyChange(line, Mention(line), amounts, needs_party=True, is_charged=is_charged)
    elif role is Role.DETAIL and (is_moved or any(clause.words[at - 1].key == "to" for at in clause.where("NAME"))):
        yield MoneyChange(line, Mention(line), amounts, needs_party=True)
    elif not actions and (is_moved or role in (Role.STORY, Role.UNREAD)):
        is_account = entry.label in _ACCOUNTS or clause.has("LEFT", "OPENING", "KEEP") or clause.has_cue("accounts")
        yield MoneyChange(line, Mention(line), amounts, needs_party=is_account or not is_moved)


def _people(clause: Clause) -> Iterator[str]:
    """Yields each name that may be a person's, with its title."""
    for at in clause.where("NAME"):
        # In "succeeds him as Autarch", the word is an office.
        is_office = at > 0 and clause.words[at - 1].key in ("as", "new") and " " not in clause.words[at].key
        if not (is_office or clause.is_at(at, "PROVINCE") or clause.is_at(at - 1, "AT", "THE")):
            is_titled = clause.is_at(at - 1, "TITLE", "PERSON") and clause.words[at - 1].text[0].isupper()
            yield f"{clause.words[at - 1].text} {place_name(clause, at)}" if is_titled else place_name(clause, at)


def _forces(entry: LabelledSentence, actions: Sequence[str]) -> Iterator[Change]:
    clause, line = entry.clause, entry.sentence.wording
    named = [Troops(kind, count) for kind, count, _ in troops_in(clause)]
    troops = tuple(each for each in named if each.kind != LEVY or "levy_lost" not in actions)
    has_forces = troops or (not named and clause.has("SHIP", "COMPANY")) or (not actions and clause.has_cue("forces"))
    is_raised = bool({"muster", "ship"} & set(actions)) and clause.has("VERB", "MONEY")
    if clause.has_cue("loses") and not is_raised and not {"desertion", "reserve"} & set(actions):
        is_officer = clause.has_cue("officer") or (clause.has("PERSON") and not actions)
        is_uncounted = clause.has_word("both", "all") or (clause.has("QUANTITY") and not clause.named("count"))
        if has_forces or (is_officer and not clause.has_cue("new_ruler")):
            yield TroopChange(line, Mention(line), () if is_uncounted else troops, possible_places(clause))
    elif has_forces and not actions and clause.has_cue("moves_troops") and entry.sentence.mood is None:
        yield TroopChange(line, Mention(line), (), ())


def _only_loses_troops(clause: Clause) -> bool:
    """Returns whether it is like "We lost 2 Archers at Osk", where the province is only the place of the loss."""
    troops, names = [at for _, _, at in troops_in(clause)], clause.where("NAME")
    if not (troops and names and clause.has_cue("loses")) or clause.part(troops[-1]).has_cue("moves_land"):
        return False
    return all(clause.is_at(at - 1, "AT") for at in names)


def changes_in(
    entry: LabelledSentence, role: Role, actions: Sequence[str], later: Sequence[Clause]
) -> Iterator[Change]:
    """Yields what a sentence may change. `actions` are the ids of its orders, and `later` the sentences after it."""
    clause, line, mood = entry.clause, entry.sentence.wording, entry.sentence.mood
    if mood in ("plan", "question", "list") or clause.has_cue("condition"):
        return
    yield from _money(entry, role, actions)
    if mood not in (None, "past"):
        return
    if clause.has_cue("new_ruler", "new_title", "death") and set(actions) <= {"other"}:
        names = tuple(_people(clause))
        is_succession = clause.has_cue("new_ruler") or (clause.has_cue("new_title") and bool(names))
        yield RulerChange(line, Mention(line), names, is_succession, tuple(n for c in later for n in _people(c)))
    if not actions and clause.has_cue("of_others") and not clause.has("OUR") and not clause.has_word("we", "i", "us"):
        return
    yield from _forces(entry, actions)
    if clause.has_cue("moves_land") and set(actions) <= {"other"}:
        is_named = clause.has("LAND", "HOLDING", "WORK", "SPECIALTY", "ROUTE") or clause.has_cue("abroad", "recalls")
        is_cession = clause.has_cue("cedes") and not clause.has("HOLDING", "WORK", "SPECIALTY", "ROUTE", "TROOP")
        if is_named or not _only_loses_troops(clause):
            yield LandChange(line, Mention(line), possible_places(clause), is_named, is_cession)
