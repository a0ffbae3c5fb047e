"""Matches rolls to actions: by link, then by label, total, modifier and order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from engine.dice.copies import roll_result
from engine.dice.log import DiceLog, LoggedRoll
from engine.dice.tracing import label_fault
from engine.evidence.copies import Address
from engine.turns.turn import Entry, Turn
from grammar.dice_posts.labels import Label, read_label
from grammar.lexer.vocabulary import OTHER

# The rolls that each action may take, by its number.
_Pools = dict[int, list[LoggedRoll]]
_ENOUGH, _ANY = 4, -99
_DIRECTIONS = frozenset(("north", "south", "east", "west", "northeast", "northwest", "southeast", "southwest"))


@dataclass
class Match:
    """The `roll` that was found for an action, and the `earlier` attempts at it.

    `shared_with` is the action with a better claim to the roll; `unstored` are links to posts not stored. `relabelled`
    is a roll that an edit of labels has given to the action or taken from it. `suspect` is an earlier roll whose label
    was edited before any copy was made.
    """

    roll: LoggedRoll | None = None
    linked: bool = False
    shared_with: int | None = None
    earlier: list[LoggedRoll] = field(default_factory=list)
    unstored: list[Address] = field(default_factory=list)
    empty_posts: list[str] = field(default_factory=list)
    relabelled: LoggedRoll | None = None
    suspect: LoggedRoll | None = None


def _versions(entry: Entry) -> list[Entry]:
    """Returns an action as it is and, if the GM has amended it, as it was. The player's label may fit either."""
    own = entry.action
    posted = (old for old in entry.post.amended if old.place == own.place and own.clause in (None, old.clause))
    return [entry, *(replace(entry, action=old) for old in posted if own.by_gm)]


def _own_label(entry: Entry, turn: Turn) -> Label:
    return read_label(entry.action.wording, turn.pack.vocabulary)


def _contradicts(label: Label, entry: Entry, turn: Turn) -> bool:
    action, own = entry.action, _own_label(entry, turn)
    ways, own_ways = label.stems & _DIRECTIONS, own.stems & _DIRECTIONS
    return bool(
        (label.actions and action.id not in label.actions and action.id != OTHER)
        or (label.region and action.region and label.region != action.region)
        or (label.slot and action.slot and label.slot != action.slot)
        or (label.resists and not own.resists)
        or (label.round is not None and turn.round is not None and label.round > turn.round)
        or (ways and own_ways and ways != own_ways)
    )


def _fit(logged: LoggedRoll, entry: Entry, turn: Turn) -> int:
    """Scores how well a roll fits an action. `_ENOUGH` is one good sign: the action's name, its region or its total."""
    action, label, roll = entry.action, logged.label, logged.roll
    score, usual_dice = turn.score(entry.attribute)[0], (turn.pack.settings.dice, turn.pack.settings.improved_dice)
    return (
        4 * (action.id in label.actions)
        + 4 * (label.region is not None and label.region == action.region)
        + 2 * (label.slot is not None and label.slot == action.slot)
        + 2 * (label.number is not None and label.number == (action.number or entry.number))
        + 2 * (label.attribute is not None and label.attribute == entry.attribute)
        + min(2, len(label.stems & _own_label(entry, turn).stems))
        + 4 * (action.claimed_total is not None and action.claimed_total in (roll.total, roll.corrected_total))
        + (score is not None and 0 <= roll.modifier - score <= 2)
        + (score == roll.modifier)
        - 4 * (roll.dice not in usual_dice and action.id not in label.actions)
        - 12 * _contradicts(label, entry, turn)
    )


def _same_attempt(earlier: LoggedRoll, entry: Entry, used: LoggedRoll, turn: Turn) -> bool:
    """Whether an unused roll was made for this very action, and not for one that the player dropped."""
    label, other_words = earlier.label, earlier.label.stems - used.label.stems
    if entry.action.id not in label.actions or _contradicts(label, entry, turn):
        return False
    if label.region or (entry.action.region and used.label.region):
        return label.region in (entry.action.region, used.label.region) or (label.region is None and not other_words)
    return not other_words - _own_label(entry, turn).stems


