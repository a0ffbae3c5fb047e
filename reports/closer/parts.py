"""The shape of a closer, and the marks that follow a code where the GM's text is stored."""

from dataclasses import dataclass, field

from reports.closer.changed_tables import ChangedTable
from reports.sentences import ResultLine, Sentence

# What follows a sentence or a section.
ADDED = "+"
# The sentence as it stood when the GM wrote for it.
AS_IT_WAS = "="
# What stands in place of a section's results.
INSTEAD = "!"


@dataclass(frozen=True)
class Passage:
    """Some of a section's lines. One that `is_front` is told as a story. `routine` lines and `sums` are folded away."""

    title: str
    is_front: bool
    lines: list[ResultLine]
    routine: list[ResultLine]
    sums: list[tuple[str, ...]]


@dataclass(frozen=True)
class CloserPart:
    """A section or block.

    `before` and `after` are for the GM's words; `sentences` and `passages` hold the finished `lines` again.
    """

    id: str
    title: str
    lines: list[ResultLine]
    before: Sentence = ()
    after: Sentence = ()
    sentences: list[Sentence] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)

    @property
    def code(self) -> str:
        return self.id.upper()


@dataclass(frozen=True)
class Increase:
    realm: str
    growth: dict[str, int] | None
    new_ruler: bool


@dataclass(frozen=True)
class Closer:
    """A round's closer. `sections` hold the results, and `blocks` what stands around them.

    A finalized round's draft is stored in this shape, so a field that is added, at any depth, needs a default.
    """

    game: str
    round: int
    closed: bool
    sections: list[CloserPart]
    increases: list[Increase]
    silent: list[str]
    blocks: dict[str, CloserPart]
    tables: list[ChangedTable]
    attribute_names: dict[str, str] = field(default_factory=dict)
    round_word: str = "Round"

    @property
    def parts(self) -> list[CloserPart]:
        opening, *others = self.blocks.values()
        return [opening, *self.sections, *others]
