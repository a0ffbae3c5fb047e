"""Makes cues of a GM's plain words, and refuses those that would misread other lines."""

import re
from functools import lru_cache

from engine.rules.house_rules.change import Mistake
from engine.rules.pack import Pack
from grammar.lexer.cues import stem
from grammar.lexer.vocabulary import OTHER
from grammar.lexer.words import Word, letter_words, lexicon
from grammar.phrases.action_names import action_names

# Words of these kinds can stand on any action's line, so they do nothing to tell one action from another.
_ON_ANY_LINE = (
    *("ARTICLE", "IN", "FROM", "WITH", "AND", "NOT", "IS", "OUR", "ALL", "FILLER", "ATTRIBUTE", "INITIAL", "ACTION"),
    *("ROUND", "SPECIAL", "ROLL", "SUCCESS", "FAILURE", "GREAT", "TN", "DIRECTION", "REGION", "SITE", "SITE_KIND"),
)
_PARTICLES = ("over", "out", "up", "off", "down")
_EVERYDAY = """
    about add again another ask begin bring build buy call capital change come continue court do find finish get give
    go good grow have he help hold home improve increase keep king kingdom land lead leave let look lord make meet more
    move nation new old one open other own pay people place plan power prepare put queen raise realm ruler run say see
    seek sell send set she show some speak start take talk tell them there these they thing this time town travel try
    use very visit way what when where who win work write you
"""


def _words(text: str, pack: Pack) -> list[Word]:
    return letter_words(lexicon(pack.vocabulary).words(text))


@lru_cache(maxsize=256)
def _stems_in_use(pack: Pack, action: str | None) -> set[str]:
    others = (rule for rule in pack.actions.values() if rule.id not in (action, OTHER))
    cues = [cue for rule in others for cue in (*rule.cues, *rule.hints)]
    cues += [cue for each in pack.orders.values() for cue in each]
    return set(map(stem, re.findall(r"[^\W\d_]+", " ".join((_EVERYDAY, *cues)))))


def distinctive_words(text: str, pack: Pack) -> list[str]:
    return [word.key for word in _words(text, pack) if not word.is_a(*_ON_ANY_LINE) and len(word.key) > 2]


def is_common(text: str, pack: Pack, action: str | None = None) -> bool:
    """Whether words are too common for a cue: none is distinctive, or the only one is an everyday word or a term."""
    distinctive = distinctive_words(text, pack)
    if len(distinctive) != 1:
        return not distinctive
    keys = [word.key for word in _words(text, pack)]
    # A verb like “win over” is rare enough.
    if any(key in _PARTICLES for key in keys[keys.index(distinctive[0]) + 1 :]):
        return False
    return _words(distinctive[0], pack)[0].kinds != ("WORD",) or stem(distinctive[0]) in _stems_in_use(pack, action)


def _cue(key: str, text: str, pack: Pack, action: str) -> str:
    words = _words(text, pack)
    taken = action_names(pack.vocabulary).name(words, None)
    if taken and taken.action.id not in (action, OTHER) and taken.outright and taken.end - taken.start == len(words):
        name = pack.actions[taken.action.id].name
        raise Mistake(key, f"“{text}” is read as {name} already; choose other words, or change that action")
    return " ".join(word.key for word in words)


def alias_cue(text: str, pack: Pack, action: str) -> str:
    cue = _cue("aliases", text, pack, action)
    if is_common(text, pack, action):
        raise Mistake("aliases", f"“{text}” is so common that other lines would be misread; add a word that is rarer")
    return cue


def name_cue(key: str, text: str, pack: Pack, action: str) -> str:
    """Returns the cue for an action's name. A GM may choose any, but a common one counts only at a line's start."""
    cue = _cue(key, text, pack, action)
    return f"^ {cue}" if is_common(text, pack, action) else cue
