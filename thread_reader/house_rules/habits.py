"""What several players do alike against the rules as written, which may be a house rule that no file holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from engine.findings import Finding
from engine.rules.house_rules.actions import takes_new_actions
from engine.rules.house_rules.aliases import distinctive_words, is_common
from engine.rules.pack import PLAIN_REALM, Pack
from engine.verdicts.results import JudgedAction, JudgedRound, JudgedTurn
from grammar.lexer.cues import stem
from grammar.lexer.vocabulary import OTHER
from grammar.lexer.words import lexicon
from thread_reader.game_folder import GameFolder

# In a large game, two players make the same slip in most rounds.
_LARGE_GAME = 12


@dataclass(frozen=True)
class Habit:
    """One way of playing against the rules. `key` names it in every round; `entry` is the likely [[change]] for it."""

    key: str
    does: str
    entry: Mapping[str, str | int]
    line: str = ""
    players: tuple[str, ...] = ()


def _habits_of_unknown_action(wording: str, line: str, pack: Pack, **known: str | int | None) -> Iterator[Habit]:
    words = [word for word in distinctive_words(wording, pack) if word.isalpha()]
    # With no roll, "Write a letter" is only colour. With one, it takes a second word to name the action.
    name = " ".join(words[:2] if words and is_common(words[0], pack) and known.get("roll") else words[:1])
    if takes_new_actions(pack) and not is_common(name, pack):
        entry: dict[str, str | int] = {"add_action": name.title(), **{k: v for k, v in known.items() if v}}
        key = f"action {' '.join(map(stem, name.split()))}"
        yield Habit(key, f"post “{name.title()}”, which is no action in these rules", entry, line)


def _habits_of_action(judged: JudgedAction, code: str, pack: Pack) -> Iterator[Habit]:
    rule, action = judged.entry.rule, judged.entry.action

    def habit(detail: object, does: str, **entry: str | int) -> Habit:
        return Habit(f"{code} {detail}", does, entry, action.text)

    if code == "wrong-attribute":
        tag = pack.attribute_name(action.attribute)
        yield habit(f"{rule.id} {action.attribute}", f"tag {rule.name} as {tag}", action=rule.name, belongs_to=tag)
    elif code == "false-claim" and rule.tn and (total := judged.roll.total) and total < rule.tn:
        does = f"claim a success with {rule.name} under its target number of {rule.tn}"
        yield habit(rule.id, does, action=rule.name, target_number=min(action.claimed_tn or total, total))
    elif code == "score-too-low":
        yield habit(rule.id, f"take {rule.name} without the score for it", action=rule.name, special=0)
    elif code == "wrong-dice" and (dice := judged.roll.dice):
        yield habit(dice, f"roll {dice} in place of {pack.settings.dice}", setting="dice", value=dice)


def _habits_of_finding(finding: Finding, judged: JudgedTurn) -> Iterator[Habit]:
    turn, pack = judged.turn, judged.turn.pack
    counted = [entry for entry in turn.entries if entry.counted]
    title = pack.titles[turn.realm.title or PLAIN_REALM]
    if finding.code == "over-budget" and len(counted) > title.actions:
        key, does = f"over-budget {turn.realm.title or PLAIN_REALM} {len(counted)}", f"take {len(counted)} actions"
        yield Habit(key, does, {"title": title.name, "actions": len(counted)})
    elif finding.code == "second-secret":
        secrets = sum(entry.secret for entry in counted)
        does = f"take {secrets} secret actions"
        yield Habit(f"second-secret {secrets}", does, {"setting": "secret_actions", "value": secrets})
    elif finding.code == "unread-line" and finding.line:
        tags = (word.attribute for word in lexicon(pack.vocabulary).words(finding.line) if word.is_a("ATTRIBUTE"))
        yield from _habits_of_unknown_action(
            finding.line, finding.line, pack, belongs_to=pack.attribute_name(next(tags, None))
        )
    elif finding.action and not judged.actions[finding.action - 1].entry.secret:
        yield from _habits_of_action(judged.actions[finding.action - 1], finding.code, pack)


def _habits_of_turn(judged: JudgedTurn) -> Iterator[Habit]:
    pack = judged.turn.pack
    for finding in (finding for finding in judged.findings if finding.needs_gm):
        yield from _habits_of_finding(finding, judged)
    for each in (each for each in judged.actions if each.entry.action.id == OTHER):
        action = each.entry.action
        yield from _habits_of_unknown_action(
            action.wording,
            action.text,
            pack,
            belongs_to=pack.attribute_name(action.attribute),
            aimed_at=action.region and "region",
            roll="target" if each.roll.total is not None else None,
            target_number=action.claimed_tn,
        )


def _merged(shared: Mapping[str, Habit]) -> Habit:
    """Joins the same habit of several players, given by player, into one."""
    first, *_ = habits = list(shared.values())
    entry = {key: value for habit in reversed(habits) for key, value in habit.entry.items()}
    if targets := [habit.entry["target_number"] for habit in habits if "target_number" in habit.entry]:
        entry["target_number"] = min(targets)
    return replace(first, entry=entry, players=tuple(shared))


def _declined_key(key: str) -> str:
    return f"no house rule: {key}"


def habits_to_ask_about(folder: GameFolder, judged: JudgedRound) -> list[Habit]:
    found: defaultdict[str, dict[str, Habit]] = defaultdict(dict)
    for turn in judged.turns:
        for habit in _habits_of_turn(turn):
            found[habit.key].setdefault(turn.player, habit)
    least = 2 if len(judged.turns) < _LARGE_GAME else 3
    return [
        _merged(each) for key, each in found.items() if len(each) >= least and not folder.notes.get(_declined_key(key))
    ]


def decline(folder: GameFolder, key: str) -> None:
    folder.notes.put(_declined_key(key), folder.clock())
