"""Reads a war order: which troops go where, under whom, and what it says of a duel."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby, pairwise

from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.orders import Amount, Duel, Front, Leader, WarHint
from engine.packs.mw_alpha.reading.parts import added_unit_in, outlay_in
from grammar.lexer.span import joined, leading, runs_of, words_before
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind, has_word, lexicon
from grammar.phrases.order_terms import places_in, plain_lines, read_terms
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Action, Mention, Reading, Role

_PACKAGE = "engine.packs.mw_alpha.reading"
# These end the free words that a phrase may skip.
_JOINTS = ("USING", "AND", "AIMS", "REGION", "SPELT")
_LABELS = ("UNIT", "NAVAL", "OFFICER", "DOCTRINE", "DUEL", "ROUTE", "DETAIL")
_NAME_WORDS, _SHORT_LINE = 6, 20
_Scans = Sequence[tuple[list[Word], list[Phrase]]]


@dataclass(frozen=True)
class _Posting:
    """The part of an order that is about one region. `troops` is None where a count is not shared out."""

    region: str | None
    troops: tuple[Amount, ...] | None
    text: str
    called: str = ""


@dataclass(frozen=True)
class _Item:
    """A place or a count, with its line and its place among the line's words. A place may be `called` by a name."""

    line: int
    phrase: Phrase
    value: str | Amount
    called: str = ""

    @property
    def is_place(self) -> bool:
        return isinstance(self.value, str)


@cache
def _war_words() -> dict[str, list[str]]:
    return tomllib.loads(files(_PACKAGE).joinpath("war_words.toml").read_text("utf-8"))


@lru_cache(maxsize=50_000)
def _war_kinds(key: str) -> tuple[str, ...]:
    return tuple(kind for kind, words in _war_words().items() if key in words)


def _with_war_kinds(word: Word) -> Word:
    word = word.classed_as((*_war_kinds(word.key), *word.kinds))
    kinds = word.kinds
    if word.is_a(*_JOINTS):
        kinds = tuple(kind for kind in kinds if kind != "WORD")
        return word.classed_as((*kinds, "FIGURE_ALONE") if word.is_a("SPELT") else kinds)
    if word.is_a("PLACE"):
        return word.classed_as((*kinds, "FIGURE_ALONE", "WAYPOINT"))
    return word.classed_as((*kinds, "KIND")) if word.is_a("WORD") else word


@lru_cache(maxsize=5000)
def _scan(line: str, vocabulary: Vocabulary) -> tuple[list[Word], list[Phrase]]:
    words = [_with_war_kinds(word) for word in lexicon(vocabulary).words(line)]
    return words, grammar("deployments", _PACKAGE).scan(words)


def _troops(phrase: Phrase) -> Amount:
    count = 1 if phrase.get("A") else phrase.value("NUMBER", "SPELT", "FIGURE_ALONE")
    shipped = "naval_units" if has_kind(phrase.words, "NAVAL", "SHIP") else "units"
    return Amount(added_unit_in(phrase.words) or shipped, count)


def _bare_number(words: Words, phrase: Phrase, after_place: bool) -> str | Amount | None:
    """Returns a number with no word of its own as a count or a place, by its neighbours."""
    before, after = words_before(words, phrase.start), words[phrase.end : phrase.end + 2]
    is_sent = has_kind(after[:1], "TO") and has_kind(after[1:], "PLACE", "REGION", "SQUARE")
    if has_kind(before, "AIMS"):
        is_place = True
    elif is_sent or has_kind(before, "USING") or (after_place and has_kind(before, "OPEN", "COLON")):
        return _troops(phrase)
    else:
        heads = has_kind(after[:1], "COLON", "USING")
        opens_line = not before or has_kind(before, "BULLET")
        is_place = heads if opens_line else has_kind(before, "AND", "COMMA", "SLASH") and (after_place or heads)
    if not is_place or phrase.words[0].is_a("SPELT"):
        return None
    return "".join(word.key for word in phrase.words).upper()


