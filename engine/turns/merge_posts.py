"""Makes one turn of a player's posts. A later post adds to the earlier ones, replaces them, or takes orders back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from engine.findings import Finding, Verdict
from engine.ledger.realm import Realm
from engine.rules.pack import Pack
from engine.rulings import Ruling
from engine.turns.turn import TAKEN_BACK, Entry, Turn, TurnPost, signature
from grammar.lexer.cues import english_cues, stem
from grammar.lexer.vocabulary import SECRET
from grammar.lexer.words import english, lexicon
from grammar.reading import Action, Passage, Reading

_LONGEST_LINE = 400
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_NUMBERED = re.compile(rf"(?i)\b(?:action|order)\s*#?(\d)\b|\b({'|'.join(_ORDINALS)}) (?:action|order)\b")


def retractions(reading: Reading, pack: Pack) -> list[Passage]:
    """Returns the lines that may take an order back. Words like "instead" count only in a post that gives an order."""
    cues, words = english_cues("taking_back"), lexicon(pack.vocabulary).words
    short = (passage for passage in reading.passages if len(passage.text) <= _LONGEST_LINE)
    return [p for p in short if any(hit.meaning == "alone" or reading.actions for hit in cues.find(words(p.text)))]


def _numbers(text: str) -> set[int]:
    return {int(digit) if digit else _ORDINALS.index(nth.lower()) + 1 for digit, nth in _NUMBERED.findall(text)}


def _terms(text: str) -> set[str]:
    """Returns the words and region numbers by which one order can be told from another."""
    words = set(re.findall(r"[^\W\d]{3,}|\d{2,}|\d+\.\d+", text.casefold()))
    return set(map(stem, words.difference(english()["retractions"]["common_words"])))


def orders_taken_back(earlier: Sequence[Action], later: Reading, lines: Sequence[Passage]) -> list[int]:
    """Returns the indexes of the earlier orders that a later post points to.

    Its retracting `lines` do so by number or by wording, and an order of its own by having the same "Action 2" label.
    """
    relabelled = {number for action in later.actions for number in _numbers(action.text)}
    found = {at for at, action in enumerate(earlier) if _numbers(action.text) & relabelled}
    for line in lines:
        numbers, terms = _numbers(line.text), _terms(line.text)
        found |= {at for at, each in enumerate(earlier) if numbers & (_numbers(each.text) or {each.number or at + 1})}
        shared = [terms & _terms(action.own_text) for action in earlier]
        found |= {at for at, own in enumerate(shared) if own and not any(own < other for other in shared)}
    return sorted(found)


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
