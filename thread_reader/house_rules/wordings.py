"""Keeps the words of a corrected line as an alias, so that they are read without help next time."""

from engine.evidence.readings import reading_of
from engine.rules.house_rules.change import normalized
from engine.rules.pack import Pack
from engine.rulings import line_key
from engine.turns.apply_rulings import actions_in
from grammar.lexer.vocabulary import OTHER
from grammar.reading import Role
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.house_rules.editing import RulesDraft, with_change, without_change


def _misread_line(snapshot: Snapshot, number: int, line: str, before: Pack, after: Pack) -> str | None:
    """Returns another line of this round, now story or another action, that the new alias would read differently."""
    game = snapshot.game
    for text in (post.latest.version.text for post in game.posts_in(snapshot.round(number))):
        old, new = reading_of(text, before), reading_of(text, after)
        if old is None or new is None:
            continue
        known = {action.place: action.id for action in old.actions}
        story_lines = [passage.place.line for passage in old.passages if passage.role in (Role.STORY, Role.NON_ACTION)]
        for action in (action for action in new.actions if line_key(action.text) != line_key(line)):
            was = known.get(action.place)
            if was not in (None, OTHER, action.id) or (was is None and action.place.line in story_lines):
                return action.text
    return None


def with_wording(snapshot: Snapshot, number: int, line: str, meant: str, words: str) -> RulesDraft:
    """Returns the rules with `words` as an alias from the next round on. The GM reads `line` as `meant`."""
    before = snapshot.config.pack.in_round(number + 1)
    actions = {action.id for action in actions_in(meant, before)} - {OTHER}
    if len(actions) != 1:
        raise UsageError("Words can be kept only for one of the rules' own actions; leave that box empty.")
    if f" {normalized(words)} " not in f" {normalized(line)} ":
        raise UsageError(f"“{words}” is not in the player's line; copy the words that name the action, as they stand.")
    rule = before.actions[actions.pop()]
    draft = with_change(snapshot.config, {"action": rule.name, "aliases": [words], "from_round": number + 1})
    after = draft.pack.in_round(number + 1)
    if rule.id not in (action.id for action in actions_in(line, after)):
        raise UsageError(f"With “{words}”, the line would still not be read as {rule.name}; keep its first words.")
    if other := _misread_line(snapshot, number, line, before, after):
        raise UsageError(f"“{words}” would also change how “{other[:120]}” is read; keep more words, or none.")
    return draft


def keep_wording(folder: GameFolder, draft: RulesDraft, ruling: int) -> None:
    """Saves the rules of `with_wording`, and notes which ruling the words were kept with."""
    draft.save()
    folder.notes.put(f"wording of {ruling}", folder.clock(), draft.rules.sources[-1].written[-1].key)


def drop_wording(folder: GameFolder, ruling: int) -> list[str]:
    """Takes back any words that were kept with a ruling, and returns what to tell the GM of that."""
    note = folder.notes.get(f"wording of {ruling}")
    if not note or all(each.key != note.text for source in folder.config.rules.sources for each in source.written):
        return []
    try:
        without_change(folder.config, note.text).save()
    except UserError as error:
        return [f"The words that were kept with it are still in the house rules. {error.message}"]
    return ["The words that were kept with it are taken out of the house rules."]