def _items(line: int, words: Words, phrases: Sequence[Phrase]) -> list[_Item]:
    items: list[_Item] = []
    for phrase in phrases:
        value: str | Amount | None = None
        if phrase.name == "troops":
            value = _troops(phrase)
        elif phrase.name == "place":
            value = places_in(phrase)[0]
        elif phrase.name == "number":
            after_place = bool(items) and items[-1].is_place and phrase.start - items[-1].phrase.end == 1
            value = _bare_number(words, phrase, after_place)
        if value:
            items.append(_Item(line, phrase, value))
    return items


def _named_places(line: int, words: Words, phrases: Sequence[Phrase]) -> Iterator[_Item]:
    """Yields the names that stand where a place would, as in "3 units to Orm and 2 to the Salt Flats (12)"."""
    taken = {at for phrase in phrases if phrase.name != "number" for at in range(phrase.start, phrase.end)}
    taken |= {words.index(word) for leader in _leaders(words, phrases) for word in leader}

    def is_of_name(at: int) -> bool:
        is_free = at not in taken and words[at].is_a("WORD") and not words[at].is_a("AIMS", "THE", "ASSAULT", "GUARD")
        return is_free and words[at].text[0].isupper()

    for start, end in runs_of(words, is_of_name):
        before = [word for word in words_before(words, start, 2) if not word.is_a("THE")]
        after, called = words[end : end + 3], joined(words[start:end])
        is_heading = has_kind(after[:1], "COLON") and not words[end - 1].is_a(*_LABELS)
        is_placed = is_heading or has_kind(before[-1:], "AIMS", "AND", "COMMA", "ASSAULT", "GUARD")
        if is_placed and not has_kind(after[:2], "REGION"):
            is_numbered = (
                len(after) == 3 and after[0].is_a("OPEN") and after[1].is_a("PLACE") and after[2].is_a("CLOSE")
            )
            end += 3 * is_numbered
            phrase = Phrase("place", start, end, tuple(("WORD", word) for word in words[start:end]))
            yield _Item(line, phrase, after[1].key if is_numbered else called, called)


def _with_named_places(items: Sequence[_Item], named: Iterable[_Item]) -> list[_Item]:
    """Returns the items with the names that have a count beside them, or nothing if the two do not pair up."""
    both = sorted((*items, *named), key=lambda item: (item.line, item.phrase.start))
    shares = [share for share in _shares(both) if not all(item.called for item in share)]
    kept = [item for share in shares for item in share]
    are_paired = all(len({item.is_place for item in share}) == 2 for share in shares)
    are_several = len(shares) > 1 or sum(bool(item.called) for item in kept) > 1
    return kept if are_paired and are_several and any(item.called for item in kept) else []


def _counts(items: Sequence[_Item]) -> tuple[Amount, ...]:
    """Returns the land and the naval troops, each from the first line that counts them: later ones may list parts."""
    counted = [(item.line, item.value) for item in items if isinstance(item.value, Amount)]
    first = {troops.column: line for line, troops in reversed(counted)}
    return tuple(troops for line, troops in counted if first[troops.column] == line)


def _shares(items: Sequence[_Item]) -> list[list[_Item]]:
    """Pairs "3 units to 12, 2 to 14" and "12 with 3 units, 14 with 2" alike, by which of the two comes first."""
    by_line = [list(line) for _, line in groupby(items, lambda item: item.line)]
    whole = [line for line in by_line if len({item.is_place for item in line}) == 2]
    shares = []
    for stretch in whole if len(whole) > 1 else [list(items)]:
        runs = [list(run) for _, run in groupby(stretch, lambda item: item.is_place)]
        shares += [[item for run in runs[index : index + 2] for item in run] for index in range(0, len(runs), 2)]
    return shares


