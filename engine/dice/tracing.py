"""Follows each roll of a post through the post's copies, and says what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from engine.dice.copies import PostState, roll_result
from engine.pairing import pair_up
from engine.rules.pack import Pack
from grammar.dice_posts.labels import Label, read_label
from grammar.reading import Roll

_MAY_BE_HARMLESS = "That may be only because one copy is a guest's, pasted or undated."
# What makes two rolls the same one, surest first. The last takes whatever is left.
_LIKENESSES = (lambda roll: (roll_result(roll), roll.label), roll_result, lambda roll: roll.label, lambda _: None)


@dataclass(frozen=True)
class RollFault:
    """How a roll changed or vanished. It is `sure` unless a change of viewer or route could explain it."""

    sentence: str
    sure: bool = True


_IN_ONE_COPY = RollFault(f"One copy of the roll's post shows the roll, and another does not. {_MAY_BE_HARMLESS}", False)


@dataclass(eq=False)
class Trace:
    """One roll, as it was `first` and last seen. `shown` are the indexes of the states that show it.

    `place` is its position in the last of those. `lost` is whether a result that was once seen is no longer there.
    """

    first: Roll
    roll: Roll
    shown: list[int]
    place: int
    faults: list[RollFault] = field(default_factory=list)
    lost: bool = False

    @property
    def fault(self) -> RollFault | None:
        return max(self.faults, key=lambda fault: fault.sure, default=None)


def _change_fault(trace: Trace, roll: Roll, old: PostState, new: PostState) -> RollFault:
    was, when = trace.roll, "in an earlier copy" if trace.lost else "when first seen"
    is_same_roll = was.label == roll.label or old.would_show(new) or new.would_show(old)
    start = f"The roll is {roll} = {roll.total}, but"
    if is_same_roll and old.is_comparable(new):
        return RollFault(f"{start} {when} it was {was} = {was.total}.")
    return RollFault(f"{start} another copy has {was} = {was.total}. {_MAY_BE_HARMLESS}", sure=False)


def _follow_rolls(states: Sequence[PostState]) -> list[Trace]:
    traces: list[Trace] = []
    for number, state in enumerate(states):
        pairs = pair_up(state.post.rolls, [trace.roll for trace in traces], *_LIKENESSES)
        for place, roll in enumerate(state.post.rolls):
            if place not in pairs:
                traces.append(Trace(roll, roll, [number], place))
                continue
            trace = traces[pairs[place]]
            if roll_result(roll) != roll_result(trace.roll):
                trace.faults.insert(0, _change_fault(trace, roll, states[trace.shown[-1]], state))
                trace.lost = True
            trace.roll, trace.place = roll, place
            trace.shown.append(number)
    return traces


def _is_for_another(old: Label, new: Label) -> bool:
    """Whether a new label names another action or region. A first label does not: the roll could serve any already."""
    other_action = bool(old.actions and new.actions) and not old.actions & new.actions
    return other_action or (old.region is not None and new.region not in (None, old.region))


def _serves_otherwise(old: Label, new: Label) -> bool:
    """Whether a roll that is no action's, such as one to resist, would be taken for another purpose."""
    if old.resists or new.resists:
        return (old.resists, old.actions, old.region) != (new.resists, new.actions, new.region)
    return not old.actions and old.attribute is not None and new.attribute not in (None, old.attribute)


def _note_label(trace: Trace, states: Sequence[PostState], pack: Pack, in_dice_thread: bool) -> None:
    old, new = (read_label(roll.label, pack.vocabulary) for roll in (trace.first, trace.roll))
    first, last = states[trace.shown[0]], states[trace.shown[-1]]
    if _is_for_another(old, new):
        sure = first.is_comparable(last)
    elif in_dice_thread and _serves_otherwise(old, new):
        sure = bool(trace.first.label) and first.would_show(last) and last.would_show(first)
    else:
        return
    trace.faults.append(label_fault(trace.first.label, sure))


def label_fault(first_label: str, sure: bool = False) -> RollFault:
    label = f"was labelled “{first_label}”" if first_label else "had no label"
    return RollFault(f"When first seen, with its result, the roll {label}.", sure)


def _note_order(traces: Sequence[Trace], states: Sequence[PostState]) -> None:
    """Faults rolls with one label that have changed places, since only their order says which is for what."""
    latest: dict[str, Trace] = {}
    for trace in (trace for trace in traces if trace.shown[-1] == len(states) - 1 and not trace.shown[0]):
        before = latest.setdefault(trace.roll.label, trace)
        if before.place > trace.place and before.first.label == trace.first.label:
            fault = RollFault("The post's rolls have changed places.", states[0].is_comparable(states[-1]))
            before.faults.append(fault)
            trace.faults.append(fault)
        else:
            latest[trace.roll.label] = trace


def trace_rolls(states: Sequence[PostState], pack: Pack, in_dice_thread: bool) -> list[Trace]:
    """Returns every roll that any copy shows, in the order in which they were first seen."""

    @cache
    def surely_lack(lacking: range, shown: tuple[int, ...]) -> bool:
        return any(states[one].would_show(states[other]) for one in lacking for other in shown)

    traces, struck = _follow_rolls(states), set(map(roll_result, states[-1].post.struck))
    for trace in traces:
        before, after = range(trace.shown[0]), range(trace.shown[-1] + 1, len(states))
        if before and in_dice_thread and trace.first.printed:
            added = RollFault("The roll was not in its post when that was first seen.")
            trace.faults.append(added if surely_lack(before, tuple(trace.shown)) else _IN_ONE_COPY)
        if after:
            how = "struck" if roll_result(trace.roll) in struck else "edited"
            gone = RollFault(f"The roll has been {how} out of its post.")
            trace.faults.append(gone if surely_lack(after, tuple(trace.shown)) else _IN_ONE_COPY)
            trace.lost = True
        if trace.first.label != trace.roll.label:
            _note_label(trace, states, pack, in_dice_thread)
    if in_dice_thread:
        _note_order(traces, states)
    return traces
