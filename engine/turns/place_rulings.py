"""Finds the action that each ruling was on, though its line may be read otherwise today.

A ruling that cannot be placed for sure does not apply. It comes back to the GM, who confirms it or lets it go.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.findings import Finding, Verdict
from engine.rules.pack import Pack
from engine.rulings import NOT_ON_AN_ACTION, UNPLACED, Anchor, Ruling, line_key
from engine.turns.apply_rulings import (
    action_anchor,
    actions_in,
    entries_on,
    means_the_same,
    order_name,
    passage_anchors,
    ruled_verdict,
    stale_finding,
)
from engine.turns.turn import Entry, Turn

_ON_ACTIONS = ("verdict", "secret", "found", "army")


def _name(entry: Entry) -> str:
    return "secret" if entry.secret else order_name(entry.as_read or entry.action)


def orders_on(anchor: Anchor, turn: Turn) -> tuple[str, ...]:
    """Returns what the anchor's line is read as today, for a new ruling to record."""
    return tuple(map(_name, entries_on(anchor, turn)))


def _holds(text: str, part: str) -> bool:
    return f" {line_key(part)} " in f" {line_key(text)} "


def _is_in_post(anchor: Anchor, turn: Turn) -> bool:
    """Whether the post still has the anchor's words, however it is cut into lines and sentences."""
    passages = (passage for post in turn.posts if post.id == anchor.post for passage in post.reading.passages)
    return _holds(" ".join(line_key(passage.text) for passage in passages), anchor.line or "")


def _entries_near(anchor: Anchor, turn: Turn) -> list[Entry]:
    """Returns the actions that have the anchor's line or, if none has, those that share its words."""
    line, own = anchor.line or "", (entry for entry in turn.entries if entry.post.id == anchor.post)
    return sorted(entries_on(anchor, turn), key=lambda entry: entry.number) or [
        entry
        for entry in own
        if any(_holds(text, line) or _holds(line, text) for text in (entry.action.text, *entry.action.more))
    ]


def _is_on_an_action(ruling: Ruling, turn: Turn) -> bool:
    if ruling.read_as is not None or ruling.kind in _ON_ACTIONS:
        return ruling.read_as != ()
    if ruling.kind not in ("waive", "uphold") or ruling.code in NOT_ON_AN_ACTION or not ruling.anchor.line:
        return False
    return ruling.code == "reading-guessed" or bool(entries_on(ruling.anchor, turn))


def _is_unambiguous(anchor: Anchor, entries: Sequence[Entry], turn: Turn) -> bool:
    """Whether no reader is likely to have had another order in the anchor's place.

    That is so if the line has one order only, or if the rulings on it show that it had as many as it has today.
    """
    main, key = [entry for entry in entries if not entry.action.is_extra], line_key(anchor.line or "")
    unrecorded = (r for r in turn.rulings if r.read_as is None and r.anchor.has_words_of(anchor))
    had = 1 + max(ruling.anchor.nth for ruling in unrecorded)
    is_alone = anchor.nth < len(main) and len(set(map(_name, main))) == 1
    copies = sum(line_key(passage.text) == key for passage in entries[0].post.reading.passages)
    if had > len(entries) or copies > len({entry.action.place for entry in entries}):
        return False
    # The words of a tagged line decide its kind, and the weights only whether it counts.
    return (is_alone or had == len(entries)) and not any(
        action.follows_mention or (action.is_unsure and (action.clause or not turn.pack.attributes))
        for action in (entry.action for entry in entries[: anchor.nth + 1])
    )


def _entry_of(ruling: Ruling, turn: Turn, is_final: bool) -> Entry | None:
    """Returns the action that a ruling is on, if that is sure."""
    entries, nth = entries_on(ruling.anchor, turn), ruling.anchor.nth
    if not means_the_same(ruling, turn.pack, is_final):
        return None
    if ruling.read_as is None:
        return (
            entries[nth] if nth < len(entries) and (is_final or _is_unambiguous(ruling.anchor, entries, turn)) else None
        )
    name = ruling.read_as[nth]
    alike = [entry for entry in entries if _name(entry) == name]
    return alike[ruling.read_as[:nth].count(name)] if len(alike) >= ruling.read_as.count(name) else None


def _has_lapsed(ruling: Ruling, turn: Turn) -> bool:
    """Whether a ruling on a finding has gone with its line, which the player has changed or the GM has corrected."""
    later = (other for other in turn.rulings if other.kind == "reading" and other.id > ruling.id)
    is_corrected = any(other.anchor.has_words_of(ruling.anchor) for other in later)
    return ruling.kind in ("waive", "uphold") and (is_corrected or not _is_in_post(ruling.anchor, turn))


def _lines_cut_otherwise(turn: Turn) -> Iterator[Ruling]:
    """Yields the rulings on how a line is read whose words are no longer one line, or are nowhere."""
    anchors = [anchor for post in turn.posts for _, anchor in passage_anchors(post.reading, post.id)]
    for ruling in turn.rulings:
        is_lost = ruling.is_on_reading and not any(map(ruling.anchor.is_same_line, anchors))
        if is_lost and (ruling.kind == "reading" or _entries_near(ruling.anchor, turn)):
            yield ruling