def _share_texts(lines: Sequence[str], rows: Sequence[Words], shares: Sequence[Sequence[_Item]]) -> Iterator[str]:
    """Yields each share's own words, and then the lines that are about them all."""
    starts = [sum(len(line) + 1 for line in lines[:index]) for index in range(len(lines) + 1)]

    def cut(last: _Item, first: _Item) -> int:
        if last.line != first.line:
            return starts[first.line]
        between = rows[first.line][last.phrase.end : first.phrase.start]
        joints = [word.end for word in between if word.is_a("COMMA", "AND", "STOP")]
        return starts[first.line] + (joints[-1] if joints else first.phrase.words[0].start)

    text, top, bottom = "\n".join(lines), shares[0][0].line, shares[-1][-1].line
    end = starts[bottom + 1] if top == bottom else len(text)
    cuts = (starts[top], *(cut(before[-1], after[0]) for before, after in pairwise(shares)), end)
    return ("\n".join((text[start:stop].strip(), text[: starts[top]], text[end:])) for start, stop in pairwise(cuts))


def _is_labelled(line: str, vocabulary: Vocabulary) -> bool:
    label = leading(words := _scan(line, vocabulary)[0], lambda word: not word.is_a("COLON"))
    return 0 < len(label) < min(3, len(words)) and label[-1].is_a(*_LABELS)


def lines_below(action: Action, reading: Reading, vocabulary: Vocabulary) -> Iterator[str]:
    """Yields the lines that go on with an order, like "Will not accept duels", but were read as no part of it."""
    last = action.place.line
    for passage in (passage for passage in reading.passages if passage.place.line > action.place.line):
        is_short = len(passage.text.split()) <= _SHORT_LINE
        if passage.role not in (Role.DETAIL, Role.SUB_ACTION):
            labelled = passage.place.line == last + 1 and _is_labelled(passage.text, vocabulary)
            if passage.role.is_mechanical or not (labelled or (passage.role is Role.STORY and is_short)):
                return
            if labelled or passage.guess or passage.text.casefold().startswith("if intercepted"):
                yield passage.text
        last = passage.place.line


def war_hint(line: str, vocabulary: Vocabulary, is_order: bool) -> WarHint | None:
    """Returns what a line says of troops, if it has a word for defending or `is_order` and so may be a war order."""
    tokens = re.findall(r"[^\W_]+", re.sub(r"^\W*\d{1,2}[.):]\s", "", line.casefold()))
    defends = not set(tokens).isdisjoint(_war_words()["GUARD"])
    if not (defends or is_order):
        return None
    regions = tuple(token.upper() for token in tokens if not token.isalpha())
    return WarHint(line, regions, defends, any(phrase.name == "troops" for phrase in _scan(line, vocabulary)[1]))


def _postings(text: str, below: Iterable[str], vocabulary: Vocabulary, by_name: bool) -> list[_Posting]:
    """Returns the postings in the order of the text. A line from `below` gives a count only under a label."""
    lines = plain_lines(text, vocabulary)
    own, lines = len(lines), [*lines, *below]
    scans = [_scan(line, vocabulary) for line in lines]
    counting = [index for index, line in enumerate(lines) if index < own or _is_labelled(line, vocabulary)]
    items = [item for index in counting for item in _items(index, *scans[index])]
    if by_name:
        items = _with_named_places(items, (item for index in counting for item in _named_places(index, *scans[index])))
    regions = {item.value for item in items if isinstance(item.value, str)}
    if len(regions) < 2:
        return [] if by_name else [_Posting(min(regions, default=None), _counts(items), "\n".join(lines))]
    shares, postings = _shares(items), dict[str, _Posting]()
    called = {item.value: item.called for item in items}
    left_over = any(not any(item.is_place for item in share) for share in shares)
    for share, words in zip(shares, _share_texts(lines, [words for words, _ in scans], shares), strict=True):
        places = list(dict.fromkeys(item.value for item in share if isinstance(item.value, str)))
        each = has_word(_scan(words, vocabulary)[0], "each", "apiece")
        troops = None if left_over or (len(places) > 1 and not each) else _counts(share)
        for place in places:
            if troops != () or place not in postings:
                region = None if place == called[place] else place
                again = place in postings and postings[place].troops != ()
                postings[place] = _Posting(region, None if again else troops, words, called[place])
    return list(postings.values())


