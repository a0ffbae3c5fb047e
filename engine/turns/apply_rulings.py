"""Ties the GM's rulings to the lines of a turn, and applies them. Where several fit, the latest holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from engine.findings import Finding, Verdict
from engine.rules.pack import Pack
from engine.rulings import EDIT_CODES, NO_ACTION, UNPLACED, Anchor, Ruling, RulingKind, line_key
from engine.turns.amendments import amended
from engine.turns.turn import TAKEN_BACK, Entry, Turn, TurnPost, signature
from grammar.markup.body import Body, Line
from grammar.reading import Action, Passage, Reading, Role
from grammar.tagged.reader import read_post, with_orders

_ON_FINDINGS = ("waive", "uphold", "restore")


def actions_in(text: str, pack: Pack) -> tuple[Action, ...]:
    """Returns the actions of one line that the GM typed."""
    body = Body((Line("Actions:"), Line(text, by_gm=True)))
    read = () if text.casefold() == NO_ACTION else read_post(body, pack.vocabulary).actions
    sure = (replace(action, guess=None, is_unsure=False, clause=None, is_extra=False) for action in read)
    return tuple(replace(action, has_ruled_total=action.claimed_total is not None) for action in sure)


def order_name(action: Action) -> str:
    """Returns an action's kind and target. Rulings are stored with it, so its form must not change."""
    return " ".join(str(part) for part in signature(action) if part is not None)


def means_the_same(ruling: Ruling, pack: Pack, is_final: bool = False) -> bool:
    """Whether the words that the GM typed give the orders that they gave then.

    Where those were not recorded, the words must give one order or, in a round that `is_final`, any.
    """
    if ruling.kind not in ("reading", "secret") or ruling.value.casefold() == NO_ACTION:
        return True
    today = tuple(map(order_name, actions_in(ruling.value, pack)))
    if ruling.means is None:
        return bool(today) if is_final else len(set(today)) == 1
    return today == ruling.means


def passage_anchors(reading: Reading, post: str) -> Iterator[tuple[Passage, Anchor]]:
    earlier: Counter[str] = Counter()
    for passage in reading.passages:
        yield passage, Anchor(post, passage.text, earlier[key := line_key(passage.text)])
        earlier[key] += 1


def entries_on(anchor: Anchor, turn: Turn) -> list[Entry]:
    """Returns the actions that have the anchor's line, in the order in which `nth` counts them."""
    key = line_key(anchor.line or "")
    own = (entry for entry in turn.entries if entry.post.id == anchor.post and line_key(entry.action.text) == key)
    return sorted(own, key=lambda entry: entry.action.is_extra)


def action_anchor(entry: Entry, turn: Turn) -> Anchor:
    line = entry.post.id, entry.action.text
    return Anchor(*line, entry.place_among(entries_on(Anchor(*line), turn)))


def finding_anchor(finding: Finding, turn: Turn | None) -> Anchor:
    """Returns what a ruling on a finding is tied to. One on the whole round has no turn, and mostly no line."""
    if turn is None:
        return Anchor(finding.post, finding.line or finding.message)
    if finding.code in EDIT_CODES:
        return Anchor(finding.post, next((post.digest for post in turn.posts if post.id == finding.post), None))
    if finding.post or not finding.actions:
        return Anchor(finding.post, finding.line)
    return action_anchor(turn.entries[finding.actions[0] - 1], turn)


def _key(anchor: Anchor, *more: object) -> str:
    return sha256(repr((anchor.post, line_key(anchor.line or ""), anchor.nth, more)).encode()).hexdigest()[:16]


def action_key(entry: Entry, turn: Turn) -> str:
    """Returns an id that stays the same while the action's line does, wherever in the list it moves."""
    return _key(action_anchor(entry, turn), entry.action.id)


def finding_key(finding: Finding, turn: Turn | None, round_: int) -> str:
    """Returns an id that stays the same while the finding says the same of the same line."""
    return _key(finding_anchor(finding, turn), round_, turn and turn.realm.player, finding.code, finding.message)


def ways_to_settle(finding: Finding, turn: Turn | None) -> list[RulingKind]:
    """Returns the kinds of ruling that the GM may make on a finding."""
    only_a_note = finding.severity == "info" and finding.effect is None and finding.ruling is None
    earlier_text = turn is not None and any(post.before_edit for post in turn.posts if post.id == finding.post)
    ways: dict[RulingKind, bool] = {
        "waive": not only_a_note or bool(finding.subject),
        "uphold": turn is not None and finding.code != UNPLACED,
        "restore": earlier_text and finding.code in EDIT_CODES,
    }
    return [kind for kind, possible in ways.items() if possible]


