"""Judges one round: as it truly went, and as the players know it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from engine.checks.timing import TIMING
from engine.crashes import failed, guarded
from engine.dice.log import DiceLog
from engine.evidence.edits import Edit, changing_a_result, of_superseded_post
from engine.evidence.history import History
from engine.findings import Finding, Verdict
from engine.judging.round_doubts import held_back
from engine.judging.time_questions import time_questions
from engine.ledger.ledger import Ledger, Source
from engine.ledger.realm import Realm, realm_of, record
from engine.ledger.sheets import apply_entries, linker
from engine.ledger.writer import LedgerWriter
from engine.packs.loading import resolver_for
from engine.resolve.inputs import round_inputs
from engine.resolve.realm_carryover import with_posts
from engine.resolve.resolver import RoundResolver
from engine.resolve.state import RoundState
from engine.rounds.rounds import Round
from engine.rulings import Ruling
from engine.secrecy.disclosure import Disclosure, Resolved, resolved
from engine.secrecy.known_ledger import as_known, changed_cells, holds_secrets, keep_as_shown
from engine.secrecy.private_text import QUESTION, PrivateText, Views
from engine.turns.apply_rulings import action_anchor, as_ruled, settled, with_secrets_revealed
from engine.turns.timeline import Timeline
from engine.turns.turn import Turn, TurnPost, make_turn
from engine.verdicts.results import JudgedRound, JudgedTurn, KnownRound

Posts = Mapping[str, Sequence[TurnPost]]
# These hold whatever a secret action turns out to be.
_OF_COUNTS = ("second-secret", "over-budget")


def _outcome(true: Resolved) -> Hashable:
    """Returns all that a round comes to, without its wording."""
    state, closing = true.resolver.state, true.resolver.state.closing
    turns = [([(a.verdict, a.roll.total) for a in turn.actions], sorted(turn.growth.items())) for turn in true.turns]
    cells = [
        (cell, closing.row(cell[0], *cell[1]).facts[cell[2]].value) for cell in changed_cells(state.opening, closing)
    ]
    return repr((turns, cells, len(state.gm_requests.rolls), len(state.gm_requests.questions)))


def _is_on_a_secret(ruling: Ruling, turn: Turn) -> bool:
    stubs = (action_anchor(entry, turn) for entry in turn.entries if entry.secret)
    return ruling.kind == "secret" or (ruling.code not in _OF_COUNTS and any(map(ruling.anchor.same, stubs)))


class RoundJudge:
    """`opening` is as the round opens, and `since` is the previous close.

    `dice.used` ends as the true round leaves it.
    """

    def __init__(
        self, timeline: Timeline, round_: Round, ledger: Ledger, dice: DiceLog, since: datetime | None
    ) -> None:
        self.timeline, self.round, self.ledger, self.dice, self.since = timeline, round_, ledger, dice, since
        self.pack, self.named, self._used = timeline.setup.pack, timeline.members.named, dict(dice.used)
        self.rulings = [ruling for ruling in timeline.setup.rulings if ruling.round == round_.number]

    def _private_text(self, player: str) -> PrivateText:
        timeline = self.timeline
        return PrivateText(timeline.setup, timeline.rulings(self.round, player), timeline.evidence.address)

    def _views(self, player: str, post: TurnPost) -> Views:
        try:
            return self._private_text(player).views(post, self.timeline.posts[post.id])
        except Exception as error:
            fault = replace(failed("post", error), effect=Verdict.GM_DECIDES, post=post.id)
            return PrivateText.withheld(replace(post, faults=(*post.faults, fault)))

    def _silence(self, realm: Realm, round_: Round, closed: bool) -> Finding:
        unseen = [
            gap
            for gap in self.timeline.gaps_in("actions")
            if gap.touches(round_.earliest, round_.closed_at) and (closed or gap.before)
        ]
        if unseen:
            return Finding(
                "page-missing", "info", "No action post is stored, but some of the round's pages are missing."
            )
        if not closed:
            return Finding("no-post", "info", "No action post yet.")
        rounds = realm.silent_rounds + 1
        removable = rounds >= self.pack.settings.silent_rounds
        return Finding(
            "no-post", "warning", "No action post in this round." + f" That makes {rounds} rounds running." * removable
        )

    def _turn(self, player: str, posts: Sequence[TurnPost], ledger: Ledger, is_public: bool) -> Turn:
        """Also writes in the ledger what the posts say of the realm and its ruler."""
        timeline, pack, number = self.timeline, self.pack, self.round.number
        round_, rulings = timeline.as_for(self.round, player), timeline.rulings(self.round, player)
        closed, realm = timeline.is_closed(round_), realm_of(ledger, player, pack)
        try:
            posts = held_back(posts, round_, timeline)
            realm = with_posts(realm, [post.reading for post in posts], number)
            record(
                realm, LedgerWriter(ledger, Source("post", number, posts[0].id if posts else "", "the heading")), pack
            )
            turn = make_turn(pack, realm, number, closed, posts, rulings)
            open_rulings = [ruling for ruling in rulings if not (is_public and _is_on_a_secret(ruling, turn))]
            turn = with_secrets_revealed(replace(turn, rulings=open_rulings))
        except Exception as error:
            fault = replace(failed("turn", error), post=posts[0].id if posts else None)
            return Turn(pack, realm, number, closed, findings=[fault], rulings=rulings)
        if (
            pack.everyone_posts
            and not turn.entries
            and not any(f.severity != "info" for f in turn.findings)
            and not any(post.reading.unread for post in turn.posts)
        ):
            turn = replace(turn, findings=[*turn.findings, self._silence(realm, round_, closed)])
        timing = (
            found for check in TIMING for found in guarded(check.__name__, partial(check, turn, round_, timeline))
        )
        return replace(turn, findings=[*turn.findings, *timing])

    def _resolver(self, posts: Posts, ledger: Ledger, is_public: bool = False) -> RoundResolver:
        turns = [self._turn(player, own, ledger, is_public) for player, own in posts.items()]
        ledger.relabel(linker(ledger, self.named))
        self.dice.used = dict(self._used)
        return resolver_for(self.pack)(round_inputs(self.dice, self.round, self.since, ledger, turns))

    def _resolved(self, views: Mapping[str, Sequence[Views]]) -> Resolved:
        posts = {player: [view.full for view in own] for player, own in views.items()}
        return resolved(self._resolver(posts, self.ledger.copy()))

    def _story_that_counts(self, views: Mapping[str, Sequence[Views]], true: Resolved) -> set[str]:
        """Returns the posts whose late edit looks like story, but without which the round would go differently."""

        def comes_out_the_same(undone: set[str]) -> bool:
            def at_the_close(player: str, post: TurnPost) -> TurnPost:
                before = replace(post, reading=post.before_edit or post.reading, private=None, covered=frozenset())
                return as_ruled(before, self.timeline.rulings(self.round, player), self.pack)

            posts = {
                player: [at_the_close(player, view.full) if view.full.id in undone else view.full for view in own]
                for player, own in views.items()
            }
            return _outcome(resolved(self._resolver(posts, self.ledger.copy()))) == _outcome(true)

        posts = (view.full for own in views.values() for view in own if not view.full.covered)
        edited = {p.id for p in posts if p.edit and p.edit.finding.change == "story" and p.edit.lines and p.before_edit}
        if not edited or comes_out_the_same(edited):
            return set()
        return {post for post in edited if len(edited) == 1 or not comes_out_the_same({post})} or edited

    def _true_round(self, posts: Posts) -> tuple[dict[str, list[Views]], Resolved]:
        views = {player: [self._views(player, post) for post in own] for player, own in posts.items()}
        true, used = self._resolved(views), self.dice.used
        if counting := self._story_that_counts(views, true):
            for player, own in posts.items():
                for index, post in enumerate(own):
                    if post.id in counting and post.edit:
                        views[player][index] = self._views(player, replace(post, edit=changing_a_result(post.edit)))
            return views, self._resolved(views)
        self.dice.used = used
        return views, true

    def _edits(self, judged: JudgedTurn, views: Sequence[Views]) -> Iterator[Edit]:
        standing = {finding.post for finding in judged.turn.findings}
        for post in (view.full for view in views):
            if post.edit and not post.edit.quiet:
                edit = post.edit if post.id in standing else of_superseded_post(post.edit)
                edit = self._private_text(judged.player).with_public_lines(edit, self.timeline.posts[post.id])
                yield replace(edit, finding=settled(edit.finding, judged.turn))

    def _seen_since_close(self, turn: Turn) -> bool:
        close = self.timeline.as_for(self.round, turn.realm.player).closed_at
        posts = [self.timeline.posts[post.id] for post in turn.posts if not post.late]
        return not (turn.closed and close) or all(post.gone or post.seen_after(close) for post in posts)

    def _has_secrets(self, views: Mapping[str, Sequence[Views]], true: Resolved) -> bool:
        turns = true.resolver.state.turns.values()
        return (
            any(view.public is not view.full for own in views.values() for view in own)
            or any(_is_on_a_secret(ruling, turn) for turn in turns for ruling in turn.rulings)
            or holds_secrets(self.ledger)
        )

    def _disclosure(self, views: Mapping[str, Sequence[Views]], true: Resolved) -> Disclosure:
        posts = {player: [view.public for view in own] for player, own in views.items()}
        unsure = {view.full.id for own in views.values() for view in own if not view.sure}
        ruled = {f.post for turn in true.turns for f in turn.findings if f.code == "private-text" and f.ruling}
        if unsure and self.timeline.setup.has_private_text is None:
            true.resolver.state.gm_requests.questions = {
                QUESTION.code: QUESTION
            } | true.resolver.state.gm_requests.questions
        return Disclosure(true, self._resolver(posts, as_known(self.ledger), is_public=True), unsure <= ruled)

    def judge(self, roster: Mapping[str, Sequence[History]]) -> tuple[JudgedRound, RoundState]:
        """Returns the round with its own findings, and the true working of it."""
        views, true = self._true_round(
            {player: self.timeline.turn_posts(self.round, player, posts) for player, posts in roster.items()}
        )
        state, turns, findings, used = (
            true.resolver.state,
            true.turns,
            list(true.resolver.state.findings),
            self.dice.used,
        )
        known = KnownRound(turns, state.news, state.opening, state.closing, list(state.gm_requests.rolls.values()))
        if self._has_secrets(views, true):
            disclosure = self._disclosure(views, true)
            known, self.dice.used = disclosure.known_round(), used
            findings += disclosure.kept_from_players()
            turns = [replace(turn, findings=[*turn.findings, *disclosure.notes[turn.player]]) for turn in turns]
            keep_as_shown(state.closing, known.closing, state.opening)
        for ledger in {id(each): each for each in (state.closing, known.closing)}.values():
            apply_entries(ledger, self.rulings, self.pack, self.named, after=True)
            ledger.relabel(linker(ledger, self.named))
        turns = [
            replace(t, edits=list(self._edits(t, views[t.player])), seen_since_close=self._seen_since_close(t.turn))
            for t in turns
        ]
        owed, closed = state.gm_requests, self.timeline.is_closed(self.round)
        rolls, questions = (
            list(owed.rolls.values()),
            [*self.round.questions, *time_questions(self.round, self.timeline), *owed.questions.values()],
        )
        return JudgedRound(
            self.round,
            closed,
            turns,
            findings,
            state.opening,
            state.closing,
            state.news,
            rolls,
            questions,
            known,
        ), state
