"""A player's turn: the posts that make it up, and their actions as one list."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.evidence.edits import Edit
from engine.evidence.history import Sighting
from engine.findings import Finding, Verdict
from engine.ledger.realm import Realm
from engine.rules.pack import PLAIN_REALM, ActionRule, Pack
from engine.rulings import Ruling, bonus_actions
from engine.turns.follow_ups import orders_taken_back, retractions
from grammar.lexer.vocabulary import SECRET
from grammar.reading import Action, Reading

TAKEN_BACK = "order-taken-back"


@dataclass(frozen=True)
class TurnPost:
    """One post of a turn, as read from the copy `sighting`.

    `faults` and an `edit` are about the whole post, and their effect falls on all of its actions. `waived` are the
    codes that the GM has waived. A `withdrawn` post gives no actions. Only one that was edited late has a `digest`.
    In a post with private text, `private` are the indexes of the actions that stand there, and `covered` of those that
    fill a "secret action". Of a post that is `withheld`, it is not known what the players can see.
    `unplaced` are the GM's corrections of its reading that cannot be applied as they stand, and `amended` the actions
    as they were read before the GM amended them.
    """

    id: str
    reading: Reading
    faults: tuple[Finding, ...] = ()
    edit: Edit | None = None
    late: bool = False
    withdrawn: bool = False
    before_edit: Reading | None = None
    digest: str = ""
    waived: frozenset[str] = frozenset()
    sighting: Sighting | None = None
    private: frozenset[int] | None = None
    covered: frozenset[int] = frozenset()
    withheld: bool = False
    unplaced: tuple[Ruling, ...] = ()
    amended: tuple[Action, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.faults, self.edit.finding) if self.edit and not self.edit.quiet else self.faults

    @property
    def may_be_quoted(self) -> bool:
        """Whether its orders may be part of a quote of somebody else's post."""
        return "quote-unclear" not in self.waived and any(fault.code == "quote-unclear" for fault in self.faults)


@dataclass(frozen=True)
class Entry:
    """An action in its turn, with its rule. One that is not `counted` takes no slot: it is late, or may be a repeat.

    Once the GM has entered what a secret action is, `action` and `rule` are the real ones, and `secret_cover` is the
    rule that it was posted under. `targets` are the target numbers where the ledger changes them. A `private` action
    stands in text that players may not have seen. `as_read` is the action before the tables or the GM changed its aim.
    """

    number: int
    action: Action
    rule: ActionRule
    post: TurnPost
    counted: bool = True
    secret_cover: ActionRule | None = None
    targets: tuple[int | None, int | None] | None = None
    private: bool = False
    as_read: Action | None = None

    def resolved_as(self, action: Action) -> "Entry":
        """Returns the entry with what its action has turned out to mean. Rulings stay tied to it as it was read."""
        return replace(self, action=action, as_read=self.as_read or self.action)

    def place_among(self, twins: Sequence["Entry"]) -> int:
        """Returns its index among the entries of one line's text, by which stored rulings and rolls tell them apart.

        The action that the line as a whole names comes first, so finding more orders in a line never moves it.
        """
        return [twin.number for twin in sorted(twins, key=lambda twin: twin.action.is_extra)].index(self.number)

    @property
    def is_hidden(self) -> bool:
        """Whether the players do not know what it is, though the GM does."""
        return self.private or self.secret_cover is not None

    @property
    def secret(self) -> bool:
        """Whether it was posted as a secret action."""
        return (self.secret_cover or self.rule).secret

    @property
    def attribute(self) -> str | None:
        """The attribute that it trains, whatever the tag says."""
        return (self.secret_cover or self.rule).attribute or self.action.attribute


