"""Adds, changes and removes actions."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from engine import remedies
from engine.rules.house_rules.aliases import alias_cue, name_cue
from engine.rules.house_rules.attributes import attribute_called
from engine.rules.house_rules.change import OF_ADDED_ACTIONS, Change, Mistake, look_up, normalized, plain_name
from engine.rules.house_rules.effects import with_condition, with_contest_and_cost, with_effect
from engine.rules.pack import ActionRule, Pack
from engine.rules.table_schema import REALMS, REGIONS, in_use
from grammar.lexer.vocabulary import OTHER

HOUSE_SECTION = "House rules"
_ROLLS = {"none": "none", "target": "target", "opposed": "opposed", "gm": "hidden"}
_AIMS: dict[str, dict[str, Any]] = {
    "nothing": {"target": "none", "names": None, "outward": False, "table": None},
    "region": {"target": "region", "names": None, "outward": True, "table": None},
    "realm": {"target": "none", "names": "realm", "outward": True, "table": None},
}
_TEXTS = {"success_text": "success", "great_success_text": "great-success", "failure_text": "failure"}
# What a GM may write between braces, and the closer's own name for it.
_BLANKS = {"realm": "realm", "region": "where", "target": "other", "words": "deed", "choice": "thing"}


def takes_new_actions(pack: Pack) -> bool:
    """Whether a GM may add actions. Only a pack that copes with actions it does not know can judge those."""
    return OTHER in pack.actions and bool(pack.attributes)


def _names_by_id(pack: Pack) -> dict[str, tuple[str, ...]]:
    return {rule.id: (rule.name, rule.id, *rule.aliases) for rule in pack.actions.values() if rule.id != OTHER}


def _with_action(pack: Pack, rule: ActionRule) -> Pack:
    return replace(pack, actions={**pack.actions, rule.id: rule})


def _existing(pack: Pack, change: Change) -> ActionRule:
    what = f"action in round {change.from_round}" if change.from_round > 1 else "action"
    rule = pack.actions[look_up(change.kind, what, change.subject, _names_by_id(pack))]
    if rule.removed:
        raise Mistake(change.kind, f"{rule.name} has been removed by then; `add_action` brings it back")
    return rule


def _aim(wanted: str, pack: Pack) -> dict[str, Any]:
    """Returns the fields of an action that is aimed at nothing, a region, a realm, or a row of another table."""
    named = {"nothing": ["nothing"], "region": ["region", REGIONS], "realm": ["realm", REALMS]}
    for table in in_use(pack.tables).values() if pack.takes_effects else ():
        if table.keys == 1 and table.id not in (REALMS, REGIONS):
            named[table.id] = [table.name, table.name_column.name]
    aim = look_up("aimed_at", "`aimed_at`", wanted, named)
    return dict(_AIMS.get(aim) or {**_AIMS["nothing"], "outward": True, "table": aim})


def _sentence(key: str, text: str, rule: ActionRule) -> str:
    """Returns a GM's sentence for the closer, with the closer's own names in its blanks."""

    def blank(found: re.Match[str]) -> str:
        name, colon, prompt = (found[1] or "").partition(":")
        if name.strip().casefold() == "gm" and prompt.strip():
            return f"{{gm:{prompt.strip()}}}"
        if colon or name.strip().casefold() not in _BLANKS:
            blanks = ", ".join(f"{{{name}}}" for name in _BLANKS)
            raise Mistake(key, f"“{found[0]}” cannot be filled in; use {blanks} or {{gm: a gap for you}}")
        own = _BLANKS[name.strip().casefold()]
        if own == "thing" and not rule.choices:
            raise Mistake(key, f"{rule.name} has no `choices`, so “{found[0]}” cannot be filled in")
        return "{row}" if own == "other" and rule.table else f"{{{own}}}"

    return re.sub(r"\{([^{}]*)\}|[{}]", blank, text)


def _default_sentences(rule: ActionRule) -> dict[str, str]:
    aim = " in {where}" if rule.target == "region" else " against {other}" if rule.names else ""
    aim = (" for the {thing}" if rule.choices else "") + (" on {row}" if rule.table else aim)
    outcomes = {"success": "succeeds", "great-success": "triumphs", "failure": "fails"}
    return {verdict: f"{{realm}} {verb} in its {{name}} attempt{aim}." for verdict, verb in outcomes.items()}


def _with_design(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    """Applies the keys that only an added action has: its roll, aim, section and sentences."""
    own = {verdict: text for verdict, text in rule.sentences.items() if text != _default_sentences(rule)[verdict]}
    roll = change.get("roll") or ("target" if change.get("target_number") and rule.roll == "none" else None)
    fields = _aim(change.get("aimed_at"), pack) if change.get("aimed_at") else {}
    if rule.uses_tables and replace(rule, **fields).target_table != rule.target_table:
        raise Mistake("aimed_at", f"the other rules of {rule.name} rest on its target; add a new action instead")
    fields |= {"roll": _ROLLS[roll]} if roll else {}
    fields |= {"tn": None, "great": None} if roll and roll != "target" else {}
    fields |= {"investigates": change.get("investigates") == "yes"} if change.get("investigates") else {}
    if section := change.get("closer_section"):
        sections = {name: (title.rstrip("!"), name) for name, title in pack.events.items() if name != "not-carried-out"}
        fields["event"] = look_up("closer_section", "section of the closer", section, sections)
    rule = with_contest_and_cost(replace(rule, **fields), pack, change)
    own |= {verdict: _sentence(key, change.get(key), rule) for key, verdict in _TEXTS.items() if change.get(key)}
    default = _default_sentences(rule)
    if "success" in own:
        del default["great-success"]
    return replace(rule, sentences=default | own)


def _with_target_numbers(rule: ActionRule, change: Change) -> ActionRule:
    tn, great = change.get("target_number"), change.get("great_success")
    if tn and not (rule.tn or rule.tn_by_rank or rule.roll == "target"):
        advice = 'write roll = "target"' if rule.added else "remove it, or add an action of your own"
        raise Mistake("target_number", f"{rule.name} is not rolled against a target number; {advice}")
    if great and not (rule.great or (rule.added and rule.roll == "target")):
        raise Mistake("great_success", f"{rule.name} has no great success to move; ", remedies.REMOVE_KEY)
    if tn:
        rule = replace(rule, tn_by_rank=dict.fromkeys(rule.tn_by_rank, tn)) if rule.tn_by_rank else replace(rule, tn=tn)
    rule = replace(rule, great=great or rule.great)
    if rule.added and rule.roll == "target" and not rule.tn:
        raise Mistake("roll", f"{rule.name} needs a number to roll against; ", remedies.ADD_TARGET_NUMBER)
    if rule.tn and rule.great and rule.great <= rule.tn:
        text = f"a great success on {rule.great} would be no harder than a success; set `great_success` above {rule.tn}"
        raise Mistake("great_success" if great else "target_number", text)
    return rule


def _with_special(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    special, tiers = change.get("special"), sorted({0, *(other.special or 0 for other in pack.actions.values())})
    if special is not None and (special not in tiers or (special and not rule.attribute)):
        allowed = " or ".join(map(str, tiers if rule.attribute else [0]))
        advice = f"write {allowed}, where 0 is no special"
        raise Mistake("special", f"`special` cannot be {special} for {rule.name}; {advice}")
    return rule if special is None else replace(rule, special=special or None)


def _with_words(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    name, aliases = change.get("name"), change.get("aliases", ())
    if (name or aliases) and not rule.cues:
        key = "name" if name else "aliases"
        raise Mistake(key, f"the words for {rule.name} are fixed in these rules; ", remedies.REMOVE_KEY)
    if name:
        if any(normalized(name) == normalized(other.name) for other in pack.actions.values() if other.id != rule.id):
            raise Mistake("name", f"another action is called “{name}”; choose another name")
        cues = (*rule.cues, name_cue("name", name, pack, rule.id))
        rule = replace(rule, name=name, cues=cues, aliases=(*rule.aliases, rule.name))
    cues = (*rule.cues, *(alias_cue(alias, pack, rule.id) for alias in aliases))
    return replace(rule, cues=cues, aliases=tuple(dict.fromkeys((*rule.aliases, *aliases))))


def _with_changes(rule: ActionRule, pack: Pack, change: Change) -> Pack:
    if rule.added:
        rule = _with_design(rule, pack, change)
    elif fixed := [key for key in OF_ADDED_ACTIONS if change.get(key)]:
        raise Mistake(fixed[0], f"`{fixed[0]}` is only for actions that you add; ", remedies.REMOVE_KEY)
    else:
        rule = with_contest_and_cost(rule, pack, change)
    if attribute := change.get("belongs_to"):
        if change.get("choice_attributes"):
            raise Mistake("belongs_to", "each choice has its own attribute, so leave `belongs_to` out")
        attribute = attribute_called("belongs_to", attribute, pack)
        rule = replace(rule, attribute=attribute, choices=dict.fromkeys(rule.choices))
    rule = replace(rule, **{key: change.get(key).rstrip(".") for key in ("needs", "gives") if change.get(key)})
    rule = _with_special(_with_target_numbers(rule, change), pack, change)
    return _with_action(pack, _with_words(rule, pack, change))


def change_action(pack: Pack, change: Change) -> Pack:
    return _with_changes(_existing(pack, change), pack, change)


def add_condition(pack: Pack, change: Change) -> Pack:
    return _with_action(pack, with_condition(_existing(pack, change), pack, change))


def add_effect(pack: Pack, change: Change) -> Pack:
    return _with_action(pack, with_effect(_existing(pack, change), pack, change))


def remove_action(pack: Pack, change: Change) -> Pack:
    return _with_action(pack, replace(_existing(pack, change), removed=True))


def add_action(pack: Pack, change: Change) -> Pack:
    name = plain_name(change.kind, change.subject)
    known = next((key for key, names in _names_by_id(pack).items() if normalized(name) in map(normalized, names)), None)
    if known and pack.actions[known].removed:
        return _with_changes(replace(pack.actions[known], removed=False), pack, change)
    if known or normalized(name) == OTHER:
        raise Mistake(change.kind, f"there is an action “{name}” already; to change it, ", remedies.CHANGE_THE_ACTION)
    if not takes_new_actions(pack):
        raise Mistake(change.kind, f"{pack.name} cannot take new actions; remove this change, and rule on them by hand")
    if not (belongs_to := change.get("belongs_to") or next(iter(change.get("choice_attributes", ())), None)):
        like = next(iter(pack.attribute_names.values()))
        raise Mistake(change.kind, f'{name} needs an attribute; add a line like belongs_to = "{like}"')
    attribute, key = attribute_called("belongs_to", belongs_to, pack), normalized(name).replace(" ", "-")
    events = Counter(rule.event for rule in pack.actions.values() if rule.attribute == attribute)
    event = max(events, key=events.__getitem__, default=pack.actions[OTHER].event)
    cue = name_cue(change.kind, name, pack, key)
    return _with_changes(ActionRule(key, name, HOUSE_SECTION, event, cues=(cue,), added=True), pack, change)
