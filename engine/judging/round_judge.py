"""Judges one round: as it truly went, and as the players know it."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain

from engine.checks.timing import TIMING_CHECKS
from engine.crashes import crash_finding, run_guarded
from engine.dice.log import DiceLog
from engine.evidence.edits import Edit, changing_a_result, of_superseded_post
from engine.evidence.history import History
from engine.evidence.readings import reading_of
from engine.findings import COUNT_CODES, Finding, Verdict
from engine.gm_requests import GmRequests
from engine.judging.asked_again import asked_again
from engine.judging.gm_posts import GmPosts
from engine.judging.time_questions import time_questions
from engine.judging.unknown_values import unknown_values
from engine.ledger.cells import changed_cells, fact_in
from engine.ledger.ledger import Ledger, Source
from engine.ledger.organizations import as_realm, organization_rows
from engine.ledger.realm import Realm, realm_of, write_realm
from engine.ledger.renaming import predecessors
from engine.ledger.sheets import apply_ledger_rulings, player_finder
from engine.ledger.writer import LedgerWriter
from engine.pack_loading import resolver_for
from engine.resolve.inputs import round_inputs
from engine.resolve.realm_carryover import realm_with_posts, with_succession_timed
from engine.resolve.resolver import RoundResolver
from engine.resolve.state import RoundState
from engine.rounds.rounds import Round
from engine.rulings import Ruling
from engine.secrecy.disclosure import Disclosure, ResolvedRound, resolve_round
from engine.secrecy.known_ledger import as_known, holds_secrets, keep_as_shown, uncovered_regions
from engine.secrecy.private_text import PRIVATE_TEXT_QUESTION, PrivateText, Views
from engine.turns.apply_rulings import (
    action_anchor,
    finding_as_ruled,
    post_as_ruled,
    with_secrets_revealed,
    with_slots_freed,
)
from engine.turns.merge_posts import make_turn
from engine.turns.place_rulings import with_rulings_placed
from engine.turns.struck_lines import answered_for_round
from engine.turns.timeline import Timeline
from engine.turns.turn import Turn, TurnPost
from engine.verdicts.results import JudgedRound, JudgedTurn, KnownRound
from grammar.reading import Reading

PostsByPlayer = Mapping[str, Sequence[TurnPost]]
ViewsByPlayer = Mapping[str, Sequence[Views]]


def _outcome(true: ResolvedRound) -> Hashable:
    """Returns all that a round comes to, without its wording."""
    state, closing = true.resolver.state, true.resolver.state.closing
    turns = [([(a.verdict, a.roll.total) for a in turn.actions], sorted(turn.growth.items())) for turn in true.turns]
    cells = [(cell, fact.value) for cell in changed_cells(state.opening, closing) if (fact := fact_in(closing, cell))]
    return repr((turns, cells, len(state.gm_requests.rolls), len(state.gm_requests.questions)))


def _is_on_a_secret(ruling: Ruling, turn: Turn) -> bool:
    placeholders = (action_anchor(entry, turn) for entry in turn.entries if entry.secret)
    return ruling.kind == "secret" or (
        ruling.code not in COUNT_CODES and any(map(ruling.anchor.is_same_line, placeholders))
    )


def _hold_back(posts: Sequence[TurnPost], round_: Round, timeline: Timeline) -> list[TurnPost]:
    """Returns one player's posts, with each that may be their turn for the next round left waiting for the GM.

    Such a post is neither late nor a second list yet.
    """
    held = list(posts)
    for index, post in enumerate(posts):
        follows = round_.may_end_at and timeline.posts[post.id].posted_at >= round_.may_end_at
        if follows and not post.withdrawn and (post.findings if post.late else index and post.reading.actions):
            message = "This post waits for your answer on whether the next round had opened before it."
            waits = Finding("round-unclear", "info", message, effect=Verdict.PENDING, post=post.id)
            held[index] = replace(post, late=True, faults=(waits,), edit=None)
    return held


class RoundJudge:
    """Judges one round. `ledger` is as the round opens, and `since` is the previous close.

    `dice.used` ends as the true round leaves it. If it `looks_ahead`, only the rolls that it asks for are of use.
    `requests` are those of each time that the round was resolved.
    """

    def __init__(
        self,
        timeline: Timeline,
        round_: Round,
        ledger: Ledger,
        dice: DiceLog,
        since: datetime | None,
        looks_ahead: bool,
        by_gms: GmPosts,
    ) -> None:
        self._by_gms, self._histories = by_gms, dict[tuple[str, str], History]()
        self._looks_ahead, self._partly_private = looks_ahead, set[str]()
        self.timeline, self.round, self.ledger, self.dice, self.since = timeline, round_, ledger, dice, since
        self.pack, self.named, self._used_before = timeline.setup.pack, timeline.members.named, dict(dice.used)
        self.rulings = [ruling for ruling in timeline.setup.rulings if ruling.round == round_.number]
        self._is_final = round_.number in timeline.setup.frozen
        self.requests: list[GmRequests] = []

    def _private_text(self, player: str) -> PrivateText:
        timeline = self.timeline
        return PrivateText(
            timeline.setup, timeline.rulings(self.round, player), timeline.evidence.address, self._is_final
        )

    def _views(self, player: str, post: TurnPost) -> Views:
        try:
            return self._private_text(player).views(post, self._histories[player, post.id])
        except Exception as error:
            fault = replace(crash_finding("post", error), effect=Verdict.GM_DECIDES, post=post.id)
            return PrivateText.withheld(replace(post, faults=(*post.faults, fault)))

    def _no_post_finding(self, realm: Realm, round_: Round, closed: bool) -> Finding:
        gaps = self.timeline.gaps_in("actions")
        if any(gap.overlaps(round_.earliest, round_.closed_at) and (closed or gap.before) for gap in gaps):
            message = "No orders are stored. That counts as an absence only once all the round's pages are saved."
            return Finding("page-missing", "info", message)
        if not closed:
            return Finding("no-post", "info", "No action post yet.")
        rounds = realm.silent_rounds + 1
        running = f" That makes {rounds} rounds running." if rounds >= self.pack.settings.silent_rounds else ""
        return Finding("no-post", "warning", f"No action post in this round.{running}")

    def _took_over_late(self, player: str, round_: Round) -> bool:
        """Whether a player was handed their realm when it was too late to post in the round."""
        times = (r.at for r in self.rulings if r.kind == "hand-over" and self.named(r.value) == player)
        return any(at and round_.closed_at and at >= round_.closed_at for at in times)

    def _may_tell_secret(self, ruling: Ruling, turn: Turn) -> bool:
        return _is_on_a_secret(ruling, turn) or (ruling.kind == "army" and ruling.anchor.post in self._partly_private)

    def _make_turn(self, player: str, posts: Sequence[TurnPost], ledger: Ledger, is_public: bool) -> Turn:
        """Returns a player's turn, and writes in the ledger what the posts say of the realm and its ruler."""
        timeline, pack, number = self.timeline, self.pack, self.round.number
        round_, rulings = timeline.round_for_player(self.round, player), timeline.rulings(self.round, player)
        closed, realm = timeline.is_closed(round_), realm_of(ledger, player, pack)
        nothing_struck = answered_for_round(timeline.rulings(self.round, None))
        try:
            if player in self._by_gms.powers:
                organization = next((row for row in organization_rows(ledger) if row.name == player), None)
                realm = replace(as_realm(organization, pack, number) if organization else realm, played_by_gm=True)
            else:
                posts = _hold_back(posts, round_, timeline)
            if pack.rereader:
                posts = [replace(post, reading=pack.rereader(post.reading, ledger, pack)) for post in posts]
            if not realm.is_organization:
                posts = [replace(post, reading=with_succession_timed(post.reading, realm)) for post in posts]
                realm = realm_with_posts(realm, [post.reading for post in posts], number)
                heading = Source("post", number, posts[0].id if posts else "", "the heading")
                write_realm(realm, LedgerWriter(ledger, heading), pack)
            turn = with_rulings_placed(make_turn(pack, realm, number, closed, posts, rulings), self._is_final)
            open_rulings = [
                ruling for ruling in turn.rulings if not (is_public and self._may_tell_secret(ruling, turn))
            ]
            turn = with_secrets_revealed(replace(turn, rulings=open_rulings, nothing_struck=nothing_struck))
            turn = with_slots_freed(turn)
        except Exception as error:
            fault = replace(crash_finding("turn", error), post=posts[0].id if posts else None)
            return Turn(pack, realm, number, closed, findings=[fault], rulings=rulings)
        if realm.played_by_gm:
            return turn
        is_explained = any(f.severity != "info" for f in turn.findings) or any(p.reading.unread for p in turn.posts)
        if pack.everyone_posts and not turn.entries and not (is_explained or self._took_over_late(player, round_)):
            turn = replace(turn, findings=[*turn.findings, self._no_post_finding(realm, round_, closed)])
        timing = (run_guarded(check.__name__, partial(check, turn, round_, timeline)) for check in TIMING_CHECKS)
        return replace(turn, findings=list(chain(turn.findings, *timing)))

    def _make_resolver(self, posts: PostsByPlayer, ledger: Ledger, true: RoundState | None = None) -> RoundResolver:
        """Returns the resolver of the true round or, given how that ended, of the players'."""
        turns = [self._make_turn(player, own, ledger, is_public=bool(true)) for player, own in posts.items()]
        ledger.rename_realms(player_finder(ledger, self.named))
        self.dice.used = dict(self._used_before)
        inputs = round_inputs(self.dice, self.round, self.since, ledger, turns)
        inputs.gm_requests.looks_ahead = self._looks_ahead
        self.requests.append(inputs.gm_requests)
        uncovered = uncovered_regions(true.opening, true.closing) if true else {}
        return resolver_for(self.pack)(replace(inputs, uncovered=uncovered))

    def _resolve_in_full(self, views: ViewsByPlayer) -> ResolvedRound:
        posts = {player: [view.full for view in own] for player, own in views.items()}
        return resolve_round(self._make_resolver(posts, self.ledger.copy()))

    def _story_that_counts(self, views: ViewsByPlayer, true: ResolvedRound) -> set[str]:
        """Returns the posts whose late edit looks like story, but without which the round would go differently."""

        def comes_out_the_same(undone: set[str]) -> bool:
            def at_the_close(player: str, post: TurnPost) -> TurnPost:
                before = replace(post, reading=post.before_edit or post.reading, private=None, covered=frozenset())
                return post_as_ruled(before, self.timeline.rulings(self.round, player), self.pack, self._is_final)

            posts = {
                player: [at_the_close(player, view.full) if view.full.id in undone else view.full for view in own]
                for player, own in views.items()
            }
            return _outcome(resolve_round(self._make_resolver(posts, self.ledger.copy()))) == _outcome(true)

        posts = (view.full for own in views.values() for view in own if not view.full.covered)
        edited = {p.id for p in posts if p.edit and p.edit.finding.change == "story" and p.edit.lines and p.before_edit}
        if not edited or comes_out_the_same(edited):
            return set()
        return {post for post in edited if len(edited) == 1 or not comes_out_the_same({post})} or edited

    def _true_round(self, posts: PostsByPlayer) -> tuple[dict[str, list[Views]], ResolvedRound]:
        """Resolves the round with all its secrets. A late edit of story that changes a result is left to the GM."""
        views = {player: [self._views(player, post) for post in own] for player, own in posts.items()}
        true, used = self._resolve_in_full(views), self.dice.used
        if counting := self._story_that_counts(views, true):
            for player, own in posts.items():
                for index, post in enumerate(own):
                    if post.id in counting and post.edit:
                        views[player][index] = self._views(player, replace(post, edit=changing_a_result(post.edit)))
            return views, self._resolve_in_full(views)
        self.dice.used = used
        return views, true

    def _edits(self, judged: JudgedTurn, views: Sequence[Views]) -> Iterator[Edit]:
        standing = {finding.post for finding in judged.turn.findings}
        for post in (view.full for view in views):
            if post.edit and not post.edit.quiet:
                edit = post.edit if post.id in standing else of_superseded_post(post.edit)
                edit = self._private_text(judged.player).with_public_lines(
                    edit, self._histories[judged.player, post.id]
                )
                yield replace(edit, finding=finding_as_ruled(edit.finding, judged.turn))

    def _seen_since_close(self, turn: Turn) -> bool:
        close = self.timeline.round_for_player(self.round, turn.realm.player).closed_at
        posts = [self.timeline.posts[post.id] for post in turn.posts if not post.late]
        is_due = turn.closed and not turn.realm.played_by_gm
        return not (is_due and close) or all(post.gone or post.seen_after(close) for post in posts)

    def _running_deadlines(self, players: Iterable[str]) -> dict[str, datetime]:
        own = {player: self.timeline.round_for_player(self.round, player) for player in players}
        return {p: each.closed_at for p, each in own.items() if each.closed_at and not self.timeline.is_closed(each)}

    def _has_secrets(self, views: ViewsByPlayer, true: ResolvedRound) -> bool:
        turns = true.resolver.state.turns.values()
        return (
            any(view.public is not view.full for own in views.values() for view in own)
            or any(_is_on_a_secret(ruling, turn) for turn in turns for ruling in turn.rulings)
            or holds_secrets(self.ledger)
        )

    def _disclosure(self, views: ViewsByPlayer, true: ResolvedRound) -> Disclosure:
        posts = {player: [view.public for view in own] for player, own in views.items()}
        self._partly_private = {view.full.id for own in views.values() for view in own if view.public is not view.full}
        unsure = {view.full.id for own in views.values() for view in own if not view.sure}
        ruled = {f.post for turn in true.turns for f in turn.findings if f.code == "private-text" and f.ruling}
        if unsure and self.timeline.setup.has_private_text is None:
            requests = true.resolver.state.gm_requests
            requests.questions = {PRIVATE_TEXT_QUESTION.code: PRIVATE_TEXT_QUESTION} | requests.questions
        return Disclosure(true, self._make_resolver(posts, as_known(self.ledger), true.resolver.state), unsure <= ruled)

    def _turn_posts(self, player: str, own: Sequence[History]) -> list[TurnPost]:
        """Returns a player's posts as they are read. Those of a power that the GM plays are never late or void."""
        self._histories |= {(player, history.post): history for history in own}
        if player not in self._by_gms.powers:
            return self.timeline.turn_posts(self.round, player, own)
        readings = ((history, reading_of(history.latest.version.text, self.pack)) for history in own)
        return [TurnPost(history.post, reading or Reading(), sighting=history.latest) for history, reading in readings]

    def judge(self, roster: Mapping[str, Sequence[History]]) -> tuple[JudgedRound, RoundState]:
        """Returns the round with its own findings, and the state in which the true round ended."""
        self._by_gms.write_requests(lambda power, history: self._private_text(power).public_text(history))
        posts = {player: self._turn_posts(player, own) for player, own in roster.items()}
        views, true = self._true_round(posts)
        state, turns, used = true.resolver.state, true.turns, self.dice.used
        findings, requests = list(state.findings), state.gm_requests
        known = KnownRound(turns, state.news, state.opening, state.closing, list(requests.rolls.values()), state.fronts)
        if self._has_secrets(views, true):
            disclosure = self._disclosure(views, true)
            known, self.dice.used = disclosure.known_round(), used
            findings += disclosure.unpublished_changes()
            turns = [replace(turn, findings=[*turn.findings, *disclosure.notes[turn.player]]) for turn in turns]
            keep_as_shown(state.closing, known.closing, state.opening)
        for ledger in {id(each): each for each in (state.closing, known.closing)}.values():
            apply_ledger_rulings(ledger, self.rulings, self.pack, self.named, after=True)
            ledger.rename_realms(player_finder(ledger, self.named))
        turns = [
            replace(t, edits=list(self._edits(t, views[t.player])), seen_since_close=self._seen_since_close(t.turn))
            for t in turns
        ]
        findings += asked_again(requests, self.rulings)
        findings += unknown_values(state, turns)
        closed, rolls = self.timeline.is_closed(self.round), list(requests.rolls.values())
        questions = [*self.round.questions, *time_questions(self.round, self.timeline)]
        questions += [*self._by_gms.questions.values(), *requests.questions.values()]
        judged = JudgedRound(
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
            state.fronts,
            open_for=self._running_deadlines(roster) if closed else {},
            handed_over=predecessors(self.rulings, self.named),
        )
        return judged, state