@dataclass(frozen=True)
class Turn:
    """A player's posts and actions in a round. `realm` is as the round opens; `round` is None for a single post.

    `nothing_struck` stands for the pasted texts of which the GM has said, for the whole round, that all of them counts.
    """

    pack: Pack
    realm: Realm
    round: int | None
    closed: bool
    posts: Sequence[TurnPost] = ()
    entries: Sequence[Entry] = ()
    findings: Sequence[Finding] = ()
    rulings: Sequence[Ruling] = ()
    nothing_struck: frozenset[str] = frozenset()

    @property
    def readings(self) -> list[Reading]:
        """The readings of the posts that were on time, or of all if none was."""
        return [post.reading for post in [post for post in self.posts if not post.late] or self.posts]

    @property
    def has_unread_lines(self) -> bool:
        return any(post.reading.unread for post in self.posts)

    @property
    def budget(self) -> int:
        """How many actions the realm's title and the GM's bonus give. An unknown title counts as none."""
        by_title = self.pack.titles[self.realm.title or PLAIN_REALM].actions
        return (self.realm.allowance[0] if self.realm.allowance else by_title) + bonus_actions(self.rulings)

    @property
    def ruler_steps_down(self) -> bool:
        """Whether next round has a new ruler."""
        return any(reading.new_ruler == "next-round" for reading in self.readings)

    @property
    def posted_scores(self) -> Mapping[str, int]:
        return next((reading.scores for reading in reversed(self.readings) if reading.scores), {})

    @property
    def _scores_look_stale(self) -> bool:
        """Whether the post could be last round's stat block, copied without its increases."""
        return all(0 <= self.realm.scores.get(name, score) - score <= 2 for name, score in self.posted_scores.items())

    def score(self, attribute: str | None) -> tuple[int | None, bool]:
        """Returns a score, and whether it is beyond doubt. The GM's sheet for this very round beats the post."""
        known, posted = self.realm.scores.get(attribute or ""), self.posted_scores.get(attribute or "")
        if known is not None and self.realm.scores_from is not None and self.realm.scores_from == self.round:
            return known, True
        if posted is None:
            return known, self.realm.scores_from is not None
        if known is not None and self.realm.scores_from is None and known > posted and self._scores_look_stale:
            return known, False
        if known is None or self.realm.scores_from is None:
            return posted, True
        return known, known == posted


def signature(action: Action) -> tuple[str, str | None, int | None, str | None]:
    """Returns what two actions share if one repeats the other."""
    return action.id, action.region, action.slot, action.direction or action.thing


def _relation(earlier: Sequence[Action], later: Reading, budget: int) -> Literal["adds", "replaces", "unclear"]:
    """Returns what a later post does to the actions that were posted before it."""
    actions = later.actions
    if not earlier or not actions:
        return "adds"
    shared = Counter(map(signature, earlier)) & Counter(map(signature, actions))
    repeated = sum(shared.values())
    same_target = any(region or direction for _, region, _, direction in shared)
    first = actions[0].number
    fits = len(earlier) + len(actions) <= budget
    if later.follow_up == "replaces" and (first == 1 or len(actions) >= len(earlier)):
        return "replaces"
    if first is not None and first > len(earlier):
        return "adds"
    if (
        later.follow_up != "adds"
        and 2 * repeated > len(earlier)
        and len(actions) >= len(earlier) - 1
        and (same_target or not fits)
    ):
        return "replaces"
    renumbered = first is not None and first > 1
    if later.follow_up == "replaces" or renumbered or same_target:
        return "unclear"
    return "adds" if fits or later.follow_up == "adds" or (first is None and len(actions) < 3) else "unclear"


def _changes_single_orders(earlier: Sequence[Action], later: Reading, pack: Pack) -> bool:
    """Returns whether a later post takes back orders that it points to, and is no whole new list."""
    if not earlier or len(later.actions) >= max(2, len(earlier)):
        return False
    lines = retractions(later, pack)
    return bool(lines and orders_taken_back(earlier, later, lines))


