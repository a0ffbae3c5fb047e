"""Carries each realm from round to round, provisionally: what is undecided becomes unknown."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.checks.specials import special_slots
from engine.findings import Finding, Verdict
from engine.ledger.realm import Realm, SpentSpecial
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import JudgedTurn
from grammar.reading import Reading, Role

_SETTLED = (Verdict.SUCCESS, Verdict.GREAT_SUCCESS, Verdict.FAILURE)
# A player who copies an old stat block is short in at most this many scores.
_MOST_FORGOTTEN = 2


def _fallen_scores(reading: Reading, realm: Realm) -> int:
    """Returns how many posted scores are under the tables'. None falls under one ruler, unless by a slip."""
    return sum(score < realm.scores.get(name, 0) for name, score in reading.scores.items())


def with_succession_timed(reading: Reading, realm: Realm) -> Reading:
    """Returns the reading with its new ruler reigning from now or from next round, as the state of the throne decides.

    An heir who fills an empty throne reigns at once. One who is named below a living ruler's actions must wait.
    """
    if realm.lost_ruler is None or reading.new_ruler is None:
        return reading
    if reading.new_ruler == "now":
        roles = [passage.role for passage in reading.passages if passage.role in (Role.ACTION, Role.SCORES)]
        waits = realm.scores and not realm.lost_ruler and roles[:1] == [Role.ACTION] and reading.scores != realm.scores
        return replace(reading, new_ruler="next-round", scores={}, heir_scores=reading.scores) if waits else reading
    reigning = reading.scores or realm.scores
    is_another = reigning and reading.heir_scores and reading.heir_scores != reigning
    if is_another or not (realm.lost_ruler or _fallen_scores(reading, realm) > _MOST_FORGOTTEN):
        return reading
    return replace(reading, new_ruler="now", scores=reading.scores or reading.heir_scores, heir_scores={})


def realm_with_posts(realm: Realm, readings: Sequence[Reading], round_: int) -> Realm:
    """Returns the realm with the name and the ruler that its posts give. A new ruler has spent no specials."""
    for reading in readings:
        if reading.realm and not realm.named_by_gm and (reading.scores or realm.name is None):
            realm = replace(realm, name=reading.realm)
        if reading.code and reading.code not in realm.aliases:
            realm = replace(realm, aliases=(*realm.aliases, reading.code))
        ruler = (reading.heir_name if reading.new_ruler == "now" else None) or reading.ruler
        now, was = (set((name or "").casefold().split()) for name in (ruler, realm.ruler))
        renamed, fallen = not (now <= was or was <= now), _fallen_scores(reading, realm)
        if reading.new_ruler == "now" or (renamed and fallen):
            realm = replace(realm, newly_crowned=True, specials=())
            if not realm.lost_ruler and realm.scores_from != round_:
                realm = replace(realm, ruler=None, scores={}, scores_from=None)
        elif renamed or fallen:
            realm = replace(realm, specials=tuple(replace(special, sure=False) for special in realm.specials))
        realm = realm if realm.ruler and now <= was else replace(realm, ruler=ruler)
    return realm


def own_slot(entry: Entry, turn: Turn) -> SpentSpecial | None:
    """Returns the special of an action's own tier, unless the choice `once_ATTRIBUTE_TIER` lets a ruler repeat it."""
    rule = entry.rule
    if not rule.special or turn.pack.chosen(f"once_{rule.attribute}_{rule.special}") == "false":
        return None
    return SpentSpecial(str(entry.attribute), rule.special, turn.round or 0, (entry.secret_cover or rule).name)


def _slots(turn: Turn) -> Iterable[tuple[Entry, SpentSpecial | Finding | None]]:
    """Returns the slot that each action uses. Only the shared check lets a special take that of a higher one."""
    if "specials" in turn.pack.checks:
        return special_slots(turn)
    return ((entry, own_slot(entry, turn)) for entry in turn.entries)


def _specials_spent(judged: JudgedTurn) -> list[SpentSpecial]:
    spent = []
    for entry, slot in _slots(judged.turn):
        verdict = judged.actions[entry.number - 1].verdict
        refundable = entry.rule.refunded or judged.turn.pack.chosen("failed_special") == "kept"
        refunded = verdict is Verdict.INVALID or (refundable and verdict is Verdict.FAILURE)
        if isinstance(slot, Finding) and verdict is not Verdict.GM_DECIDES:
            # The GM let it through.
            slot = own_slot(entry, judged.turn)
        if isinstance(slot, SpentSpecial) and not refunded:
            in_question = any(entry.number in finding.actions and finding.effect for finding in judged.findings)
            spent.append(replace(slot, sure=verdict in _SETTLED or not (refundable or in_question)))
    return spent


def realm_after_round(judged: JudgedTurn) -> Realm:
    """Returns the realm as the next round opens: its scores, title, specials, unused aid and rounds of silence."""
    turn, realm = judged.turn, judged.turn.realm
    least = judged.sure_growth
    scores = {}
    for name in turn.pack.attributes:
        score = turn.score(name)[0]
        if score is not None and least.get(name, 0) == judged.growth.get(name, 0):
            scores[name] = score + judged.growth.get(name, 0)
    title, aided = realm.title, list[str]()
    for action in judged.actions:
        rule = action.entry.rule
        if rule.title and action.verdict is not Verdict.INVALID:
            title = rule.title if action.verdict is Verdict.SUCCESS else None
        if action.verdict is Verdict.SUCCESS and any(bonus.action == rule.id for bonus in turn.pack.bonuses.values()):
            unused = set(action.entry.action.mentions) - {entry.action.id for entry in turn.entries}
            aided += sorted(unused) if turn.pack.chosen("aid_window") != "same-round" else ()
    is_silent = any(finding.code == "no-post" and not finding.set_aside for finding in judged.findings)
    specials = (*realm.specials, *_specials_spent(judged))
    silence = realm.silent_rounds + 1 if is_silent else 0
    realm = replace(realm, title=title, scores=scores, specials=specials, aided=tuple(aided), silent_rounds=silence)
    if turn.ruler_steps_down:
        return replace(realm, ruler=None, scores={}, scores_from=None, specials=())
    return realm