def _title(ruling: Ruling) -> str:
    words = ruling.added_words or ruling.code
    titles = {
        "verdict": f"the verdict “{ruling.value}”",
        "reading": f"“{words}” means “{ruling.value}”" if words else f"the line means “{ruling.value}”",
        "secret": "what the secret action is",
        "found": "what was found",
        "army": "the corrected army",
        "waive": "letting a fault pass",
        "uphold": "that a fault stands",
    }
    return f"{ruling.id} ({titles[ruling.kind]})"


def _label(entry: Entry) -> str:
    action = entry.action
    target = action.thing or action.direction or ".".join(str(n) for n in (action.region, action.slot) if n is not None)
    return f"action {entry.number}, {entry.rule.name}" + (f" ({target})" if target else "")


def _what_changed(ruling: Ruling, entries: Sequence[Entry], pack: Pack) -> str:
    if not means_the_same(ruling, pack):
        meant = " and ".join(f"“{order_name(action)}”" for action in actions_in(ruling.value, pack))
        return f"Your words are now read as {meant or 'no action'}."
    today = f"line is now read as {'; '.join(map(_label, entries)) or 'no action'}."
    if ruling.read_as:
        return f"It was on “{ruling.read_as[ruling.anchor.nth]}”, and the {today}"
    return f"The {today}" + (" Which of its orders you ruled on is not sure." if entries else "")


def _choices(ruling: Ruling, entries: Sequence[Entry], pack: Pack) -> tuple[tuple[int, str], ...]:
    if not means_the_same(ruling, pack):
        if not actions_in(ruling.value, pack):
            return ()
        if ruling.kind == "reading" and not ruling.code:
            return ((0, "That is right"),)
    return tuple((entry.number, f"It is on {_label(entry)}") for entry in entries)


def _unplaced_finding(rulings: Sequence[Ruling], turn: Turn) -> Finding:
    """Returns the question on some rulings that were all on one action, or on one line."""
    ruling, entries = rulings[-1], _entries_near(rulings[-1].anchor, turn)
    names = " and ruling ".join(map(_title, rulings))
    message = f"Held back for you to confirm: ruling {names}. {_what_changed(ruling, entries, turn.pack)}"
    numbers = tuple(entry.number for entry in entries)
    return Finding(
        UNPLACED,
        "warning",
        message,
        numbers,
        Verdict.GM_DECIDES if numbers else None,
        ruling.anchor.post,
        ruling.anchor.line,
        subject=str(ruling.id),
        choices=_choices(ruling, entries, turn.pack),
    )


def _is_let_go(ruling: Ruling, turn: Turn) -> bool:
    """Whether the GM has been told that the ruling does not apply, and has left it so."""
    waivers = (other for other in turn.rulings if other.kind == "waive" and other.id > ruling.id)
    return any(
        (other.code, other.value) == (UNPLACED, str(ruling.id))
        or (other.code, other.anchor.line) == ("ruling-stale", ruling.anchor.line)
        for other in waivers
    )


def with_rulings_placed(turn: Turn, is_final: bool) -> Turn:
    """Returns the turn with each ruling on today's place of its action, and a finding for those that have none.

    In a round that `is_final` nothing can be confirmed, so a ruling that recorded no orders keeps its place. The
    round's corrections show if that is now another action's.
    """
    placed: list[Ruling] = []
    lost = [*(ruling for post in turn.posts for ruling in post.unplaced), *_lines_cut_otherwise(turn)]
    for ruling in turn.rulings:
        if not _is_on_an_action(ruling, turn):
            placed.append(ruling)
        elif entry := _entry_of(ruling, turn, is_final):
            placed.append(replace(ruling, anchor=action_anchor(entry, turn)))
        elif not _has_lapsed(ruling, turn):
            lost.append(ruling)
    groups, findings = defaultdict(list), list(turn.findings)
    for ruling in lost:
        if _is_in_post(ruling.anchor, turn):
            groups[ruling.target].append(ruling)
        else:
            findings.append(stale_finding(ruling))
    findings += [_unplaced_finding(group, turn) for group in groups.values() if not _is_let_go(group[-1], turn)]
    return replace(turn, rulings=placed, findings=findings)


def upheld_and_gone(turn: Turn, findings: Sequence[Finding], void: set[int]) -> Iterator[Finding]:
    """Warns of each finding that the GM upheld against an action, and that is no longer made though the line stands."""
    made = {finding.ruling.id for finding in findings if finding.ruling}
    settled = (r for r in turn.rulings if r.kind in ("waive", "uphold") and r.code not in NOT_ON_AN_ACTION)
    for ruling in {(r.anchor, r.code, r.value): r for r in settled if r.anchor.line}.values():
        if ruling.kind != "uphold" or ruling.id in made or _has_lapsed(ruling, turn) or _is_let_go(ruling, turn):
            continue
        entries = entries_on(ruling.anchor, turn)[ruling.anchor.nth :][:1] or _entries_near(ruling.anchor, turn)
        is_made = any(f.code == ruling.code and e.number in f.actions for f in findings for e in entries)
        if not is_made and (free := [e for e in entries if e.number not in void and not ruled_verdict(e, turn)]):
            message = (
                f"Ruling {_title(ruling)} no longer applies, since that is not found today. "
                f"If {'; '.join(map(_label, free))} should not stand, give its verdict."
            )
            post, line = ruling.anchor.post, ruling.anchor.line
            yield Finding(UNPLACED, "warning", message, post=post, line=line, subject=str(ruling.id))
