"""What a post says that is wrong, stale, unclear or unread."""

from collections.abc import Iterator
from dataclasses import replace

from engine.findings import Finding, Verdict
from engine.rules.pack import ActionRule, Pack
from engine.turns.turn import TAKEN_BACK, Entry, Turn
from grammar.lexer.words import lexicon
from grammar.phrases.line_prefix import read_prefix
from grammar.reading import Passage, Role

# With no sheet the post is believed, and a round that is not stored could have added this much.
_UNSEEN_GROWTH = 2


def refusal(code: str, message: str, entry: Entry, sure: bool = True) -> Finding:
    """Returns a finding that voids an action. The GM decides if it is not `sure`, or if the reading is a guess."""
    if sure and entry.action.guess is None:
        return Finding(code, "error", message, (entry.number,), Verdict.INVALID)
    return Finding(code, "warning", message, (entry.number,), Verdict.GM_DECIDES)


def attributes(turn: Turn) -> Iterator[Finding]:
    for entry in turn.entries:
        own, tagged = entry.rule.attribute, entry.action.attribute
        if own and tagged and own != tagged and not entry.secret:
            names = turn.pack.attribute_names
            message = f"{entry.rule.name} belongs to {names[own]}, but it is tagged {names[tagged]}."
            advice = f"Change the tag to {names[own]}, and check your increases."
            yield Finding("wrong-attribute", "warning", message, (entry.number,), Verdict.GM_DECIDES, advice=advice)


def removed_actions(turn: Turn) -> Iterator[Finding]:
    for entry in (entry for entry in turn.entries if entry.rule.removed):
        message = f"The house rules have taken {entry.rule.name} out of this game."
        yield replace(refusal("needs-unmet", message, entry), advice="Choose another action.")


def as_tagged_line(rule: ActionRule, words: str, pack: Pack) -> str:
    """Returns a player's words behind an action's tag and name, as the GM would type them to correct a reading."""
    return f"[{pack.attribute_name(rule.attribute)}] {rule.name}: {words}".removeprefix("[] ")


def _unread_line(passage: Passage, pack: Pack) -> Finding:
    message, likeliest = "This line looks like an action, but could not be read.", None
    if passage.likeliest:
        rule, words = pack.actions[passage.likeliest[0]], passage.likeliest[1]
        message = f"This line may be an action ({rule.name}), but that is not sure, so it is not counted."
        tagged = read_prefix(lexicon(pack.vocabulary).words(passage.text)).attribute
        likeliest = as_tagged_line(replace(rule, attribute=rule.attribute or tagged), words, pack)
    advice = likeliest and f"If it is an action, write it as “{likeliest}”."
    return Finding("unread-line", "warning", message, line=passage.text, advice=advice, likeliest=likeliest)


def doubtful_lines(turn: Turn) -> Iterator[Finding]:
    quoting = [finding.message for finding in turn.findings if finding.code == TAKEN_BACK]
    for post in turn.posts:
        for passage in post.reading.unread:
            # Words that only lead up to a post's new orders are asked about already, as taking an old one back.
            is_asked = post.reading.actions and not passage.likeliest and any(passage.text in each for each in quoting)
            if not is_asked:
                yield replace(_unread_line(passage, turn.pack), post=post.id)
        for passage in post.reading.set_aside:
            role = "story" if passage.role is Role.STORY else "bookkeeping"
            message = f"This line was taken for {role}, and not counted."
            yield Finding("line-not-counted", "info", message, post=post.id, line=passage.text)
    for entry in turn.entries:
        if entry.action.guess:
            message = f"Read as {entry.rule.name}, by a guess: {entry.action.guess}."
            yield Finding("reading-guessed", "warning" if entry.action.is_unsure else "info", message, (entry.number,))


def headings(turn: Turn) -> Iterator[Finding]:
    for post in turn.posts:
        if turn.round is not None and (headed := post.reading.round) not in (None, turn.round):
            message = f"The post is headed round {headed}, but by its time it belongs to round {turn.round}."
            yield Finding("stale-heading", "info", message, post=post.id)


def posted_scores(turn: Turn) -> Iterator[Finding]:
    known, on_a_sheet = turn.realm.scores, turn.realm.scores_from is not None
    differing = [
        f"{turn.pack.attribute_name(name)} {score} (ledger: {known[name]})"
        for name, score in turn.posted_scores.items()
        if name in known and (score != known[name] if on_a_sheet else score > known[name] + _UNSEEN_GROWTH)
    ]
    if differing:
        yield Finding("scores-differ", "info", f"The post gives {', '.join(differing)}.")
