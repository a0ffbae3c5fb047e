"""New rulers, and rulers with no land."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from engine.checks.growth import describe_increases
from engine.findings import Finding, Severity
from engine.ledger.ledger import Row
from engine.packs.mw_alpha.ids import Attribute, TitleId
from engine.packs.mw_alpha.lookups.holdings import LOWEST_RANK, SEATED_RANK
from engine.packs.mw_alpha.orders import Succession
from engine.packs.mw_alpha.shared.effects import add_to_list, cause_unrest
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, make_roll
from engine.packs.mw_alpha.state import State, remarks_in
from engine.verdicts.results import JudgedTurn

_DIE, _FREE_POINTS, _USUAL_GROWTH = 4, 2, 2
# An heir has +1 in an attribute for each of these that the old ruler's score reached.
_INHERITED_AT = (4, 8)


def _in_words(scores: Mapping[str, int], state: State) -> str:
    return ", ".join(f"{state.pack.attribute_name(name)} {score}" for name, score in scores.items())


def _said(judged: JudgedTurn) -> Succession:
    """Returns what the last of a turn's posts to speak of a succession says of it."""
    said = (remarks.succession for remarks in reversed(remarks_in(judged.turn.readings)))
    return next((each for each in said if each != Succession()), Succession())


def _spare_dice(state: State, player: str) -> list[int]:
    """Returns the d4s that the player rolled this round for nothing else, in order."""
    faces: list[int] = []
    for roll in (logged.roll for logged in state.dice.unused_rolls(player)):
        if roll.dice.endswith("d4") and roll.total is not None:
            faces += [roll.total - roll.modifier] if roll.dice == "1d4" else roll.faces
    return faces


def _fits_unrelated(scores: Mapping[str, int], dice: Sequence[int], extra: int) -> bool:
    """Returns whether the dice, placed freely, give the scores with +1 on two of them and `extra` points."""
    best = sorted(dice, reverse=True)[: len(scores)]
    over = [max(0, score - die) for score, die in zip(sorted(scores.values(), reverse=True), best, strict=True)]
    return sum(over) <= _FREE_POINTS + extra and max(over) <= 1 + extra


def _fits_heir(scores: Mapping[str, int], rolled: Mapping[str, int], extra: int) -> bool:
    over = [score - rolled[name] for name, score in scores.items()]
    return min(over) >= 0 and sum(over) <= extra


def check_first_ruler(state: State, judged: JudgedTurn) -> None:
    scores, dice = judged.turn.posted_scores, _spare_dice(state, judged.player)
    first = not judged.turn.realm.scores and not judged.turn.realm.newly_crowned and not judged.turn.ruler_steps_down
    first = first and not state.holdings.realm(judged.player).flag("interregnum")
    if first and len(dice) >= len(scores) == len(state.pack.attributes) and not _fits_unrelated(scores, dice, 0):
        shown = ", ".join(map(str, dice))
        message = f"The dice show {shown}. With +1 on two attributes, that does not give these scores."
        state.add_note(judged.player, Finding("heir-scores", "info", message))


@dataclass(frozen=True)
class _Inheritance:
    """What a new ruler's scores rest on: the old ruler's `scores`, the `growth` of the last round, and any `dice`."""

    scores: Mapping[str, int]
    growth: Mapping[str, int]
    dice: Sequence[int]

    def as_cell(self) -> tuple[str, ...]:
        dice = {str(place): face for place, face in enumerate(self.dice)}
        parts = {"score": self.scores, "growth": self.growth, "die": dice}
        return tuple(f"{kind} {name} {number}" for kind, part in parts.items() for name, number in part.items())

    @staticmethod
    def of_cell(items: Sequence[str]) -> "_Inheritance":
        parts = defaultdict[str, dict[str, int]](dict)
        for kind, name, number in map(str.split, items):
            parts[kind][name] = int(number)
        return _Inheritance(parts["score"], parts["growth"], list(parts["die"].values()))