def _leading_name(words: Words) -> list[Word]:
    def fits(word: Word) -> bool:
        return word.is_a("WORD") and not word.is_a("DUEL", "DOCTRINE", "WILL", "FROM", "APART")

    return leading(words[:_NAME_WORDS], fits)


def _leaders(words: Words, phrases: Sequence[Phrase]) -> Iterator[list[Word]]:
    """Yields the words that may name a commander. "Under siege" and "their commander" name nobody."""
    for phrase in phrases:
        after = _leading_name(words[phrase.end :])
        named = [word for word in after[:3] if word.text[0].isupper() or word.is_a("TITLE", "RULER", "SOVEREIGN")]
        is_foe = has_kind(words_before(words, phrase.start, 3), "APART", "CHALLENGE")
        is_officer = phrase.name == "officer" and not is_foe and after and after[0].text[0].isupper()
        if phrase.name == "led_by" or (phrase.name == "under" and named) or is_officer:
            yield after
        elif phrase.name == "leads":
            yield _leading_name([word for word in reversed(words[: phrase.start]) if not word.is_a("WILL")])[::-1]


def _score_after(words: Words, leader: Words) -> int | None:
    """Returns the 9 of "Brenn (9)" or "Brenn [Mil 9]"."""
    rest = words[words.index(leader[-1]) + 1 :][:5]
    inside = leading(rest[1:], lambda word: not word.is_a("CLOSE")) if has_kind(rest[:1], "OPEN") else []
    return inside[-1].value if inside and inside[-1].is_a("SCORE") and not inside[0].is_a("PLUS") else None


def _without_owner(leader: list[Word]) -> list[Word]:
    """Returns "brother Tam" for "the Queen's brother Tam". In "the Queen's command" it is she who leads."""
    owned = next((leader[at + 1 :] for at, word in enumerate(leader) if word.text.endswith(("'s", "’s"))), [])
    return owned if owned and not (has_kind(owned, "COMMAND", "OFFICER") or has_word(owned, "banner")) else leader


def _leader(scans: _Scans, text: str, vocabulary: Vocabulary) -> Leader | None:
    led = ((words, leader) for words, found in scans for leader in _leaders(words, found) if leader)
    words, leader = next((pair for pair in led if not pair[1][0].is_a("NEVER")), ([], []))
    if not leader:
        return None
    score, leader = _score_after(words, leader), _without_owner(leader)
    called = re.sub(r"['’]s (?:own )?(?:command|leadership|banner)$", "", joined(leader))
    leader = _scan(called, vocabulary)[0]
    has_name = any(
        word.text[0].isupper() and not word.is_a("RANK", "TITLE", "OFFICER", "SOVEREIGN", "OUR", "ARTICLE")
        for word in leader
    )
    ranks = () if has_name else tuple(word.key for word in leader if not word.is_a("ARTICLE", "OUR", "IN_PERSON"))
    is_ruler = read_terms(called, vocabulary).has("ruler") or has_kind(leader, "SOVEREIGN")
    is_anyone = not has_name and (leader[0].is_a("A") or has_kind(leader, "ANYONE"))
    return Leader(
        Mention(called, is_name=True), ranks, is_ruler, score or read_terms(text, vocabulary).score, is_anyone
    )


def _doctrine(after_label: Words) -> Mention:
    """Returns the doctrine's name, which is empty for "None" and "N/A"."""
    name = leading(after_label[:_NAME_WORDS], lambda word: not word.is_mark)
    return Mention("" if name and name[0].is_a("NEVER", "LETTER") else joined(name), True)


