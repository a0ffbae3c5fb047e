"""New rulers: whether their scores fit their dice, and when they take over."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from engine.findings import Finding
from engine.ledger.name_lookup import stems_of_name
from engine.packs.norbayne.lookups.realm_view import RealmView
from engine.packs.norbayne.lookups.regions import regions_of
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REALMS
from engine.verdicts.results import JudgedTurn
from grammar.inflection import listed

Scores = Mapping[str, int]


def _dice_in_thread(state: State, player: str) -> list[list[int]]:
    """Returns the player's spare d4s in the dice thread as one set, if there is one for each attribute."""
    rolls = [logged.roll for logged in state.dice.unused_rolls(player) if logged.roll.dice.endswith("d4")]
    faces = [face for roll in rolls for face in roll.faces or ([roll.total] if roll.dice == "1d4" else []) if face]
    return [faces] if len(faces) == len(state.pack.attributes) else []


class _NewScores:
    """The sets of scores and the dice that a post gives for a new ruler. `growth` is this round's increases."""

    def __init__(self, state: State, view: RealmView, growth: Scores) -> None:
        self.view, self.turn, self.growth, self.figures = view, view.turn, growth, view.pack.figures["ruler"]
        self.remarks, self.sets = view.remarks, [dict(scores) for scores in view.remarks.score_sets]
        rolled = view.remarks.ruler_dice or _dice_in_thread(state, view.player)
        self.dice: Sequence[int] = rolled[-1] if rolled else ()
        self.rerolls_not_shown = view.remarks.hides_rerolls and len(rolled) < 2

    def broken_rule(self) -> str | None:
        """Returns in words the rule by which the scores cannot have been made, or None if they can."""
        succeeds = self.turn.ruler_steps_down or self.remarks.has_succession
        if not succeeds and not self.turn.realm.scores and (self.dice or self.remarks.is_first_ruler):
            # The post may give the dice as a set of scores of their own, so only its last set must fit.
            fits = not self.sets or self._fits_in_any_order(self.sets[-1])
            return None if fits else "A first ruler has five rolls of 1d4, with +1 on two of them and at most two 1s"
        # In a game, a story of an heir beside scores that differ from the ledger's is no succession.
        announced = self.dice or self.turn.ruler_steps_down or len(self.sets) > 1
        return self._broken_rule_for_heir() if succeeds and announced else None

    def _broken_rule_for_heir(self) -> str | None:
        """Tries every reading, as the old and new scores may come in either order, with or without the increases."""
        heirs, pairs = self._heirs_and_parents()
        child, unrelated = self.remarks.heir_is_child, self.remarks.heir_is_unrelated
        if not (pairs or (heirs and self.dice and unrelated)):
            return None
        if (child or not unrelated) and any(self._fits_as_child(heir, parent) for heir, parent in pairs):
            return None
        ungrown = [{name: max(1, score - self.growth.get(name, 0)) for name, score in heir.items()} for heir in heirs]
        if (unrelated or not child) and any(map(self._fits_in_any_order, (*heirs, *ungrown))):
            return None
        if unrelated and not child:
            return "A ruler who is not the last one's child has five rolls of 1d4, with +1 on two of them"
        return "A child has five rolls of 1d4 in order, with +1 where the parent had 4 and +2 where the parent had 8"

    def _heirs_and_parents(self) -> tuple[list[Scores], list[tuple[Scores, Scores]]]:
        """Returns the sets that may be the heir's, and each of them paired with each that may be the parent's."""
        known, whole = dict(self.turn.realm.scores), len(self.view.pack.attributes)
        marked = [dict(reading.heir_scores) for reading in self.turn.readings if len(reading.heir_scores) == whole]
        heirs: list[Scores] = [each for each in self.sets if not marked or each in marked or each is self.sets[-1]]
        pairs = product(heirs, [*self.sets, known] if len(known) == whole else self.sets)
        differing = ((heir, parent) for heir, parent in pairs if heir != parent)
        return heirs, [(new, old) for new, old in differing if not self._grew(old, new) and not self._grew(new, old)]

    def _grew(self, before: Scores, after: Scores) -> bool:
        """Returns whether two sets are one ruler's, before and after the increases."""
        return all(after[name] == score + self.growth.get(name, 0) for name, score in before.items())

    def _fits_in_any_order(self, scores: Scores) -> bool:
        """Returns whether the dice and the free points can make the scores. Two 1s stay, and any more become 2s."""
        figures, dice = self.figures, sorted(self.dice) or [self.figures["die"]] * len(scores)
        best = [2 if die == 1 and index >= figures["ones_kept"] else die for index, die in enumerate(dice)]
        if self.rerolls_not_shown:
            best = sorted(figures["die"] if index and dice[index] == 1 else die for index, die in enumerate(best))
        over = [max(0, score - die) for score, die in zip(sorted(scores.values()), best, strict=True)]
        ones = sum(score == 1 for score in scores.values())
        return bool(sum(over) <= figures["free_points"] and max(over) <= 1 and ones <= figures["ones_kept"])

    def _fits_as_child(self, scores: Scores, parent: Scores) -> bool:
        """Returns whether the dice, in order, and what is inherited can make the scores."""
        names = list(self.view.pack.attributes)
        for name, die in dict(zip(names, self.dice or [self.figures["die"]] * len(names), strict=True)).items():
            gain = self.growth.get(name, 0)
            inherited = sum(parent[name] + gain >= step for step in self.figures["inherited_at"])
            if scores[name] > die + inherited + gain:
                return False
        return True


