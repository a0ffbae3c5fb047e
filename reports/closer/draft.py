"""The draft of a round's closer: results in sentences, with gaps for the GM."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.checks.growth import describe_increases
from engine.findings import Verdict
from engine.gm_requests import Sum, short_code
from engine.rules.pack import Pack
from engine.rulings import line_key
from engine.verdicts.results import News
from reports.closer.action_sentences import fields_for, pattern_for, why_all_void
from reports.closer.changed_tables import ChangedTable, changed_tables
from reports.context import Context
from reports.public import PublicAction, PublicTurn, PublicView
from reports.sentences import Piece, ResultLine, Sentence, fill_pattern
from reports.wording import sum_text

_LAST_SECTIONS = {"rulings": "Rulings", "not-carried-out": "Not carried out"}
_INCOMPLETE = ("unread-line", "post-unreadable", "page-missing", "post-withheld")
_LONGEST_LEAD = 25
_BLOCKS = {"opening": "Opening", "increases": "Increases", "tables": "Tables", "closing": "Closing", "notice": "Notice"}


@dataclass(frozen=True)
class CloserPart:
    """A section or block.

    `before` and `after` are for the GM's words; `sentences` are those of the finished `lines`.
    """

    id: str
    title: str
    lines: list[ResultLine]
    before: Sentence = ()
    after: Sentence = ()
    sentences: list[Sentence] = field(default_factory=list)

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

    @property
    def parts(self) -> list[CloserPart]:
        opening, *others = self.blocks.values()
        return [opening, *self.sections, *others]


def _codes_of(line: ResultLine) -> set[str]:
    return {line.code, *(piece.code for piece in line.sentence if piece.code)}


def _other_wordings(action: PublicAction, turn: PublicTurn) -> Iterator[str]:
    """Yields the endings of an action's line that another reader may have taken for its wording, and for no other's."""
    words = line_key(action.line).split()
    others = [
        f" {line_key(each.line)} " for each in turn.actions if each is not action and each.action == action.action
    ]
    endings = (" ".join(words[start:]) for start in range(min(len(words), _LONGEST_LEAD)))
    return (ending for ending in endings if not any(f" {ending} " in other for other in others))


class _Draft:
    """Collects the closer's lines, and gives each its code.

    A gap's code comes from what its sentence is about, and a sentence's code also from how that turned out. So the GM's
    text stays through every redraft, but cannot stand in for a result that has since changed. A line keeps its codes
    if the reader words it otherwise: those are among the `lost` ones, which are `written` for and in no line.
    """

    def __init__(self, round_: int, pack: Pack, written: Collection[str], lost: Collection[str]) -> None:
        self.round, self.pack, self._written, self._lost = round_, pack, written, set(lost)
        self.sections: dict[str, list[ResultLine]] = {name: [] for name in pack.events}
        self.blocks: dict[str, list[ResultLine]] = {name: [] for name in _BLOCKS}
        self._seen: Counter[tuple[object, ...]] = Counter()

    def line(
        self,
        about: Sequence[object],
        pattern: str,
        values: Mapping[str, str],
        outcome: object = None,
        sums: Sequence[Sum] = (),
        alone: bool = True,
        formerly: Iterable[Sequence[object]] = (),
    ) -> ResultLine:
        """Returns a line with its codes. `formerly` is what another reader may have taken it to be about."""

        def keyed(*key: object) -> ResultLine:
            sentence = fill_pattern(pattern, values, key)
            return ResultLine(short_code(*key, outcome), sentence, tuple(map(sum_text, sums)), alone)

        subject = tuple(about)
        self._seen[subject] += 1
        line = keyed(self.round, *subject, self._seen[subject])
        for other in formerly if self._lost and _codes_of(line).isdisjoint(self._written) else ():
            if found := _codes_of(former := keyed(self.round, *other, 1)) & self._lost:
                self._lost -= found
                return former
        return line

    def add(self, section: str, line: ResultLine) -> None:
        self.sections.setdefault(section, []).append(line)

    def _add_remark(self, section: str, turn: PublicTurn, pattern: str) -> None:
        self.add(section, self.line((turn.player, pattern), pattern, {"realm": turn.realm}))

    def _add_action(self, action: PublicAction, turn: PublicTurn) -> None:
        rule, pattern = self.pack.actions[action.action], pattern_for(action, turn, self.pack)
        if pattern and not rule.secret:
            about = (turn.player, action.action, action.where or line_key(action.deed))
            outcome = (str(action.verdict), action.in_question, action.tell, sorted(action.details.items()))
            formerly = ((*about[:2], words) for words in _other_wordings(action, turn) if not action.where)
            values = fields_for(action, turn, self.pack)
            line = self.line(about, pattern, values, outcome, action.sums, alone=False, formerly=formerly)
            self.add("not-carried-out" if action.verdict is Verdict.INVALID else rule.event, line)

    def add_turn(self, turn: PublicTurn) -> None:
        if turn.actions and all(action.in_question for action in turn.actions):
            self._add_remark("rulings", turn, "{realm}: {gm:rule on this whole turn, then add its results}")
        elif (void := why_all_void(turn)) is not None:
            self._add_remark("not-carried-out", turn, f"The orders of {{realm}} {void}.")
        else:
            for action in turn.actions:
                self._add_action(action, turn)
        if any(note.code in _INCOMPLETE for note in turn.notes) or (not turn.actions and turn.growth is None):
            self._add_remark("rulings", turn, "{realm}: {gm:part of this turn is not in the draft; see the summary}")

    def add_news(self, news: News) -> None:
        values = sorted(news.values.items())
        named = [(name, value) for name, value in values if not value[:1].isdigit()]
        # Another reader may have missed one of the values.
        formerly = ((news.pattern, *((n, "" if n == missed else v) for n, v in named)) for missed, _ in named)
        line = self.line((news.pattern, *named), news.pattern, news.values, values, news.sums, formerly=formerly)
        self.add(news.event, line)

    def add_increase(self, turn: PublicTurn) -> None:
        names = self.pack.attribute_names
        gains = "{gm:depends on your ruling}" if turn.growth is None else describe_increases(turn.growth, names)
        pattern = f"{{realm}}: {gains}" + (" (a new ruler takes the throne)" if turn.new_ruler else "")
        self.blocks["increases"].append(self.line((turn.player, "increases"), pattern, {"realm": turn.realm}, pattern))

    def add_reminders(self, view: PublicView) -> None:
        """Adds gaps for what the draft cannot know or say."""
        if any(self.pack.actions[action.action].secret for turn in view.turns for action in turn.actions):
            line = self.line(["secrets"], "{gm:any public effects of the secret actions}", {})
            self.add("rulings", replace(line, optional=True))
        if view.news_withheld:
            self.add("rulings", self.line(["withheld"], "{gm:a result is held back; see the summary}", {}))
        if not view.closed:
            self.blocks["opening"].append(self.line(["early"], "{gm:play goes on, so these results may change}", {}))


def draft_closer(view: PublicView, context: Context) -> Closer:
    """Returns the bare draft: one line a result, and a part for every section. `narration.narrated` finishes it."""
    written = {code.rstrip("+") for code in context.narrated.get(view.round.number, ())}
    closer = _drafted(view, context, written, ())
    lost = written.difference(*({part.code}.union(*map(_codes_of, part.lines)) for part in closer.parts))
    return _drafted(view, context, written, lost) if lost else closer


def _drafted(view: PublicView, context: Context, written: Collection[str], lost: Collection[str]) -> Closer:
    pack = context.setup.pack_for(view.round.number)
    draft = _Draft(view.round.number, pack, written, lost)
    turns = sorted(view.turns, key=lambda turn: turn.realm.removeprefix("The ").casefold())
    growing = [turn for turn in turns if pack.attributes and turn.actions and (turn.growth != {} or turn.new_ruler)]
    silent = [turn.realm for turn in turns if any(note.code == "no-post" for note in turn.notes)]
    # Until a realm is handed over, its old player is silent under the same name.
    silent = [realm for realm in silent if not any(turn.actions and turn.realm == realm for turn in turns)]
    for turn in turns:
        draft.add_turn(turn)
    for news in view.news:
        draft.add_news(news)
    for turn in growing:
        draft.add_increase(turn)
    draft.add_reminders(view)
    if silent:
        names = {"names": ", ".join(silent)}
        draft.blocks["closing"].append(draft.line(["silent"], "No word came this round from {names}.", names, silent))
    titles = {name: pack.events.get(name, name.title()) for name in draft.sections if name not in _LAST_SECTIONS}
    opening = {"opening": (Piece("gap", "your opening words", "OPENING"),)}
    return Closer(
        game=context.game,
        round=view.round.number,
        closed=view.closed,
        sections=[
            CloserPart(name, title, draft.sections.get(name, [])) for name, title in (titles | _LAST_SECTIONS).items()
        ],
        increases=[Increase(turn.realm, turn.growth, turn.new_ruler) for turn in growing],
        silent=silent,
        blocks={
            name: CloserPart(name, title, draft.blocks[name], opening.get(name, ())) for name, title in _BLOCKS.items()
        },
        tables=changed_tables(view.opening, view.closing),
        attribute_names=pack.attribute_names,
    )
