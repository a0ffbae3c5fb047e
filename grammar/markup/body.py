"""The body of a post as plain lines that remember their links, emphasis, lists, tables and spoilers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress

TICKS, CROSSES = "✓✔✅☑", "✗✘❌✖"
CELL_BREAK = " | "
Span = tuple[int, int]


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    href: str


@dataclass(frozen=True, slots=True)
class Line:
    """One visible line. Quoted and struck text is not in `text`; a list's bullet or number is.

    `private` are the parts of `text` that are marked as for some readers only. A line that `may_be_quoted` follows
    the start of a copied quote whose end did not show, or has a ">" that may be a bullet. One `by_gm` is what the GM
    typed as another line's reading.
    """

    text: str
    links: tuple[Link, ...] = ()
    emphasis: tuple[Span, ...] = ()
    struck: str = ""
    spoilers: tuple[int, ...] = ()
    spoiler_title: bool = False
    depth: int = 0
    after_gap: bool = False
    private: tuple[Span, ...] = ()
    may_be_quoted: bool = False
    by_gm: bool = False

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("|")]

    @property
    def is_emphasized(self) -> bool:
        """Whether every letter is bold, underlined, coloured or enlarged."""
        return all(self.is_emphasized_at(index) for index, char in enumerate(self.text) if char.isalpha())

    def is_emphasized_at(self, index: int) -> bool:
        return any(start <= index < end for start, end in self.emphasis)

    def is_linked_at(self, index: int) -> bool:
        return any(link.start <= index < link.end for link in self.links)

    def part(self, start: int, end: int) -> "Line":
        """Returns a slice of the line, with the links and emphasis that fall in it."""
        last = end >= len(self.text)
        return replace(
            self,
            text=self.text[start:end],
            links=tuple(
                Link(link.start - start, min(link.end, end) - start, link.href)
                for link in self.links
                if start <= link.start and (link.start < end or last)
            ),
            emphasis=tuple((a - start, b - start) for a, b in self.emphasis if a < end and b > start),
            after_gap=self.after_gap and start == 0,
        )

    def split_at(self, cuts: Sequence[int]) -> Iterator[tuple[int, int, "Line"]]:
        """Yields the parts that start at the cuts, with their bounds. Halving spares each a look at every link."""
        if len(cuts) == 1:
            yield 0, len(self.text), self
            return
        half = len(cuts) // 2
        at = cuts[half]
        yield from self.part(0, at).split_at(cuts[:half])
        for start, end, part in self.part(at, len(self.text)).split_at([cut - at for cut in cuts[half:]]):
            yield start + at, end + at, part

    def without(self, spans: Sequence[Span]) -> "Line":
        """Returns the line with those parts of its text taken out, and their links with them."""
        kept = [True] * len(self.text)
        for start, end in spans:
            kept[start:end] = [False] * len(kept[start:end])
        for index in range(len(kept)) if self.text.strip() else ():
            if kept[index] and not self.text[index].isspace():
                break
            kept[index] = False
        moved, last = [0, *accumulate(kept)], len(kept)
        text = "".join(compress(self.text, kept)).rstrip()
        links = (Link(moved[min(k.start, last)], moved[min(k.end, last)], k.href) for k in self.links)
        emphasis = ((moved[min(start, last)], moved[min(end, last)]) for start, end in self.emphasis)
        return replace(
            self,
            text=text,
            links=tuple(link for link in links if link.start < link.end),
            emphasis=tuple((start, end) for start, end in emphasis if start < end),
            private=(),
        )


@dataclass(frozen=True)
class Body:
    lines: tuple[Line, ...]

    def __hash__(self) -> int:
        """Hashes only the texts, which remember their own hashes: readings are looked up by body all the time."""
        return hash(tuple([line.text for line in self.lines]))

    @property
    def text(self) -> str:
        """The author's own words, struck ones last on their line."""
        return "\n".join(f"{line.text} {line.struck}".strip() for line in self.lines)
