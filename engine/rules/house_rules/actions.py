"""Adding, retuning and removing an action."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from engine import remedies
from engine.rules.house_rules.aliases import alias_cue, name_cue
from engine.rules.house_rules.change import OF_ADDED_ACTIONS, Change, Mistake, look_up, loosely, plain_name
from engine.rules.house_rules.names import attribute_called
from engine.rules.pack import ActionRule, Pack
from grammar.lexer.vocabulary import OTHER

HOUSE_SECTION = "House rules"
_ROLLS = {"none": "none", "target": "target", "opposed": "opposed", "gm": "hidden"}
_AIMS: dict[str, dict[str, Any]] = {
    "nothing": {"target": "none", "names": None, "outward": False},
    "region": {"target": "region", "names": None, "outward": True},
    "realm": {"target": "none", "names": "realm", "outward": True},
}
_TEXTS = {"success_text": "success", "great_success_text": "great-success", "failure_text": "failure"}
# What a GM may write between braces, and the closer's own name for it.
_BLANKS = {"realm": "realm", "region": "where", "target": "other", "words": "deed"}


def takes_new_actions(pack: Pack) -> bool:
    """Only a procedure that copes with actions it does not know can judge one that a GM adds."""
    return OTHER in pack.actions and bool(pack.attributes)


def _named(pack: Pack) -> dict[str, tuple[str, ...]]:
    return {rule.id: (rule.name, rule.id, *rule.aliases) for rule in pack.actions.values() if rule.id != OTHER}


def _with(pack: Pack, rule: ActionRule) -> Pack:
    return replace(pack, actions={**pack.actions, rule.id: rule})


def _existing(pack: Pack, change: Change) -> ActionRule:
    what = "action" + f" in round {change.from_round}" * (change.from_round > 1)
    rule = pack.actions[look_up(change.kind, what, change.subject, _named(pack))]
    if rule.removed:
        raise Mistake(change.kind, f"{rule.name} has been removed by then; `add_action` brings it back")
    return rule


def _sentence(key: str, text: str) -> str:
    def blank(found: re.Match[str]) -> str:
        name, colon, prompt = (found[1] or "").partition(":")
        if name.strip().casefold() == "gm" and prompt.strip():
            return f"{{gm:{prompt.strip()}}}"
        if colon or name.strip().casefold() not in _BLANKS:
            blanks = ", ".join(f"{{{name}}}" for name in _BLANKS)
            raise Mistake(key, f"“{found[0]}” cannot be filled in; use {blanks} or {{gm: a gap for you}}")
        return f"{{{_BLANKS[name.strip().casefold()]}}}"

    return re.sub(r"\{([^{}]*)\}|[{}]", blank, text)


def _usual_sentences(rule: ActionRule) -> dict[str, str]:
    aim = " in {where}" if rule.target == "region" else " against {other}" if rule.names else ""
    outcomes = {"success": "succeeds", "great-success": "triumphs", "failure": "fails"}
    return {verdict: f"{{realm}} {verb} with {{name}}{aim}." for verdict, verb in outcomes.items()}


def _as_designed(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    """What only the GM's own actions leave open."""
    own = {verdict: text for verdict, text in rule.sentences.items() if text != _usual_sentences(rule)[verdict]}
    own |= {verdict: _sentence(key, change.get(key)) for key, verdict in _TEXTS.items() if change.get(key)}
    roll = change.get("roll") or ("target" if change.get("target_number") and rule.roll == "none" else None)
    fields = dict(_AIMS.get(change.get("aimed_at"), {}))
    fields |= {"roll": _ROLLS[roll]} if roll else {}
    fields |= {"tn": None, "great": None} if roll and roll != "target" else {}
    if section := change.get("closer_section"):
        sections = {name: (title.rstrip("!"), name) for name, title in pack.events.items()}
        fields["event"] = look_up("closer_section", "section of the closer", section, sections)
    rule = replace(rule, **fields)
    usual = {
        verdict: text
        for verdict, text in _usual_sentences(rule).items()
        if verdict != "great-success" or "success" not in own
    }
    return replace(rule, sentences=usual | own)