class _NewRuler:
    """Works out a new ruler's scores without the last round's growth, as far as they are certain.

    The post need not say whether the ruler is an heir or unrelated, nor whether its scores include the growth. So
    both the `posted` scores and the `bare` ones are tried. An Empire has an `extra` point for each vassal.
    """

    def __init__(self, state: State, judged: JudgedTurn, posted: Mapping[str, int], left: _Inheritance) -> None:
        self.state, self.judged, self.posted, self.left, self.dice = state, judged, dict(posted), left, left.dice
        self.includes_growth = _said(judged).includes_growth
        self.unsure = {} if judged.turn.ruler_steps_down and self.includes_growth is False else left.growth
        self.bare = {name: score - self.unsure.get(name, 0) for name, score in posted.items()}
        is_empire = state.holdings.title(judged.player) == TitleId.EMPIRE
        self.extra = len(state.holdings.vassals(judged.player)) if is_empire else 0

    def scores(self) -> dict[str, int]:
        old = {name: self.left.scores.get(name) for name in self.state.pack.attributes}
        inherited = {name: sum(score is None or score >= step for step in _INHERITED_AT) for name, score in old.items()}
        if len(self.dice) < len(old) or None in old.values():
            return self._by_post(inherited)
        return self._by_dice({name: die + inherited[name] for name, die in zip(old, self.dice, strict=False)})

    def _by_post(self, inherited: Mapping[str, int]) -> dict[str, int]:
        most = {name: _DIE + inherited[name] for name, score in self.bare.items() if score > _DIE + inherited[name]}
        too_high = sum(self.bare[name] - score for name, score in most.items()) > self.extra
        if not self.posted:
            self._note("The new ruler's scores are not given yet. Next round's post may give them.")
        elif too_high and not _fits_unrelated(self.bare, [_DIE] * len(self.bare), self.extra):
            message = "Some of the new ruler's scores are higher than 1d4 and the bonuses in the tables can give."
            advice = f"Before increases, an heir has at most {_in_words(most, self.state)}. Correct the scores."
            self._note(message, "warning" if self.state.holdings.title(self.judged.player) else "info", advice)
        elif self.judged.turn.ruler_steps_down and self.unsure.keys() & self.posted.keys():
            included = self.includes_growth or self._ask_about_growth()
            if included is not None:
                return self.bare if included else self.posted
        return {name: score for name, score in self.posted.items() if name not in self.unsure}

    def _ask_about_growth(self) -> bool | None:
        """Returns whether the posted scores include the round's increases, or None until the GM has said."""
        if min(self.bare.values()) < 1:
            return False
        growth = describe_increases(self.unsure, self.state.pack.attribute_names)
        message = "The new ruler's scores may or may not include this round's increases."
        self._note(message, advice="Write “before increases” or “with increases” after the scores.")
        question = (
            f"The new ruler of {self.judged.name} is posted with {_in_words(self.posted, self.state)}. "
            f"Does that include this round's {growth}?"
        )
        return self.state.gm_requests.confirm(("heir growth", self.judged.player), question)

    def _by_dice(self, rolled: dict[str, int]) -> dict[str, int]:
        unrelated = _said(self.judged).is_unrelated
        if self.posted:
            for scores in (self.posted, self.bare):
                if not unrelated and _fits_heir(scores, rolled, self.extra):
                    return rolled | scores
            for scores in (self.posted, self.bare):
                if len(scores) == len(rolled) and _fits_unrelated(scores, self.dice, self.extra):
                    return scores
            shown, as_heir = ", ".join(map(str, self.dice)), _in_words(rolled, self.state)
            rule = "An unrelated ruler has +1 on two." if unrelated else f"With the inheritance that is {as_heir}."
            message = f"The heir's scores do not fit the rolls. The dice show {shown}. {rule}"
            self._note(message, "warning", "Post the scores that your dice give, or tell the GM what adds to them.")
        return {} if self.extra or unrelated else rolled

    def _note(self, message: str, severity: Severity = "info", advice: str | None = None) -> None:
        self.state.add_note(self.judged.player, Finding("heir-scores", severity, message, advice=advice))


