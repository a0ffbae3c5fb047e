"""What a GM's house rules make of a shipped pack."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from engine.rules.house_rules.actions import add_action, change_action, remove_action
from engine.rules.house_rules.attributes_titles_items import change_attribute, change_item, change_title
from engine.rules.house_rules.change import Change, Mistake
from engine.rules.house_rules.settings import change_setting
from engine.rules.pack import Pack

_APPLY: Mapping[str, Callable[[Pack, Change], Pack]] = {
    "attribute": change_attribute,
    "add_action": add_action,
    "action": change_action,
    "remove_action": remove_action,
    "title": change_title,
    "item": change_item,
    "setting": change_setting,
}


# Readings are cached by a pack's identity, so the same changes must give the very same pack.
@lru_cache(maxsize=2048)
def _with_change(pack: Pack, change: Change) -> Pack:
    try:
        return _APPLY[change.kind](pack, change)
    except Mistake as mistake:
        mistake.change = change
        raise


@lru_cache(maxsize=32)
def _joined(stretches: tuple[tuple[int, Pack], ...]) -> Pack:
    """Returns one pack for the game, from the pack of each stretch of rounds with the stretch's first round."""
    return replace(stretches[0][1], later=dict(stretches)) if stretches[1:] else stretches[0][1]


def with_house_rules(pack: Pack, changes: Sequence[Change]) -> Pack:
    """Returns the pack with the changes applied: in the order of their rounds, and within a round as written."""
    stretches = {1: pack}
    for change in sorted(changes, key=lambda change: change.from_round):
        stretches[change.from_round] = pack = _with_change(pack, change)
    return _joined(tuple(stretches.items()))