def _duel(scans: _Scans) -> Duel | None:
    """Returns what the order says of a duel: None if it says nothing, or both yes and no."""
    names = set[str]()
    for words, phrases in scans:
        stops = [-1, *(index for index, word in enumerate(words) if word.is_a("STOP")), len(words)]
        for start, end in pairwise(stops):
            if has_kind(words[start + 1 : end], "DUEL"):
                names |= {phrase.name for phrase in phrases if start < phrase.start < end}
    if "refuses" in names:
        return None if names & {"accepts", "challenges"} else "refuses"
    return "challenges" if "challenges" in names else "accepts" if "accepts" in names else None


def _liege_rolls(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Returns the rolls for which a liege's score is asked: maneuvering if its line says so, else the battle."""
    asking = (terms for line in text.split("\n") if (terms := read_terms(line, vocabulary)).has("liege"))
    return tuple("maneuver" if each.has("maneuver") and not each.has("battle") else "battle" for each in asking)


def _orders_attack(words: Words) -> bool:
    """Returns whether a line has a verb of attack of its own, unlike "against the attack" or "if they attack"."""
    verbs = (at for at, word in enumerate(words) if word.is_a("INVADES"))
    return any(
        not has_kind(words_before(words, at, 4), "IF", "APART")
        and not has_kind(words_before(words, at), "THE", "A", "OUR")
        and not has_word(words[at + 1 : at + 2], "on", "by", "from", "of")
        for at in verbs
    )


def _front(posting: _Posting, vocabulary: Vocabulary) -> Front:
    text, terms = posting.text, read_terms(posting.text, vocabulary)
    scans = [_scan(line, vocabulary) for line in plain_lines(text, vocabulary)]
    phrases = [(words, phrase) for words, found in scans for phrase in found]
    route = (place for _, phrase in phrases if phrase.name == "route" for place in places_in(phrase))
    return Front(
        region=posting.region,
        place=Mention(posting.called, is_name=True),
        troops=posting.troops,
        details=Mention(text),
        leader=_leader(scans, text, vocabulary),
        doctrine=next((_doctrine(words[p.end :]) for words, p in phrases if p.name == "doctrine"), None),
        duel=_duel(scans),
        route=tuple(dict.fromkeys(route)),
        is_hostile=any(has_kind(words, "ASSAULT") for words, _ in scans),
        invades=any(_orders_attack(words) for words, _ in scans)
        and not any(has_kind(words, "GUARD", "NEVER") for words, _ in scans),
        intercepts=terms.has("intercept"),
        stops=terms.has("stop") and not any(has_kind(words, "ONWARD") for words, _ in scans),
        liege_rolls=_liege_rolls(text, vocabulary),
        outlay=outlay_in(terms, "treasure"),
        maneuver_total=next((total for word, total in terms.side_rolls.items() if word != "duel"), None),
        duel_total=terms.side_rolls.get("duel"),
    )


def _targets(postings: Sequence[_Posting]) -> list[_Posting]:
    """Returns the postings that an attack may be for. What it says of a region that gets no troops holds for each."""
    asides = [posting.text for posting in postings if posting.troops == ()]
    aimed = [replace(each, text="\n".join((each.text, *asides))) for each in postings if each.troops != ()]
    return aimed or [replace(postings[0], region=None)]


def read_fronts(
    text: str, below: Iterable[str], action: Action, vocabulary: Vocabulary, by_name: bool
) -> tuple[Front, ...]:
    """Returns one front or more, in the order of the text. `by_name`, it returns none unless names divide the order."""
    postings = _postings(text, below, vocabulary, by_name)
    if action.id == ActionId.ATTACK and postings:
        only = [replace(postings[0], region=action.region or postings[0].region)]
        postings = _targets(postings) if len(postings) > 1 else only
    return tuple(_front(posting, vocabulary) for posting in postings)