def _came_unannounced(state: State, view: RealmView) -> bool:
    """Returns whether a new ruler acts with no notice, which would have left the ledger with no ruler's scores."""
    realm = view.turn.realm
    if realm.lost_ruler:
        return False
    if realm.newly_crowned and realm.scores_from != state.round:
        facts = state.opening.row(REALMS, view.player).facts
        scores = (facts[name] for name in view.pack.attributes if name in facts)
        before = (next((old for old in fact.history if old.source.round < state.round), None) for fact in scores)
        return any(fact and fact.value and fact.source.kind != "upkeep" for fact in before)
    return view.remarks.admits_no_notice


def check_new_ruler(state: State, judged: JudgedTurn) -> Iterator[Finding]:
    view = state.views[judged.player]
    if rule := _NewScores(state, view, judged.growth).broken_rule():
        yield Finding("heir-scores", "warning", f"{rule}. That does not give these scores.")
    if _came_unannounced(state, view):
        message = "A new ruler's scores count from the start of a round only if last round's post gave notice."
        yield Finding("heir-scores", "warning", message, advice="Use the former ruler's scores, or ask the GM.")


def _with_increases(state: State, judged: JudgedTurn, heir: Scores) -> Scores:
    """Returns the heir's known scores. The book does not say who gets the round's increases, so the GM is asked."""
    name_of, highest = state.pack.attribute_name, state.pack.settings.highest_score
    grown = {name: min(highest, score + judged.growth.get(name, 0)) for name, score in heir.items()}
    if not (open_ := [name for name in heir if grown[name] > heir[name]]):
        return heir
    posted, raised = (listed(f"{name_of(name)} {scores[name]}" for name in open_) for scores in (heir, grown))
    text = f"The new ruler of {judged.name} is posted with {posted}. Do this round's increases make that {raised}?"
    if (passes := state.gm_requests.confirm(("heir's increases", judged.player), text)) is None:
        return {name: score for name, score in heir.items() if name not in open_}
    return grown if passes else heir


def _hints_of_succession(state: State, view: RealmView) -> Iterator[str]:
    """Yields the sentences that tell of the death of the realm's own ruler, or of who rules next."""
    ruler = view.realm.text("ruler") or next((reading.ruler for reading in view.turn.readings if reading.ruler), "")
    called = stems_of_name(f"ruler {ruler or 'king queen'}") - stems_of_name("the of")
    for change in view.remarks.changes:
        is_of_ruler = bool(called & stems_of_name(change.sentence.text))
        named = state.players_in(change.sentence)
        dies = "dies" in change.cues and (is_of_ruler or change.is_order)
        if (dies or change.cues >= {"reigns", "throne"}) and (view.player in named or not named):
            yield f"{change.sentence.text}."


def _steps_down(state: State, judged: JudgedTurn) -> bool:
    """Returns whether the realm has another ruler from next round. Where only its story says so, the GM is asked."""
    turn, view, key = judged.turn, state.views[judged.player], ("steps down", judged.player)
    said = view.remarks.abdication or next(_hints_of_succession(state, view), None)
    if turn.ruler_steps_down or turn.realm.newly_crowned or not said:
        return turn.ruler_steps_down
    if view.remarks.gives_notice and state.gm_requests.answer_to(key) is None:
        return True
    question = f"{judged.name} writes “{said}” Does it have another ruler from next round?"
    return bool(state.gm_requests.confirm(key, question))


def change_ruler(state: State, judged: JudgedTurn) -> None:
    """Writes a succession in the ledger, if the turn has one."""
    turn, writer, realm = judged.turn, state.writer("the succession"), state.opening.row(REALMS, judged.player)
    steps_down = _steps_down(state, judged)
    if turn.realm.lost_ruler or steps_down:
        writer.set(realm, "interregnum", steps_down or not (turn.posted_scores or turn.realm.scores))
    if not (steps_down or (turn.realm.newly_crowned and not turn.realm.lost_ruler)):
        return
    if realm.flag("regent") is not None:
        writer.set(realm, "regent", None)
    for region in (row for row in regions_of(state.closing, judged.player) if row.flag("stable")):
        # Stability "may last beyond" a reign.
        writer.set(region, "stable", None)
    if steps_down:
        heir = next((reading.heir_scores for reading in reversed(turn.readings) if reading.heir_scores), {})
        heir = _with_increases(state, judged, heir)
        for column in ("ruler", *state.pack.attributes):
            writer.set(realm, column, None)
        writer.set(realm, "specials", ())
        names = (reading.heir_name for reading in reversed(turn.readings) if reading.heir_name)
        writer.set_known(realm, ruler=next(names, None), **heir)
        scores = ", ".join(f"{state.pack.attribute_name(name)} {score}" for name, score in heir.items())
        state.add_news("heir" if heir else "succession", realm=judged.name, scores=scores)
