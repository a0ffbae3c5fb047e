"""What a GM's house rules make of a shipped pack."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from engine.rules.house_rules import actions, attributes, items, tables, titles
from engine.rules.house_rules.change import Change, Mistake
from engine.rules.house_rules.effects import refuse_broken_actions
from engine.rules.house_rules.settings import change_setting
from engine.rules.pack import Pack

_APPLY: Mapping[str, Callable[[Pack, Change], Pack]] = {
    "add_attribute": attributes.add_attribute,
    "attribute": attributes.change_attribute,
    "remove_attribute": attributes.remove_attribute,
    "add_action": actions.add_action,
    "action": actions.change_action,
    "condition_for": actions.add_condition,
    "effect_of": actions.add_effect,
    "remove_action": actions.remove_action,
    "add_title": titles.add_title,
    "title": titles.change_title,
    "remove_title": titles.remove_title,
    "add_column": tables.add_column,
    "remove_column": tables.remove_column,
    "add_table": tables.add_table,
    "remove_table": tables.remove_table,
    "add_unit": tables.add_unit,
    "remove_unit": tables.remove_unit,
    "item": items.change_item,
    "setting": change_setting,
}


# Readings are cached by a pack's identity, so the same changes must give the very same pack.
@lru_cache(maxsize=2048)
def _with_change(pack: Pack, change: Change) -> Pack:
    try:
        changed = _APPLY[change.kind](pack, change)
        refuse_broken_actions(changed, change)
    except Mistake as mistake:
        mistake.change = change
        raise
    return changed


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