def _with_numbers(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    tn, great, special = (change.get(key) for key in ("target_number", "great_success", "special"))
    if tn and not (rule.tn or rule.tn_by_rank or rule.roll == "target"):
        mend = 'write roll = "target"' if rule.added else "remove it, or add an action of your own"
        raise Mistake("target_number", f"{rule.name} is not rolled against a target number; {mend}")
    if great and not (rule.great or (rule.added and rule.roll == "target")):
        raise Mistake("great_success", f"{rule.name} has no great success to move; ", remedies.REMOVE_KEY)
    if tn:
        rule = replace(rule, tn_by_rank=dict.fromkeys(rule.tn_by_rank, tn)) if rule.tn_by_rank else replace(rule, tn=tn)
    rule = replace(rule, great=great or rule.great)
    if rule.added and rule.roll == "target" and not rule.tn:
        raise Mistake("roll", f"{rule.name} needs a number to roll against; ", remedies.ADD_TARGET_NUMBER)
    if rule.tn and rule.great and rule.great <= rule.tn:
        raise Mistake(
            "great_success" if great else "target_number",
            f"a great success on {rule.great} would be no harder than a success; set `great_success` above {rule.tn}",
        )
    tiers = sorted({0, *(other.special or 0 for other in pack.actions.values())})
    if special is not None and (special not in tiers or (special and not rule.attribute)):
        allowed = " or ".join(map(str, tiers if rule.attribute else [0]))
        raise Mistake(
            "special", f"`special` cannot be {special} for {rule.name}; write {allowed}, where 0 is no special"
        )
    return rule if special is None else replace(rule, special=special or None)


def _with_words(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    name, aliases = change.get("name"), change.get("aliases", ())
    if (name or aliases) and not rule.cues:
        raise Mistake(
            "name" if name else "aliases", f"the words for {rule.name} are fixed in these rules; ", remedies.REMOVE_KEY
        )
    if name:
        if any(loosely(name) == loosely(other.name) for other in pack.actions.values() if other.id != rule.id):
            raise Mistake("name", f"another action is called “{name}”; choose another name")
        cues = (*rule.cues, name_cue("name", name, pack, rule.id))
        rule = replace(rule, name=name, cues=cues, aliases=(*rule.aliases, rule.name))
    cues = (*rule.cues, *(alias_cue(alias, pack, rule.id) for alias in aliases))
    return replace(rule, cues=cues, aliases=tuple(dict.fromkeys((*rule.aliases, *aliases))))


def _retuned(rule: ActionRule, pack: Pack, change: Change) -> Pack:
    if rule.added:
        rule = _as_designed(rule, pack, change)
    elif fixed := [key for key in OF_ADDED_ACTIONS if change.get(key)]:
        raise Mistake(fixed[0], f"`{fixed[0]}` is only for actions that you add; ", remedies.REMOVE_KEY)
    if attribute := change.get("belongs_to"):
        rule = replace(rule, attribute=attribute_called("belongs_to", attribute, pack))
    rule = replace(rule, **{key: change.get(key).rstrip(".") for key in ("needs", "gives") if change.get(key)})
    return _with(pack, _with_words(_with_numbers(rule, pack, change), pack, change))


def retune_action(pack: Pack, change: Change) -> Pack:
    return _retuned(_existing(pack, change), pack, change)


def remove_action(pack: Pack, change: Change) -> Pack:
    return _with(pack, replace(_existing(pack, change), removed=True))


def add_action(pack: Pack, change: Change) -> Pack:
    name = plain_name(change.kind, change.subject)
    known = next((key for key, names in _named(pack).items() if loosely(name) in map(loosely, names)), None)
    if known and pack.actions[known].removed:
        return _retuned(replace(pack.actions[known], removed=False), pack, change)
    if known or loosely(name) == OTHER:
        raise Mistake(change.kind, f"there is an action “{name}” already; to change it, ", remedies.CHANGE_THE_ACTION)
    if not takes_new_actions(pack):
        raise Mistake(change.kind, f"{pack.name} cannot take new actions; remove this change, and rule on them by hand")
    if not change.get("belongs_to"):
        like = next(iter(pack.attribute_names.values()))
        raise Mistake(change.kind, f'{name} needs an attribute; add a line like belongs_to = "{like}"')
    attribute, key = attribute_called("belongs_to", change.get("belongs_to"), pack), loosely(name).replace(" ", "-")
    events = Counter(rule.event for rule in pack.actions.values() if rule.attribute == attribute)
    event = max(events, key=events.__getitem__, default=pack.actions[OTHER].event)
    cue = name_cue(change.kind, name, pack, key)
    return _retuned(ActionRule(key, name, HOUSE_SECTION, event, cues=(cue,), added=True), pack, change)