def _latest(rulings: Sequence[Ruling], kinds: Sequence[str], anchor: Anchor) -> Ruling | None:
    return next((r for r in reversed(rulings) if r.kind in kinds and r.anchor.is_same_line(anchor)), None)


def _reread(reading: Reading, passage: Passage, ruling: Ruling, pack: Pack) -> Reading | None:
    """Returns the reading with the GM's actions in place of a line's, or of those of the clause in the ruling's `code`.

    Returns None if the line has no such clause. An action for `added_words` joins the line's others.
    """
    own = [action for action in reading.actions if action.place == passage.place]
    typed: Sequence[Action] = actions_in(ruling.value, pack)
    old = [action for action in own if ruling.code in (None, line_key(action.own_text))]
    if added := ruling.added_words:
        # A newer reader may find the order itself.
        old = [each for each in own if added in each.own_text and any(each.id == action.id for action in typed)]
    elif ruling.code and not old:
        return None
    clause, is_extra = (old[0].clause, old[0].is_extra) if ruling.code and old else (added, bool(added))
    links = old[0].links if old else passage.links
    if ruling.amends:
        typed = amended(old, actions_in(clause or passage.text, pack), typed)
    new = [
        replace(
            action, text=passage.text, place=passage.place, links=links, by_gm=True, clause=clause, is_extra=is_extra
        )
        for action in typed
    ]
    at = reading.actions.index(old[0]) if old else len(reading.actions)
    actions = [*reading.actions[:at], *new, *(action for action in reading.actions[at:] if action not in old)]
    role = Role.ACTION if new or len(own) > len(old) else Role.STORY
    return replace(
        reading,
        actions=tuple(sorted(actions, key=lambda action: (action.place.line, action.place.start))),
        passages=tuple(
            replace(other, role=role) if other.place == passage.place else other for other in reading.passages
        ),
        non_actions=tuple(order for order in reading.non_actions if order.place != passage.place),
        set_aside=tuple(other for other in reading.set_aside if other.place != passage.place),
    )


def _corrections(rulings: Sequence[Ruling], passage: Passage, anchor: Anchor) -> list[Ruling]:
    """Returns the corrections of a line that hold: the latest of the whole line, and the later ones of its clauses."""
    latest: dict[str | None, Ruling] = {}
    for ruling in (ruling for ruling in rulings if ruling.anchor.is_same_line(anchor)):
        if ruling.kind == "reading":
            latest = {**latest, ruling.code: ruling} if ruling.code else {None: ruling}
        elif (ruling.kind, ruling.code, passage.role) == ("waive", "unread-line", Role.ACTION):
            # The GM has said that it is no action, and that holds even if the reader would count it today.
            latest = {None: replace(ruling, code=None, value=NO_ACTION)}
    return list(latest.values())


def stale_finding(ruling: Ruling) -> Finding:
    message = (
        f"Ruling {ruling.id} was on a line that has since changed or gone, "
        "so it does not apply. Undo it, and rule again if need be."
    )
    return Finding("ruling-stale", "warning", message, line=ruling.anchor.line)


def ruling_on_edit(post: TurnPost, rulings: Sequence[Ruling]) -> RulingKind | None:
    ruling = _latest(rulings, _ON_FINDINGS, Anchor(post.id, post.digest)) if post.digest else None
    return ruling.kind if ruling else None


def post_as_ruled(post: TurnPost, rulings: Sequence[Ruling], pack: Pack, is_final: bool) -> TurnPost:
    """Returns the post with its text restored, its readings corrected and its lateness forgiven, as the GM ruled."""
    own = [ruling for ruling in rulings if ruling.anchor.post == post.id]
    reading = (post.before_edit if ruling_on_edit(post, own) == "restore" else None) or post.reading
    for passage, anchor in passage_anchors(reading, post.id) if own else ():
        for ruling in _corrections(own, passage, anchor):
            if means_the_same(ruling, pack, is_final) and (corrected := _reread(reading, passage, ruling, pack)):
                old = (action for action in reading.actions if ruling.amends and action not in corrected.actions)
                post = replace(post, amended=(*post.amended, *old))
                reading = with_orders(corrected, pack.vocabulary)
            else:
                post = replace(post, unplaced=(*post.unplaced, ruling))
    last = {ruling.code: ruling.kind for ruling in own if ruling.code}
    waived = frozenset(code for code, kind in last.items() if kind == "waive")
    late = post.late and not waived & {"posted-after-close", "page-missing"}
    quoted = last.get("quote-unclear") == "uphold" and any(fault.code == "quote-unclear" for fault in post.faults)
    return replace(post, reading=reading, late=late, waived=waived, withdrawn=post.withdrawn or quoted)


