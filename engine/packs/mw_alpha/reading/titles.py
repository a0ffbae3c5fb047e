"""Finds what a line calls a project, an event or a hero, so that no scrap of its sentence is taken for a name."""

import re

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import SHORT_TITLES, lexicon
from grammar.phrases.order_terms import given_name

_LONGEST_TITLE, _MOST_TITLE_WORDS = 60, 8
_IN_BRACKETS = re.compile(r"\(.*?\)|\[.*?\]")
_QUOTED = re.compile(r"[\"“]([^\"”]{2,60})[\"”]")
_AROUND_A_PROJECT_NAME = re.compile(
    r"(?i)\b(?:(?:a|an|the|our|my|this) (?:new )?)?(?:(?:diplomacy|military|industry|faith|intrigue) )?"
    r"(?:great )?project\b(?: (?:called|named|at))?|(?<=\w) [|│].*"
    r"|\b(?:part|step|stage|action)? ?\d+ ?(?:/|of) ?\d+"
    r"|^(?:continue|keep|finish|start|begin|complete|resume|contribute to)(?: building)?\b|\bwork on\b"
    r"|, *(?:finished|completed?|done)\W*$"
)
# A subject, a second clause or a verb that has a subject.
_OF_A_SENTENCE = re.compile(
    r"^(?i:i|we|he|she|they|it|his|her|their|our|my|work|more|another)\b|[,;:!?] |\s[–—-]\s"
    r"|\b(?:is|are|was|were|has|have|will|(?:begin|start|continue|finishe?|complete|resume|reache|goe|grow|rise)s?)\b"
    r"| [a-z]+(?:[^s\W]s|ed) (?:the|a|an|on|up|another|further|again)\b|^The (?:[A-Z]\S* )+[a-z]+(?:s|ed)\b"
    r"|^(?:The|[a-z]+) .*(?<! of)(?<! for)(?<! to) (?:the|an?|another) "
    r"|^(?:[a-z]{2,}ing|works|went)\b|\b(?:we|I|she|they)\b"
)
_PROPER_WORD = r"(?!I\b)[^\W\d_a-z][\w'’-]*"
_PROPER = re.compile(
    rf"(?P<before>\b\w+ )??(?P<name>(?:\b[Tt]he )?\b{_PROPER_WORD}(?: (?:of (?:the |a )?)?{_PROPER_WORD})*)"
)
_BUILT = re.compile(
    r"\b(?:(?:build|dig|rais|carv|begin|start|continu|finish|complet)\w*|on|upon) ((?:an?|the|our|my)"
    r"(?: (?!(?:to|in|at|on|of|for|from|with|by|around|across|near|and|again|is|are|continues|goes)\b)[a-z]+){1,3})\b"
    r"|^(The (?:(?:new|old|great|grand|royal) )?[a-z]+) (?:is|grows|rises|reaches|continues|goes)\b"
)
_BUILDS = re.compile(
    r",? (?:that|who|(?:begin|start|complete|finishe|put|build|continue|work|spend|dig|raise|add|set|order|fund)s? \w)"
)
_ONLY_A_PLACE = frozenset(("to", "in", "at", "from", "near", "with", "for", "by", "reaches", "towards", "toward"))
_HOSTS = re.compile(r"(?i)\b(?:host(?:s|ing)?|holds?|throws?|convenes?)\b")
_ATTENDS = re.compile(r"(?i)\b(?:attend\w*|go(?:es)?|visits?|travels?|joins?|sends?)\b")

_HERO = re.compile(r"(?i)\b(?:hero(?:ine)?|champion)\b")
# The name in "the archer Oda of the Fens joins the court".
_CAPITALIZED = r"(?![a-z])[\"“]?[^\W\d]\S*"
_PERSON = re.compile(
    rf"(?<!\S)(?:(?:{'|'.join(SHORT_TITLES)})\. )?"
    rf"{_CAPITALIZED}(?: (?:[\"“]?(?:of|the|von|van|der?|du|la|ibn|bin|ap) )*(?:al-)?{_CAPITALIZED})*"
)
_SET_OFF = re.compile(r"\s*(?:[,:!(–—-]|\b(?:named|called)\b)\s*([^\W\d]+(?: [^\W\d]+)?)\s*(?:[,.()–—-]|\d|$)")
_INTRODUCED = re.compile(r"(?i)\b(?:name is|name:|named|called|meet) (.+)")
_AFTER_A_PERSON = re.compile(r"[,;:!()\[\]]|\.$")


