"""Gives each sentence its label, from before its colon or from the heading above, and finds the provinces' names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from engine.packs.birthright.reading.clause import Clause, merge_phrases, with_provinces, with_terminals
from grammar.lexer.compounds import glossary
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words
from grammar.prose.sentences import Sentence

ORDER_LABELS = ("action", "orders", "lieutenant_action", "free", "scouting")
_PEOPLE = ("regent", "lieutenants", "ambassadors", "sent", "spells", "feats", "story")
_PLACE_COLUMNS = ("province", "where", "location", "place", "site")
_LONGEST_LABEL = 9


@dataclass(frozen=True)
class LabelledSentence:
    """A sentence with the label that it has or stands under. `body_at` is the first word after its label or bullet."""

    sentence: Sentence
    clause: Clause
    label: str | None
    body_at: int
    has_own_label: bool
    is_heading: bool
    month: int | None

    @property
    def body(self) -> Clause:
        return self.clause.part(self.body_at)


def _label(words: Words, vocabulary: Vocabulary) -> str | None:
    cues = Clause(words, vocabulary).cues
    return next((cue.removeprefix("label_") for cue in vocabulary.orders if cue in cues and "label_" in cue), None)


def _own_label(clause: Clause, start: int, heading: bool) -> tuple[str | None, int]:
    """Returns the label that a sentence starts with, and the index of what follows it."""
    words = clause.words
    ends = (
        at
        for at in clause.outside_brackets("COLON", "DASH", "SEPARATOR")
        if start < at <= start + _LONGEST_LABEL and not clause.is_at(at, "SLASH")
        if words[at].is_a("COLON") or words[at - 1].end < words[at].start
    )
    end = next(ends, len(words) if heading and len(words) < 5 and not clause.figures else None)
    if end is None and len(words) > 2 and words[0].is_a("ACTION") and words[1].is_a("QUANTITY", "NUMERAL"):
        return "action", 2 + words[2].is_mark
    is_order = clause.is_at(start, "VERB") and not words[start].key.startswith(("building", "start", "opening"))
    if end is None or is_order:
        return None, start
    label = _label(words[start:end], clause.vocabulary)
    own = clause.part(start, end)
    if label is None or "enemies" in own.ids_of("TALLY"):
        return None, start
    # "Free Espionage action:" is a label and the order too.
    return label, start if label in ORDER_LABELS and "espionage" in own.ids_of("VERB") else end + 1


def _is_total(clause: Clause) -> bool:
    """Returns whether it is like "Total 13 GB", which needs no colon."""
    lead = clause.words[: clause.first("MONEY")]
    keys = {word.key for word in lead if not word.is_mark}
    sums_up = bool(keys & {"total", "spent"}) and keys <= {"total", "spent", "in", "cost", "costs", "is", "of", "a"}
    return sums_up and not clause.has("KEEP")


def _spelt_out(sentence: Sentence, columns: Sequence[str], vocabulary: Vocabulary) -> Words:
    """Returns a table's row as a list, with each column's heading before its figure, and "in" before its province.

    The row's own words keep their places in the line, and the added ones take up no room there.
    """

    def added(text: str, at: int) -> list[Word]:
        return [replace(word, start=at, end=at) for word in glossary(vocabulary).words(text)]

    found: list[Word] = []
    ends = [at for at, word in enumerate(sentence.words) if word.text == "|"]
    for head, (after, end) in zip(columns, pairwise((-1, *ends, len(sentence.words))), strict=False):
        if not (cell := sentence.words[after + 1 : end]):
            continue
        at, text = cell[0].start, " ".join(word.key for word in cell)
        if found:
            found += added("in" if head.casefold() in _PLACE_COLUMNS else ",", at)
        if text == "yes":
            found += added(head, at)
        else:
            found += [*added(f"{head}:", at), *cell] if text[0].isdigit() or text == "no" else cell
    return found


def _with_labels(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> Iterator[LabelledSentence]:
    above: str | None = None
    last: LabelledSentence | None = None
    columns: list[str] = []
    month_above: int | None = None
    is_in_list = False
    for sentence in sentences:
        words, cells = sentence.words, sentence.line.cells
        if len(cells) > 1 and len(cells) == len(columns):
            words = _spelt_out(sentence, columns, vocabulary)
        else:
            columns = cells if len(cells) > 1 and not sentence.has("QUANTITY") else []
        clause = Clause(with_terminals(merge_phrases(words)), vocabulary)
        marked = sentence.is_listed and not clause.is_at(0, "ACTION", "KEY", "DATED", "ORDINAL", "NUMERAL", "MONEY")
        start = sentence.prefix.after_marker if marked else 0
        label, body = _own_label(clause, start, sentence.is_heading)
        if label is None and sentence.opens_line and above in (None, *ORDER_LABELS) and _is_total(clause):
            label, body = "costs", clause.first("MONEY")
        if above == "upkeep" and label not in (*ORDER_LABELS, "costs", "left", "treasury") and clause.has("MONEY"):
            label, body = None, start
        heads = label is not None and (body >= len(clause.words) or columns == cells)
        is_after_list = above == "action" and is_in_list and sentence.opens_line and not sentence.is_listed
        is_in_list = sentence.is_listed if sentence.opens_line else is_in_list
        if last and not last.is_heading and (last.sentence.paragraph != sentence.paragraph or is_after_list):
            above = None
        if (
            heads
            or sentence.line.spoiler_title
            or (label and sentence.opens_line and not marked and (label in ORDER_LABELS) >= (above in ORDER_LABELS))
        ):
            above = label if heads else None
        carried = last.label if last and not sentence.opens_line else above
        month = clause.number("month", "gauge")
        month_above = month if heads else month_above
        last = LabelledSentence(
            sentence, clause, label or carried, body, label is not None, heads, month or month_above
        )
        yield last


def _province_names(entry: LabelledSentence) -> Iterator[Word]:
    clause = entry.clause
    if (entry.label in _PEOPLE and not clause.has("LAND", "HOLDING")) or not clause.has("NAME"):
        return
    is_factual = entry.label or clause.figures or clause.has("MONEY", "WORK", "VERB")
    for phrase in clause.place_phrases():
        person = clause.is_at(phrase.start - 1, "TITLE", "PERSON", "WATER") and phrase.name == "described"
        caster = "caster_level" in clause.part(phrase.end, phrase.end + 3).ids_of("GAUGE")
        if is_factual and not person and not caster and (phrase.name != "ends" or clause.has("ROUTE", "WORK")):
            yield from phrase.all("NAME")
    if clause.has_word("provinces"):
        rated = (at for at in clause.where("NAME") if clause.part(at + 1, at + 3).has("QUANTITY"))
        yield from (clause.words[at] for at in rated if not clause.is_at(at + 1, "COMMA", "AND"))
    if entry.label == "provinces":
        yield from (item.words[0] for item in entry.body.items() if item.is_at(0, "NAME"))


def lieutenants_in(entry: LabelledSentence) -> Iterator[str]:
    """Yields the words of the names of lieutenants: those in a list of them, or next to the word itself."""
    clause = entry.clause
    if entry.label == "lieutenants" and not entry.is_heading:
        items = entry.body.items()
        names = [item.words[at] for item in items for at in item.outside_brackets("NAME")]
        # A post in lower case has no names.
        plain = [[word for word in item.words if word.kinds == ("WORD",)] for item in items]
        names = names or [words[0] for words in plain if words]
    else:
        titles = [at for at, word in enumerate(clause.words) if word.means("TALLY") == "lieutenants"]
        beside = (n for at in titles for n in (at + 1, at + 2, at - 2) if clause.is_at(n, "NAME"))
        names = [clause.words[n] for n in beside if clause.is_at(n - 1, "TALLY", "DOT") or clause.is_at(n + 1, "MARK")]
    return (key for word in names if not word.is_a("PROVINCE") for key in word.key.split())


def label_sentences(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> list[LabelledSentence]:
    found = list(_with_labels(sentences, vocabulary))
    places = {word.key for entry in found for word in _province_names(entry)}
    return [replace(entry, clause=Clause(with_provinces(entry.clause.words, places), vocabulary)) for entry in found]
