"""The draft of a round's closer: results in sentences, with gaps for the GM."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from engine.checks.growth import describe_increases
from engine.findings import Verdict
from engine.gm_requests import Sum, short_code
from engine.resolve.handler import WON
from engine.rules.pack import Pack
from engine.rulings import line_key
from engine.verdicts.results import News
from grammar.inflection import listed
from grammar.lexer.vocabulary import OTHER
from reports.closer.action_sentences import fields_for, pattern_for, why_all_void, with_defender, with_greatness
from reports.closer.changed_tables import changed_tables
from reports.closer.gathering import gathered
from reports.closer.names import Names, new_names
from reports.closer.news_sentences import entry_for, worded
from reports.closer.parts import ADDED, AS_IT_WAS, INSTEAD, Closer, CloserPart, Increase
from reports.context import Context
from reports.public import PublicAction, PublicTurn, PublicView
from reports.sentences import Piece, ResultLine, Sentence, fill_pattern, in_sentence, realm_order
from reports.wording import sum_text

_LAST_SECTIONS = {"rulings": "Rulings", "not-carried-out": "Not carried out"}
_INCOMPLETE = ("unread-line", "post-unreadable", "page-missing", "post-withheld")
_LONGEST_LEAD = 25
_BLOCKS = {"opening": "Opening", "increases": "Increases", "tables": "Tables", "closing": "Closing", "notice": "Notice"}
# A handler's details that only help to word a result, and so are no part of its code.
_WORDING = ("aim", "front", "guarded", "rival")
_FIGURE = re.compile(r"(?<!region )\b\d+")
_STEM = re.compile(r"\{realm\}( [^{]+)\{(?:where|thing)\}\.")
_PEACE = re.compile(r"(?i)^(?:we )?(?:offer|accept|make|propose|sue for|agree to)\b.*\b(?:peace|truce)\b")
# From this many results of one routine kind, one sentence sums them up.
_MANY = 8
_FIRST_STAGE, _GUARDS_STAGE, _MARGINS_TRIED = -10, -8, 12


def _codes_of(line: ResultLine) -> set[str]:
    return {line.code, *(piece.code for piece in line.sentence if piece.code)}


def _other_wordings(action: PublicAction, turn: PublicTurn, lines: Mapping[int, str]) -> Iterator[str]:
    """Yields the endings of an action's line that another reader may have taken for its wording, and for no other's."""
    words = line_key(lines.get(action.number, "")).split()
    others = [
        f" {line_key(lines.get(each.number, ''))} "
        for each in turn.actions
        if each is not action and each.action == action.action
    ]
    endings = (" ".join(words[start:]) for start in range(min(len(words), _LONGEST_LEAD)))
    return (ending for ending in endings if not any(f" {ending} " in other for other in others))


def _former_keys(news: News, key: tuple[object, ...]) -> Iterator[tuple[Sequence[object], object]]:
    """Yields what earlier releases may have made the codes of, which had the figures in them.

    The margin may have been corrected since the text was written, and another reader may have missed a value.
    """
    values, margin = sorted(news.values.items()), int(news.values.get("margin", 0))
    yield key, values
    for other in range(max(1, margin - _MARGINS_TRIED), margin + _MARGINS_TRIED) if margin else ():
        yield key, sorted({**news.values, "margin": str(other)}.items())
    named = [(name, value) for name, value in values if not value[:1].isdigit()]
    for missed, _ in named:
        yield (*key[:2], *((name, "" if name == missed else value) for name, value in named), 1), values


def _front_of(news: News) -> str | None:
    return (news.front or news.values.get("where") or news.values.get("town")) if news.event == "war" else None


def _as_told(rolled: Sum) -> Sum:
    """Returns a roll with its label in the closer's words, where the GM's list of rolls has a terse one."""
    label, is_reported = rolled.label.removesuffix(", as reported"), rolled.label.endswith(", as reported")
    label = re.sub(r"^Resist: (.+?) against (.+), ([^,]+)$", r"\1 resists \2 (\3)", label)
    label = re.sub(r"^Hero score: (.+), [^,]+$", r"The score of the new hero of \1", label)
    label = re.sub(r" \(([^()]+) \(([^()]+)\)\)$", r" (\1, \2)", label)
    return replace(rolled, label=f"{label}, as reported" if is_reported else label)


def _gap_codes(sentence: Sentence) -> list[str]:
    return [piece.code for piece in sentence if piece.code]


def _is_overtaken(action: PublicAction, turn: PublicTurn) -> bool:
    """Whether it is a step of a work that the same turn takes further."""
    later = (each for each in turn.actions if each.number > action.number and each.action == action.action)
    same = (each for each in later if each.details.get("thing") == action.details.get("thing"))
    return action.tell in ("named", "step") and any(each.tell in ("step", "finished") for each in same)


class _Draft:
    """Collects the closer's lines, and gives each its code.

    A gap's code comes from what its sentence is about, and a sentence's code also from how that turned out, though not
    from its figures or its wording. So the GM's text stays through every redraft and every corrected die, but cannot
    stand in for a result that has since gone the other way. Text that an earlier release or reader gave another
    code is among the `lost` codes, which are `written` for and in no line.
    """

    def __init__(self, view: PublicView, pack: Pack, written: Collection[str], lost: Collection[str]) -> None:
        self._written, self._lost = written, set(lost)
        self.round, self.pack, self.names = view.round.number, pack, Names(view)
        self.sections: dict[str, list[ResultLine]] = {name: [] for name in pack.events}
        self.blocks: dict[str, list[ResultLine]] = {name: [] for name in _BLOCKS}
        self._lines = view.lines
        self._seen: Counter[tuple[object, ...]] = Counter()
        self._fronts = {self.names.places(front): front for front in map(_front_of, view.news) if front}
        self._in_front: dict[str, tuple[str, int]] = {}
        done = (news.values for news in view.news if news.event not in ("war", "not-carried-out"))
        self._parties = [{values.get("realm"), values.get("other")} for values in done]
        self._reworded: dict[str, ResultLine] = {}
        self._routine: defaultdict[tuple[str, str], list[tuple[str, str, bool]]] = defaultdict(list)

    def _key(self, about: Sequence[object]) -> tuple[object, ...]:
        self._seen[subject := tuple(about)] += 1
        return self.round, *subject, self._seen[subject]

    def line(
        self,
        about: Sequence[object],
        pattern: str,
        values: Mapping[str, str],
        outcome: object = None,
        sums: Sequence[Sum] = (),
        alone: bool = True,
        formerly: Iterable[tuple[Sequence[object], object]] = (),
    ) -> ResultLine:
        """Returns a line with its codes. `formerly` has other keys and outcomes, under which its text may be lost."""
        values = {"next": f"{self.pack.round_word.lower()} {self.round + 1}", **values}

        def codes_under(key: Sequence[object], outcome: object) -> list[str]:
            return [short_code(*key, outcome), *_gap_codes(fill_pattern(pattern, values, key))]

        key, stem = self._key(about), _STEM.fullmatch(pattern)
        codes = {code: code for code in codes_under(key, outcome)}
        for former in formerly if self._lost else ():
            for code, old in zip(codes, codes_under(*former), strict=True):
                if old in self._lost and codes[code] not in self._written:
                    self._lost.remove(old)
                    codes[code] = old
        sentence = tuple(
            replace(piece, code=codes.get(piece.code or "")) for piece in fill_pattern(pattern, values, key)
        )
        written = tuple(self.names.places(sum_text(_as_told(rolled))) for rolled in sums)
        return ResultLine(codes[short_code(*key, outcome)], sentence, written, alone, stem=stem[1] if stem else "")

    def add(self, section: str, line: ResultLine, front: str | None = None, stage: int = 0) -> None:
        self.sections.setdefault(section, []).append(line)
        if front:
            self._in_front[line.code] = self.names.places(front), stage
            self._fronts.setdefault(self.names.places(front), front)

    def _add_remark(self, section: str, turn: PublicTurn, pattern: str) -> None:
        self.add(section, self.line((turn.player, pattern), pattern, {"realm": turn.realm}))

    def _front_for(self, action: PublicAction) -> str | None:
        places = [place for place in (action.details.get("front"), action.details.get("where"), action.where) if place]
        return next((place for place in places if self.names.places(place) in self._fronts), None) or next(
            iter(places), None
        )

    def _add_arrivals(
        self, action: PublicAction, about: Sequence[object], values: Mapping[str, str], front: str | None
    ) -> None:
        """Adds the line that starts a front by saying who comes to it. One order may guard several."""
        rule = self.pack.actions[action.action]
        guarded = action.details.get("guarded", "").splitlines()
        pattern = rule.sentences.get("guards" if guarded else "begins")
        fronts = [each for each in guarded if self.names.places(each) in self._fronts] if guarded else [front]
        for place in filter(None, fronts) if pattern else ():
            line = self.line(
                (*about, "begins"), str(pattern), {**values, "front": self.names.places(place)}, alone=False
            )
            self.add("war", line, place, _GUARDS_STAGE if guarded else _FIRST_STAGE + rule.stage)

    def _add_action(self, action: PublicAction, turn: PublicTurn) -> None:
        rule, pattern = self.pack.actions[action.action], pattern_for(action, turn, self.pack)
        about: tuple[str, ...] = (turn.player, action.action, action.where or line_key(action.deed))
        about += (action.details.get("thing", ""),) if rule.choices else ()
        values = {"other": self.names.realm_in(action.deed, turn.realm) if "{other|" in (pattern or "") else ""}
        values = self.names.in_values(values | fields_for(action, turn, self.pack))
        is_valid, is_told = action.verdict is not Verdict.INVALID, pattern in rule.sentences.values()
        is_decided = action.verdict in (*WON, Verdict.FAILURE) and not action.in_question
        front = None
        if rule.stage and is_valid and action.tell != "quiet":
            fellows = (each for each in turn.actions if "front" in each.details)
            front = self._front_for(action) or next(map(self._front_for, fellows), None)
        if is_valid and is_decided and action.tell != "quiet":
            self._add_arrivals(action, about, values, front)
        if pattern is None or rule.secret:
            return
        details = sorted((name, value) for name, value in action.details.items() if name not in _WORDING)
        outcome = (str(action.verdict), action.in_question, action.tell, details)
        # Earlier releases had another word for one grade.
        graded = [(name, "Minor" if (name, value) == ("grade", "Poor") else value) for name, value in details]
        wordings = () if action.where else _other_wordings(action, turn, self._lines[turn.player])
        formerly = chain(
            [((self.round, *about, self._seen[about] + 1), (*outcome[:-1], graded))],
            (((self.round, *about[:2], words, 1), outcome) for words in wordings),
        )
        told = with_greatness(with_defender(pattern, action), action, self.pack)
        line = self.line(about, told, values, outcome, action.sums, False, formerly)
        if is_told and rule.id == OTHER and not values["does"]:
            self._reword_everyday(line, action.deed, turn.realm)
        if not is_told:
            # The player's own words help the GM to fill the gap, and go when it is filled.
            hints = (replace(p, text=f"{p.text}, for {action.label}") if p.code else p for p in line.sentence)
            line = replace(line, sentence=tuple(hints))
        elif "many" in rule.sentences and is_decided and not action.sums and not _gap_codes(line.sentence):
            self._routine[rule.event, rule.sentences["many"]].append((line.code, turn.realm, action.verdict in WON))
        line = replace(line, optional=action.withdrawn or (is_told and _is_overtaken(action, turn)))
        stage = rule.stage + (_FIRST_STAGE if rule.roll == "battle" and not is_decided else 0)
        self.add((action.event or rule.event) if is_valid else "not-carried-out", line, front, stage)

    def _reword_everyday(self, line: ResultLine, deed: str, realm: str) -> None:
        """Finds a better line for an order that cannot be retold: none, if the news has the two realms' business."""
        other = self.names.realm_in(deed, realm)
        if other and _PEACE.match(deed):
            sentence = fill_pattern("{realm} talks of peace with {other}.", {"realm": realm, "other": other}, ())
            self._reworded[line.code] = replace(line, sentence=sentence)
        elif other and {realm, other} in self._parties:
            self._reworded[line.code] = replace(line, optional=True)

    def use_better_wording(self) -> None:
        """Puts the reworded lines in, unless that breaks up a shared sentence for which the GM has written."""
        for lines in self.sections.values():
            if (better := [self._reworded.get(line.code, line) for line in lines]) != lines:
                was, now = ({line.code for line in gathered(each, self._written)} for each in (lines, better))
                if (was - now).isdisjoint(self._written):
                    lines[:] = better

    def order_by_realm(self) -> None:
        """Sorts each section that has only news of single realms, such as their treasuries, as the turns are sorted."""
        for name, lines in self.sections.items():
            realms = {line.code: [piece.text for piece in line.sentence if piece.kind == "realm"] for line in lines}
            is_news = all(line.alone and line.news_code and not line.sums for line in lines)
            if name != "war" and is_news and all(len(each) == 1 for each in realms.values()):
                lines.sort(key=lambda line: realm_order(realms[line.code][0]))

    def add_realm_changes(self, view: PublicView) -> None:
        """Opens the closer with the realms that have a new name or a new player."""
        for player, old, new in new_names(view):
            line = self.line((player, "renamed"), "{realm} is now known as {other}.", {"realm": old, "other": new}, new)
            self.blocks["opening"].append(line)
        for new, old in view.handed_over.items():
            realm = view.closing.realm_name(new)
            named = "{realm} has a new player: {new} takes over from {old}."
            pattern = "{new} takes over the realm that {old} played." if realm == new else named
            line = self.line((new, "handed over"), pattern, {"new": new, "old": old, "realm": realm})
            self.blocks["opening"].append(line)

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
        (pattern, values), many = worded(news, self.pack, self.round), entry_for(news, self.pack).get("many")
        front, realm = _front_of(news), values.get("realm", "")
        values = self.names.in_values(values, front) | {
            "ruler": self.names.rulers.get(realm) or "",
            "successor": self.names.successor(realm),
        }
        named = [(name, value) for name, value in sorted(news.values.items()) if not value[:1].isdigit()]
        about = [(name, _FIGURE.sub("#", value)) for name, value in named if value != "none"]
        key = self._key((news.pattern, *named))
        line = self.line(
            (news.pattern, front, *about), pattern, values, None, news.sums, not many, _former_keys(news, key)
        )
        self.add(news.event, replace(line, news_code=short_code(*key, sorted(news.values.items()))), front)
        if many:
            self._routine[news.event, many].append((line.code, values["realm"], True))

    def sum_up_routine(self) -> None:
        """Adds one sentence for each routine kind of result that many have, and marks those to be folded away."""
        for (section, pattern), results in self._routine.items():
            codes, realms, won = zip(*results, strict=True)
            if len(set(realms)) >= _MANY:
                lines = self.sections[section]
                lines[:] = [replace(line, routine=True) if line.code in codes else line for line in lines]
                counts = {"count": len(codes), "realms": len(set(realms)), "won": sum(won)}
                self.add(section, self.line([pattern], pattern, {k: str(n) for k, n in counts.items()}, alone=False))

    def order_fronts(self) -> None:
        """Puts each front's lines together, in the order of events, ahead of the rest. One line makes no front."""
        sizes, fronts = Counter(front for front, _ in self._in_front.values()), list(self._fronts)
        placed = {code: place for code, place in self._in_front.items() if sizes[place[0]] > 1}
        for lines in self.sections.values():
            staged = sorted(
                (fronts.index(p[0]), p[1], n) for n, line in enumerate(lines) if (p := placed.get(line.code))
            )
            titles = {
                front: f"The fight for {self.names.with_number(self._fronts[fronts[front]])}" for front, _, _ in staged
            }
            rest = [line for line in lines if line.code not in placed]
            lines[:] = [*(replace(lines[n], front=titles[front]) for front, _, n in staged), *rest]

    def add_increase(self, turn: PublicTurn, routine: bool) -> None:
        names = self.pack.attribute_names
        gains = "{gm:depends on your ruling}" if turn.growth is None else describe_increases(turn.growth, names)
        pattern = f"{{realm}}: {gains}" + (" (a new ruler takes the throne)" if turn.new_ruler else "")
        line = self.line((turn.player, "increases"), pattern, {"realm": turn.realm}, pattern)
        self.blocks["increases"].append(replace(line, routine=routine and turn.growth is not None))

    def add_reminders(self, view: PublicView) -> None:
        """Adds gaps for what the draft cannot know or say."""
        if any(self.pack.actions[action.action].secret for turn in view.turns for action in turn.actions):
            line = self.line(["secrets"], "{gm:any public effects of the secret actions}", {})
            self.add("rulings", replace(line, optional=True))
        if view.news_withheld:
            self.add("rulings", self.line(["withheld"], "{gm:a result is held back; see the summary}", {}))
        if not view.closed or view.open_for:
            self.blocks["opening"].append(self.line(["early"], "{gm:play goes on, so these results may change}", {}))


