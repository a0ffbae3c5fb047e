"""A player's turn: the posts that make it up, and their actions as one list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from engine.evidence.edits import Edit
from engine.evidence.history import Sighting
from engine.findings import Finding
from engine.ledger.realm import Realm
from engine.rules.pack import PLAIN_REALM, ActionRule, Pack
from engine.rulings import Ruling, bonus_actions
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
