"""The sums of money in an order's words: its price, what it exchanges or loads, and a pillage's spoils."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from engine.packs.fable.orders import Stores
from grammar.lexer.span import WordSpan, words_before
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind
from grammar.phrases.amounts import Amount, find_amounts, total_price
from grammar.reading import Money

_BALANCE = ("end", "ending", "leaves", "leaving", "left", "remaining", "balance")


def with_sums_spelt_out(words: Words, vocabulary: Vocabulary) -> Iterator[Word]:
    """Yields the words with "3F" as "3 food" and "a wealth" as "1 wealth". Outside an order, "F" may be a tile's."""
    initials = {names[0][0]: key for key, names in vocabulary.names["CURRENCY"].items()}
    for n, word in enumerate(words):
        if word.key in initials and has_kind(words_before(words, n), "QUANTITY") and not word.is_a("SQUARE"):
            yield replace(word, kinds=("CURRENCY", "WORD"), meanings=(("CURRENCY", initials[word.key]),))
        elif word.is_a("A") and has_kind(words[n + 1 : n + 2], "CURRENCY"):
            yield replace(word, kinds=("QUANTITY",), value=1)
        else:
            yield word


def sums_in(span: WordSpan) -> list[Amount]:
    """Returns the amounts like "2 food". "Food 2/3" and "2 food left" are bookkeeping."""
    amounts = find_amounts(span.words)
    return [a for a in amounts if a.most is None and span.is_at(a.start, "QUANTITY") and not span.is_at(a.end, "LEFT")]


def _runs(span: WordSpan) -> list[list[Amount]]:
    """Returns each run of amounts that may be a price, and is no gain."""
    runs: list[list[Amount]] = []
    for amount in sums_in(span):
        start, last = amount.start, runs[-1] if runs else []
        is_near = last and start - last[-1].end <= 1 and all(amount.currency != other.currency for other in last)
        costs = span.is_at(start - 1, "OF") and span.is_at(start - 2, "SPENDING")
        if is_near and (start == last[-1].end or span.is_at(start - 1, "AND", "COMMA", "PLUS", "SLASH")):
            last.append(amount)
        elif costs or not span.is_at(start - 1, "GAINS", "PLUS"):
            runs.append([amount])
    return runs


def price_after(span: WordSpan, at: int) -> Money:
    """Returns the first price behind a word, unless a balance like "end 1F 0W" comes first."""
    end = next((n for n, word in enumerate(span.words) if n > at and word.key in _BALANCE), len(span.words))
    return total_price(next((run for run in _runs(span) if at < run[0].start < end), ()))


def price_before(span: WordSpan, at: int) -> Money:
    """Returns the price in "I spend 1 wealth on a Farm" or "-1W farm". Any other sum there may be the stores."""
    paid = (run for run in _runs(span) if run[0].start < at and span.is_at(run[0].start - 1, "PAY", "DASH"))
    return total_price(next(paid, ()))


def price_alone(span: WordSpan, is_on_its_line: bool) -> Money:
    """Returns the price of a sentence like "That costs 1 wealth" or "(3 food, 3 wealth)", but no total of the turn."""
    is_bare = (is_on_its_line or span.is_at(0, "OPEN")) and all(
        word.is_a("CURRENCY", "AND", "QUANTITY") for word in span.letter_words
    )
    is_total = span.has_word("total", "spent", "spending")
    return price_after(span, -1) if is_bare or (span.has("PAY", "SPENDING") and not is_total) else {}


def cargo_in(span: WordSpan) -> Money:
    """Returns the first sum of each currency."""
    firsts = {amount.currency: amount for amount in reversed(sums_in(span))}
    return total_price(sorted(firsts.values(), key=lambda amount: amount.start))


def exchanged(span: WordSpan) -> tuple[Money, Money]:
    """Returns what is paid and what is got. No rate is better than one for one, so the greater is paid."""
    pairs = sorted(cargo_in(span).items(), key=lambda pair: -pair[1])
    return dict(pairs[:1]), dict(pairs[1:])


def spoils_in(words: Words) -> tuple[Stores, Stores]:
    """Returns what a pillage's victim holds and what is taken, by the word before each amount."""
    theirs, loot = dict[str, Fraction](), dict[str, Fraction]()
    for amount in find_amounts(words):
        before = words[: amount.start]
        cue_words = [w for w in before if w.is_a("TAKE", "HAS", "THEY", "OF", "PILLAGE", "ARROW") or w.key == "so"]
        if cue_words and cue_words[-1].is_a("HAS", "THEY", "OF") and amount.currency not in theirs:
            theirs[amount.currency] = amount.value
        elif cue_words and amount.most is None:
            loot.setdefault(amount.currency, amount.value)
    return tuple(theirs.items()), tuple(loot.items())