def _left_unannounced(state: State, row: Row) -> _Inheritance:
    """Returns what a ruler leaves whose going no earlier post announced, from the history of the scores."""
    scores, growth = {}, {}
    for name in (name for name in state.pack.attributes if name in row.facts):
        last = next((fact for fact in row.facts[name].history if isinstance(fact.value, int)), None)
        if last and isinstance(last.value, int):
            scores[name] = last.value
            if (last.source.what, last.source.round) == ("the turn", state.round - 1):
                before = last.earlier and last.earlier.value
                growth[name] = last.value - before if isinstance(before, int) else _USUAL_GROWTH
    return _Inheritance(scores, growth, ())


def _fallen_ruler_in_post(state: State, judged: JudgedTurn) -> str | None:
    """Returns the name of the ruler whose fall left the throne empty, if the turn is still posted under it."""
    row = state.holdings.realm(judged.player)
    earlier = (
        [fact for fact in row.facts["ruler"].history if fact.source.round < state.round] if "ruler" in row.facts else []
    )
    if not (row.flag("interregnum") and earlier[1:] and earlier[0].source.what == state.clearing_step):
        return None
    name = str(earlier[1].value or "")
    was, posted = set(name.casefold().split()), [each.ruler for each in judged.turn.readings if each.ruler]
    now = set(posted[-1].casefold().split()) if posted and not judged.turn.realm.newly_crowned else set()
    return name if was and now and (now <= was or was <= now) else None


def check_new_ruler(state: State, judged: JudgedTurn) -> None:
    """Checks the first scores that a ruler reigns with, however the throne fell vacant, unless the GM gave them."""
    turn, row = judged.turn, state.holdings.realm(judged.player)
    if fallen := _fallen_ruler_in_post(state, judged):
        message = (
            f"{fallen} was killed, captured or overthrown, but the post still has that ruler. "
            "The ledger follows the post, which is right only if they are back on the throne."
        )
        state.add_note(judged.player, Finding("ruler-fallen", "warning", message))
        return
    if row.flag("interregnum"):
        left = _Inheritance.of_cell(row.items("inheritance"))
    else:
        left = _left_unannounced(state, row) if turn.realm.newly_crowned else _Inheritance({}, {}, ())
    is_settled = turn.realm.scores_from == state.round or turn.posted_scores == turn.realm.scores
    if turn.posted_scores and left.scores and not is_settled:
        has_rolled = len(left.dice) >= len(state.pack.attributes) or turn.ruler_steps_down
        dice = left.dice if has_rolled else _spare_dice(state, judged.player)
        _NewRuler(state, judged, turn.posted_scores, replace(left, dice=dice)).scores()


def _steps_down(state: State, judged: JudgedTurn) -> bool:
    """Returns whether the ruler leaves by choice. The GM is asked where only a sentence of the story says so."""
    turn, said = judged.turn, _said(judged)
    if turn.ruler_steps_down and not (turn.posted_scores or said.is_later):
        message = "The post does not say when its new ruler takes over, so the old one is taken to see the round out."
        advice = "Write “New ruler next round”, or tell the GM why the new ruler reigns already."
        state.add_note(judged.player, Finding("heir-scores", "warning", message, advice=advice))
    looks_back = (turn.realm.newly_crowned or turn.realm.lost_ruler) and not said.is_later
    if turn.ruler_steps_down or not said.announcement or looks_back or judged.player in state.fallen_rulers:
        return turn.ruler_steps_down
    question = f"{judged.name} writes “{said.announcement}” Does it have another ruler from next round?"
    return bool(state.gm_requests.confirm(("steps down", judged.player), question))


def _name_new_ruler(state: State, judged: JudgedTurn) -> None:
    """Enters and tells the name of a ruler who reigns from this round, unless the last closer had it."""
    row, readings = state.holdings.realm(judged.player), judged.turn.readings
    known, name = row.text("ruler"), state.closing_holdings.realm(judged.player).text("ruler")
    heirs = [each.heir_name for each in readings if each.heir_name and not each.ruler]
    if heirs and name == known and not (known and row.flag("interregnum")):
        state.writer("the succession").set(row, "ruler", name := heirs[-1])
    if name and name != known and not (known and (known in name or name in known)):
        state.add_news("crowned", realm=judged.name, heir=name)
        scores = judged.turn.posted_scores
        state.add_asides(scores=[_in_words(scores, state)] if scores and row.flag("interregnum") else [])