def _posts_in_force(posts: Sequence[TurnPost], budget: int, pack: Pack) -> list[tuple[TurnPost, bool]]:
    """Returns the posts that were not superseded, each with whether its actions take slots."""
    in_force: list[tuple[TurnPost, bool]] = []
    for post in posts:
        readings = (other.before_edit or other.reading for other, counted in in_force if counted)
        earlier = [action for reading in readings for action in reading.actions]
        apart = post.late or post.withdrawn or post.may_be_quoted
        later = post.before_edit or post.reading
        adds = apart or _changes_single_orders(earlier, later, pack)
        relation = "adds" if adds else _relation(earlier, later, budget)
        if relation == "replaces" and post.reading.is_unsure:
            relation = "unclear"
        if relation == "replaces":
            in_force = [(other, counted) for other, counted in in_force if other.withdrawn]
            message = "This post restates the list, so it replaces the earlier one."
            post = replace(post, faults=(*post.faults, Finding("post-superseded", "info", message, post=post.id)))
        elif relation == "unclear":
            message = "It is unclear whether this later post adds to the turn or replaces actions of the earlier one."
            doubt = Finding("posts-unclear", "warning", message, effect=Verdict.GM_DECIDES, post=post.id)
            post = replace(post, faults=(*post.faults, doubt))
        in_force.append((post, (relation != "unclear" or "posts-unclear" in post.waived) and not apart))
    return in_force


def _entry(number: int, index: int, post: TurnPost, counted: bool, pack: Pack) -> Entry:
    action, cover = post.reading.actions[index], pack.actions[SECRET] if index in post.covered else None
    rule = pack.actions[action.id].for_choice(action.thing)
    return Entry(number, action, rule, post, counted, cover, private=index in (post.private or ()))


def _decided_actions(finding: Finding, post: TurnPost, own: Sequence[Entry]) -> tuple[int, ...]:
    """Returns the numbers of the actions that a finding on a post decides. A doubt on private text spares the rest."""
    of_private = post.private is not None and post.edit and post.edit.may_be_private and finding is post.edit.finding
    return tuple(entry.number for entry in own if finding.effect and (entry.private or not of_private))


def _taken_back(post: TurnPost, earlier: Sequence[Entry], own: Sequence[Entry], pack: Pack) -> Iterator[Finding]:
    """Yields a question on each order that a post may take back, or one on the post if it points to none."""
    lines = retractions(post.reading, pack)
    meant = [earlier[at] for at in orders_taken_back([entry.action for entry in earlier], post.reading, lines)]
    # "Cancel the raid" may itself have been read as a raid.
    kinds, places = {signature(entry.action) for entry in meant}, {line.place for line in lines}
    echoes = [entry for entry in own if entry.action.place in places and signature(entry.action) in kinds]
    said = " ".join(line.text for line in lines) if post.private is None and not post.withheld else ""
    quote = f": “{said}”" if said else "."
    for entry in meant:
        message = f"A later post may take this order back, or replace it{quote}"
        yield Finding(TAKEN_BACK, "warning", message, (entry.number,), Verdict.GM_DECIDES)
    for entry in echoes:
        message = "These words may only take an earlier order back, and give no new one."
        yield Finding(TAKEN_BACK, "warning", message, (entry.number,), Verdict.GM_DECIDES)
    if lines and not meant:
        message = f"This post may take back an earlier order, which the GM would then rule invalid{quote}"
        yield Finding(TAKEN_BACK, "warning", message, post=post.id)


def make_turn(
    pack: Pack,
    realm: Realm,
    round_: int | None,
    closed: bool,
    posts: Sequence[TurnPost],
    rulings: Sequence[Ruling] = (),
) -> Turn:
    """Returns the turn that a player's posts make, with their actions numbered straight through."""
    turn = Turn(pack, realm, round_, closed, rulings=rulings)
    in_force = _posts_in_force(posts, turn.budget, pack)
    entries: list[Entry] = []
    findings: list[Finding] = []
    for post, counted in in_force:
        actions = () if post.withdrawn else post.reading.actions
        own = [_entry(len(entries) + n + 1, n, post, counted, pack) for n in range(len(actions))]
        if entries and counted:
            asked = {number for finding in findings if finding.code == TAKEN_BACK for number in finding.actions}
            findings += [f for f in _taken_back(post, entries, own, pack) if asked.isdisjoint(f.actions)]
        entries += own
        findings += [replace(finding, actions=_decided_actions(finding, post, own)) for finding in post.findings]
    return replace(turn, posts=[post for post, _ in in_force if not post.withdrawn], entries=entries, findings=findings)