def draft_closer(view: PublicView, context: Context) -> Closer:
    """Returns the bare draft: one line a result, and a part for every section. `narration.narrated` finishes it."""
    stored = context.narrated.get(view.round.number, ())
    written = {code.rstrip(ADDED + INSTEAD) for code in stored if not code.endswith(AS_IT_WAS)}
    closer = _drafted(view, context, written, ())
    lost = written.difference(*({part.code}.union(*map(_codes_of, part.lines)) for part in closer.parts))
    return _drafted(view, context, written, lost) if lost else closer


def _drafted(view: PublicView, context: Context, written: Collection[str], lost: Collection[str]) -> Closer:
    pack = context.setup.pack_for(view.round.number)
    draft = _Draft(view, pack, written, lost)
    turns = sorted(view.turns, key=lambda turn: realm_order(turn.realm))
    growing = [turn for turn in turns if pack.attributes and turn.actions and (turn.growth != {} or turn.new_ruler)]
    # Organizations earn nothing, however the GM rules.
    growing = [turn for turn in growing if turn.growth or not turn.played_by_gm]
    due = (turn for turn in turns if turn.player not in view.open_for)
    silent = [turn.realm for turn in due if any(note.code == "no-post" for note in turn.notes)]
    # Until a realm is handed over, its old player is silent under the same name.
    silent = [realm for realm in silent if not any(turn.actions and turn.realm == realm for turn in turns)]
    for turn in turns:
        draft.add_turn(turn)
    for news in view.news:
        draft.add_news(news)
    for turn in growing:
        draft.add_increase(turn, routine=len(growing) > _MANY)
    draft.sum_up_routine()
    draft.use_better_wording()
    draft.order_fronts()
    draft.order_by_realm()
    draft.add_realm_changes(view)
    draft.add_reminders(view)
    if silent:
        names = {"names": listed(map(in_sentence, silent)), "round": pack.round_word.lower()}
        draft.blocks["closing"].append(draft.line(["silent"], "No word came this {round} from {names}.", names, silent))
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
        tables=changed_tables(view.opening, view.closing, draft.names.regions, pack.round_word),
        attribute_names=pack.attribute_names,
        round_word=pack.round_word,
    )
