"""The body of a post as plain lines that remember their links, emphasis, lists, tables and spoilers."""

from dataclasses import dataclass, replace

CELL_BREAK = " | "


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    href: str


@dataclass(frozen=True, slots=True)
class Line:
    """One visible line. Quoted and struck text is not in `text`; a list's bullet or number is."""

    text: str
    links: tuple[Link, ...] = ()
    emphasis: tuple[tuple[int, int], ...] = ()
    struck: str = ""
    spoilers: tuple[int, ...] = ()
    spoiler_title: bool = False
    depth: int = 0
    after_gap: bool = False

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("|")]

    @property
    def emphasized(self) -> bool:
        """Whether every letter is bold, underlined, coloured or enlarged."""
        return all(self.emphasized_at(index) for index, char in enumerate(self.text) if char.isalpha())

    def emphasized_at(self, index: int) -> bool:
        return any(start <= index < end for start, end in self.emphasis)

    def linked_at(self, index: int) -> bool:
        return any(link.start <= index < link.end for link in self.links)

    def part(self, start: int, end: int) -> "Line":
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


@dataclass(frozen=True)
class Body:
    lines: tuple[Line, ...]

    def __hash__(self) -> int:
        """Readings are looked up by body all the time, and a text remembers its own hash."""
        return hash(tuple([line.text for line in self.lines]))

    @property
    def text(self) -> str:
        """The author's own words, struck ones last on their line."""
        return "\n".join(f"{line.text} {line.struck}".strip() for line in self.lines)