def _may_be_attempt(earlier: LoggedRoll, entry: Entry, used: LoggedRoll, turn: Turn) -> bool:
    """Whether a roll whose label names no action has this one's dice and modifier."""
    alike = (earlier.roll.dice, earlier.roll.modifier) == (used.roll.dice, used.roll.modifier)
    return alike and not earlier.label.actions and not _contradicts(earlier.label, entry, turn)


class _Matcher:
    """Matches one turn's rolls. With `first_labels`, it does so as if no label had been edited."""

    def __init__(self, turn: Turn, log: DiceLog, own: Sequence[LoggedRoll], first_labels: bool = False) -> None:
        self.turn, self.log, self.first_labels = turn, log, first_labels
        self.attempts = self._labelled(own)
        self.own = [roll for roll in self.attempts if not roll.struck]
        self._fits: dict[tuple[int, str, int], int] = {}
        self.entries = [
            entry
            for entry in turn.entries
            if not (entry.secret_cover and entry.action.by_gm)
            and (entry.rule.rolled or (entry.rule.id == OTHER and entry.action.links))
        ]
        self.matches = {entry.number: Match() for entry in self.entries}
        self.taken: dict[LoggedRoll, int] = {}

    def _labelled(self, rolls: Iterable[LoggedRoll]) -> list[LoggedRoll]:
        return [roll.as_first_seen if self.first_labels else roll for roll in rolls]

    def _fit(self, roll: LoggedRoll, entry: Entry) -> int:
        if (key := (entry.number, roll.post, roll.index)) not in self._fits:
            self._fits[key] = max(_fit(roll, each, self.turn) for each in _versions(entry))
        return self._fits[key]

    def _cited_rolls(self, links: Iterable[str], positions: Iterable[int], match: Match) -> list[LoggedRoll]:
        """Returns the rolls of the posts cited, and notes in `match` the posts that are not stored or have none."""
        posts = []
        for address in map(self.log.address, links):
            if address.post in self.log.posts:
                posts.append(str(address.post))
            elif address.post is not None:
                match.unstored.append(address)
        for position in positions:
            at = self.log.posts_at(position)
            posts += [post for post in at if any(self.log.is_own(r, self.turn.realm) for r in self.log.rolls_in(post))]
            if not at and self.log.threads:
                match.unstored.append(Address(None, position=position))
        match.empty_posts += [post for post in posts if not self.log.rolls_in(post)]
        return self._labelled(roll for post in dict.fromkeys(posts) for roll in self.log.rolls_in(post))

    def _citations(self) -> tuple[_Pools, _Pools]:
        """Returns the rolls that each action's line cites, and for a line that gives none, those that its post does."""
        by_line, by_post, of_post = {}, {}, dict[str, tuple[list[LoggedRoll], Match]]()
        for entry in self.entries:
            match, post, reading = self.matches[entry.number], entry.post.id, entry.post.reading
            by_line[entry.number] = self._cited_rolls(entry.action.links, entry.action.dice_posts, match)
            if not (by_line[entry.number] or match.unstored or entry.action.roll):
                if post not in of_post:
                    of_post[post] = self._cited_rolls(reading.links, reading.dice_posts, cited := Match()), cited
                by_post[entry.number], cited = of_post[post]
                match.unstored += cited.unstored
                match.empty_posts += cited.empty_posts
        return by_line, by_post

    def _assign(
        self, pools: _Pools, least: int, linked: bool, only: Callable[[LoggedRoll, Entry], bool] = lambda _, __: True
    ) -> None:
        """Gives actions that have no roll a free one from their pool: best fits first, and among equals in order."""
        pairs = [
            (-fit, entry.number, order, roll)
            for entry in self.entries
            if self.matches[entry.number].roll is None
            for order, roll in enumerate(pools.get(entry.number, ()))
            if only(roll, entry) and (fit := self._fit(roll, entry)) >= least
        ]
        for _, number, _, roll in sorted(pairs, key=lambda pair: pair[:3]):
            match = self.matches[number]
            if match.roll is None and roll not in self.taken:
                match.roll, match.linked, self.taken[roll] = roll, linked, number

    def match(self) -> dict[int, Match]:
        """Returns each action's match, by its number. The passes go from the surest evidence to the weakest."""
        by_line, by_post = self._citations()
        own = {e.number: self.own for e in self.entries if not e.action.roll and not self.matches[e.number].unstored}
        uncited = {number: pool for number, pool in own.items() if not by_line[number]}
        typed = {entry.number: self.own for entry in self.entries if entry.action.roll and not by_line[entry.number]}
        self._assign(by_line, 0, linked=True, only=lambda roll, _: self.log.is_own(roll, self.turn.realm))
        self._assign(by_post, _ENOUGH, linked=True)
        # A wrong link pasted by mistake is no fault if the roll that the player reports is there.
        self._assign(own, 2 * _ENOUGH, linked=False, only=lambda roll, e: roll.roll.total == e.action.claimed_total)
        self._assign(by_line, 0, linked=True)
        self._assign(uncited, _ENOUGH + 2, linked=False)
        self._assign(typed, 2 * _ENOUGH, linked=False, only=lambda roll, entry: roll.post != entry.post.id)
        self._assign(by_line, _ANY, linked=True, only=self._could_be)
        self._assign(by_post, 0, linked=True)
        sharing = {entry.number for entry in self.entries if self._taken_roll(entry, by_line)}
        self._assign({number: pool for number, pool in own.items() if number not in sharing}, _ENOUGH, linked=False)
        self._assign(uncited, 2, linked=False, only=lambda roll, _: not roll.label.actions)
        for entry in self.entries:
            match = self.matches[entry.number]
            if match.roll is not None:
                if not self.turn.realm.played_by_gm:
                    self._note_attempts(entry, match, match.roll)
            elif roll := self._taken_roll(entry, by_line):
                match.roll, match.linked, other = roll, True, self.turn.entries[self.taken[roll] - 1]
                # A late repeat of an action may of course cite that action's roll.
                match.shared_with = other.number if other.counted and entry.counted else None
        return self.matches

    def _could_be(self, roll: LoggedRoll, entry: Entry) -> bool:
        """Whether the link, or the link and the total, point at this roll alone. Then its label does not matter."""
        return entry.action.claimed_total == roll.roll.total or len(self.log.rolls_in(roll.post)) == 1

    def _taken_roll(self, entry: Entry, cited: _Pools) -> LoggedRoll | None:
        """Returns a roll that an action cites as its own, but that has been given to an action already."""
        return next((roll for roll in cited[entry.number] if roll in self.taken and self._could_be(roll, entry)), None)

    def _note_attempts(self, entry: Entry, match: Match, used: LoggedRoll) -> None:
        """Notes the unused rolls that were, or may have been, earlier attempts at an action."""
        for roll in (roll for roll in self.attempts if roll not in self.taken):
            withdrawn, is_later = roll.struck or roll.lost, roll.order > used.order
            if is_later and not (roll.post == used.post and (roll.fault or withdrawn)):
                continue
            unnamed = (withdrawn or not roll.seen_unedited) and _may_be_attempt(roll, entry, used, self.turn)
            if (unnamed and withdrawn) or any(_same_attempt(roll, each, used, self.turn) for each in _versions(entry)):
                match.earlier.append(roll)
            elif unnamed and (roll.roll.total or 0) < ((match.suspect or used).roll.total or 0):
                match.suspect = roll


def _hold_to_first_labels(match: Match, first: Match) -> None:
    """Adds what the labels showed before they were edited."""
    for roll in first.earlier:
        if roll != match.roll and roll not in match.earlier:
            match.earlier.append(replace(roll, fault=roll.fault or label_fault(roll.first_label)))
    if first.roll is None:
        match.relabelled = match.roll if match.roll and match.roll.is_relabelled and match.roll.first_label else None
    elif match.roll is None or roll_result(first.roll.roll) != roll_result(match.roll.roll):
        match.relabelled = first.roll


def match_rolls(turn: Turn, log: DiceLog, rolls: Iterable[LoggedRoll]) -> dict[int, Match]:
    """Returns each rolled action's match, by its number. `rolls` are the player's own of the round."""
    inline = {post.id for post in turn.posts if any(action.roll for action in post.reading.actions)}
    unused = (roll for roll in rolls if roll.id not in log.used)
    own = [roll for roll in unused if roll.post not in inline or roll.fault]
    matches = _Matcher(turn, log, own).match()
    if any(roll.is_relabelled for roll in own):
        for number, first in _Matcher(turn, log, own, first_labels=True).match().items():
            _hold_to_first_labels(matches[number], first)
    return matches