def _is_common(name: str, vocabulary: Vocabulary) -> bool:
    """Returns whether words are only titles and the game's own, like "The Queen" or "Military"."""
    words = lexicon(vocabulary).words(name)
    common = ("TITLE", "RULER", "ARTICLE", "FILLER", "ATTRIBUTE", "ROLL", "MEASURE", "SUCCESS", "SPECIAL", "HEDGE")
    return all(word.is_a(*common) or word.key in ("his", "her", "she", "he", "they", "hero") for word in words)


def _proper_names(text: str, vocabulary: Vocabulary) -> list[re.Match[str]]:
    """Returns the runs of capitalized words, except one word that has its capital only by opening the text."""
    found = (each for each in _PROPER.finditer(text) if each.start("name") or " " in each["name"])
    return [each for each in found if not _is_common(each["name"], vocabulary)]


def project_title(wording: str, vocabulary: Vocabulary) -> str:
    """Returns "the Queen's Road" for "Her masons begin a Great Project, the Queen's Road, 1/5", or "" for no title."""
    title = " ".join(_AROUND_A_PROJECT_NAME.sub(" ", _IN_BRACKETS.sub(" ", wording)).split()).strip(" ,.:;!-–—")
    if quoted := _QUOTED.search(title):
        return quoted[1].strip(" .,")
    if not _OF_A_SENTENCE.search(title) and len(title.split()) <= _MOST_TITLE_WORDS and len(title) <= _LONGEST_TITLE:
        return title
    names = []
    for each in _proper_names(title, vocabulary):
        name, has_article = each["name"], each["name"][:4].casefold() == "the "
        is_place = (each["before"] or "").strip() in _ONLY_A_PLACE and not has_article
        is_person = lexicon(vocabulary).words(name)[0].is_a("TITLE") and "'" not in name.replace("’", "'")
        is_person = is_person or (not each.start() and bool(_BUILDS.match(title, each.end())))
        if not (is_place or is_person or name.endswith(("'s", "’s"))) and (has_article or " " in name):
            names.append((not has_article, name))
    if names:
        return min(names, key=lambda each: each[0])[1][:_LONGEST_TITLE]
    built = _BUILT.search(wording)
    return (built[1] or built[2]) if built and "project" not in built[0] else ""


def hosted_event(wording: str, vocabulary: Vocabulary) -> str | None:
    """Returns "the Harvest Moot" for "She hosts the Harvest Moot at Highhearth"."""
    verb = _HOSTS.search(wording)
    if verb is None or _ATTENDS.search(wording[: verb.start()]):
        return None
    rest = re.sub(r"(?i)^(?: an event)?[ :,]+", " ", wording[verb.end() :])
    first = next(iter(_proper_names(rest, vocabulary)), None)
    is_object = first and not rest[: first.start("name")].strip() and " " in first["name"]
    return "the " + re.sub(r"^[Tt]he ", "", first["name"]) if first and is_object else None


def hero_name(wording: str, lines: str, vocabulary: Vocabulary) -> str | None:
    """Returns the name after the action's own, or else the one that stands by the word "hero" or in later `lines`."""
    given, noun = given_name(wording, vocabulary), _HERO.search(wording)
    after = wording[noun.end() :] if noun else ""
    # Where the action is not named, what is given is only the start of the line.
    is_opening = bool(given) and wording.startswith(given or "")
    lead, later = wording[: noun.start()] if noun else wording, _INTRODUCED.search(lines)
    for text in ("" if is_opening and noun else given or "", after, later[1] if later else "", lead):
        # Before the word "hero", the first name may be that of who recruits.
        for found in list(_PERSON.finditer(text))[:: -1 if text == lead and noun else 1]:
            name, before = _AFTER_A_PERSON.split(found[0])[0], text[: found.start()].split()[-1:]
            is_verb = not found.start() and wording.startswith(name) and re.match(r"\S+ (?:an?|the|new)\b", wording)
            is_place = text != given and not _ONLY_A_PLACE.isdisjoint(before)
            if not (is_verb or is_place or _HERO.fullmatch(name.split()[-1]) or _is_common(name, vocabulary)):
                return name
        if text == after and (lower := _SET_OFF.match(after)) and not _is_common(lower[1].split()[0], vocabulary):
            return lower[1].title()
    return None