def replace_ruler(state: State, judged: JudgedTurn) -> None:
    """Replaces a ruler who steps down or falls, as the round ends. One who was crowned in it is in place already."""
    player, writer, attributes = judged.player, state.writer("the succession"), state.pack.attributes
    row, steps_down = state.holdings.realm(player), _steps_down(state, judged)
    leaves = steps_down or player in state.fallen_rulers
    crowned = judged.turn.realm.newly_crowned and not row.flag("interregnum")
    if row.flag("interregnum") or leaves:
        writer.set(row, "interregnum", leaves or not (judged.turn.posted_scores or judged.turn.realm.scores))
    if leaves:
        old = {name: score for name in attributes if (score := judged.turn.score(name)[0]) is not None}
        left = _Inheritance(old, judged.growth, _spare_dice(state, player) if steps_down else ())
        writer.set(row, "inheritance", left.as_cell())
        posted = next((each.heir_scores for each in reversed(judged.turn.readings) if each.heir_scores), {})
        heir = _NewRuler(state, judged, posted, left).scores() if steps_down else {}
        highest = state.pack.settings.highest_score
        scores = {name: min(highest, score + judged.growth.get(name, 0)) for name, score in heir.items()}
        heirs = [each.heir_name for each in judged.turn.readings if each.heir_name]
        clearing = writer if steps_down else state.writer(state.clearing_step)
        clearing.set(row, "ruler", heirs[-1] if heirs and steps_down else None)
        for column in ("scores_from", *attributes):
            clearing.set(row, column, scores.get(column))
        writer.set_known(row, specials=(), claims_made=())
        news = "heir" if len(scores) == len(attributes) else "succession-growth" if judged.growth else "succession"
        growth = describe_increases(judged.growth, state.pack.attribute_names)
        if steps_down:
            state.add_news(news, realm=judged.name, scores=_in_words(scores, state), growth=growth)
        else:
            state.add_news("vacancy", realm=judged.name)
            state.add_asides(growth=[growth] if judged.growth else [])
    elif crowned or (row.flag("interregnum") and not _fallen_ruler_in_post(state, judged)):
        _name_new_ruler(state, judged)
    if leaves or crowned:
        for reputation in state.closing.rows_of("reputations", player):
            rank = reputation.number("rank") or 0
            if rank >= SEATED_RANK or rank == LOWEST_RANK:
                writer.add(reputation, "rank", -1 if rank > 0 else 1)


def lead_rebels(state: State, player: str) -> None:
    """Has a ruler who has lost every region fight on as a Rebel Leader, for as long as the people follow."""
    writer, row, name = state.writer("the Rebel Leader"), state.holdings.realm(player), state.opening.realm_name(player)
    if not state.closing_holdings.is_landless(player):
        if row.number("landless_rounds") and state.closing_holdings.regions(player):
            writer.set_known(row, landless_rounds=0, stirred=())
        return
    if not state.holdings.is_landless(player):
        state.add_news("rebel-leader", realm=name)
        return
    figures, lost = state.pack.figures["rebel_leader"], row.items("lost_regions")
    rounds = (row.number("landless_rounds") or 0) + 1
    writer.set(row, "landless_rounds", rounds)
    label = f"Rebel Leader of {name} stirs one of {', '.join(lost)}"
    roll = state.gm_requests.request_roll(("stir", player), label, f"1d{len(lost)}") if len(lost) > 1 else None
    if roll or len(lost) == 1:
        region = lost[roll.total - 1 if roll else 0]
        cause_unrest(writer, state.holdings.region(region))
        add_to_list(writer, row, "stirred", region)
        state.add_news("stirred", [roll] if roll else [], realm=name, where=f"region {region}")
    if rounds >= figures["from_round"]:
        tn = figures["tn"] + figures["rise"] * (rounds - figures["from_round"])
        label = f"Support for the Rebel Leader of {name}, against {tn}"
        support = SideRoll(("support", player), label, base=state.named_score(player, Attribute.DIPLOMACY))
        if roll := make_roll(state, support):
            state.add_news("rebel-holds" if roll.total >= tn else "rebel-fails", [roll], realm=name)
            writer.set(row, "retired", roll.total < tn)