def with_secrets_revealed(turn: Turn) -> Turn:
    """Returns the turn with what the GM has entered for its secret actions."""
    entries = list(turn.entries)
    for index, entry in enumerate(turn.entries):
        ruling = _latest(turn.rulings, ("secret",), action_anchor(entry, turn)) if entry.secret else None
        for meant in actions_in(ruling.value, turn.pack)[:1] if ruling else ():
            stub = entry.action
            action = replace(meant, text=stub.text, place=stub.place, attribute=stub.attribute, by_gm=True)
            action = replace(action, clause=stub.clause, is_extra=stub.is_extra)
            entries[index] = replace(entry, action=action, rule=turn.pack.actions[action.id], secret_cover=entry.rule)
    return replace(turn, entries=entries)


def ruled_verdict(entry: Entry, turn: Turn) -> Ruling | None:
    return _latest(turn.rulings, ("verdict",), action_anchor(entry, turn)) if turn.rulings else None


def _upheld(finding: Finding, ruling: Ruling) -> Finding:
    if finding.code == "lost-contest":
        return replace(finding, effect=Verdict.FAILURE, ruling=ruling)
    if finding.change == "story":
        finding = replace(finding, message="The post was edited after the close, and the GM has ruled it void.")
    if finding.code == TAKEN_BACK:
        said, colon, quote = finding.message.partition(":")
        said = said.replace("may take", "takes").replace("or replace it", "or replaces it").replace("may only", "only")
        finding = replace(finding, message=said + colon + quote)
    voids = finding.effect in (Verdict.GM_DECIDES, Verdict.PENDING) or finding.code in EDIT_CODES
    return replace(finding, effect=Verdict.INVALID if voids else finding.effect, ruling=ruling)


def finding_as_ruled(finding: Finding, turn: Turn) -> Finding:
    """Returns a finding as the rulings leave it. It has no effect on an action whose verdict the GM has given."""
    if not turn.rulings:
        return finding
    on_code = [r for r in turn.rulings if r.code == finding.code and (not r.value or finding.is_told_by(r.value))]
    ruling = _latest(on_code, _ON_FINDINGS, finding_anchor(finding, turn))
    if ruling and finding.code in EDIT_CODES:
        finding = replace(finding, actions=tuple(e.number for e in turn.entries if e.post.id == finding.post))
    given = {number: ruled_verdict(turn.entries[number - 1], turn) for number in finding.actions}
    if ruling and ruling.kind == "uphold":
        overruled = [number for number, verdict in given.items() if verdict and verdict.id > ruling.id]
        if len(overruled) < max(1, len(given)):
            return _upheld(replace(finding, actions=tuple(n for n in finding.actions if n not in overruled)), ruling)
        ruling = None
    if ruling is None and not (given and all(given.values())):
        return replace(finding, actions=tuple(number for number in finding.actions if not given[number]))
    return replace(finding, severity="info", effect=None, ruling=ruling or given[finding.actions[0]])


def with_slots_freed(turn: Turn) -> Turn:
    """Returns the turn in which an order that may be taken back takes no slot, until the GM says that it stands."""
    ruled = (finding_as_ruled(finding, turn) for finding in turn.findings if finding.code == TAKEN_BACK)
    freed = {number for finding in ruled if finding.effect for number in finding.actions}
    return replace(turn, entries=[replace(e, counted=False) if e.number in freed else e for e in turn.entries])


def round_finding_as_ruled(finding: Finding, round_: int, rulings: Sequence[Ruling]) -> Finding:
    """Returns a finding on the whole round as the rulings leave it. A waiver lasts while it says the same."""
    on_code = [r for r in rulings if (r.round, r.player, r.code) == (round_, None, finding.code)]
    on_code = [r for r in on_code if not (r.value and finding.subject) or r.value == finding.subject]
    ruling = _latest(on_code, ("waive",), finding_anchor(finding, None))
    return replace(finding, severity="info", effect=None, ruling=ruling) if ruling else finding
