"""Finds, in the GMs' posts of a round, the turns and the requests of the powers that they play."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from engine.crashes import crash_finding
from engine.evidence.copies import Text
from engine.evidence.history import History
from engine.evidence.readings import notices_of, reading_of
from engine.findings import Finding
from engine.gm_requests import Question, short_code
from engine.ledger.ledger import Ledger, Source, bare_name
from engine.ledger.organizations import REQUESTS, gm_powers, organizations_by_name
from engine.ledger.sheets import player_finder
from engine.ledger.writer import LedgerWriter
from engine.rounds.rounds import Round
from engine.rules.table_schema import ORGANIZATIONS, REALMS, Value, items_in
from engine.rulings import line_key
from engine.turns.timeline import Timeline, posts_between
from engine.turns.turn_posts import is_turn
from grammar.limits import MAX_CHARACTERS
from grammar.markup.body import Body, Line
from grammar.notices.gm_powers import Part, headed_round, parts_of
from grammar.notices.requests import Request

_NEW_POWER, _NOBODYS = "a power of its own", "nobody's"
_EVERYONE = ("all", "any", "every", "open", "whoever")


def _cut(history: History, label: str, lines_of: Callable[[Body], list[Line]]) -> History:
    """Returns a post's history with only some lines in each version. `label` tells its readings from the post's."""

    @cache
    def cut_text(text: Text) -> Text:
        body = text.body and Body(tuple(lines_of(text.body)))
        return Text(f"{text.markup}\0{label}\0{body and body.text}", lambda _: body, text.stripped)

    versions = {version: replace(version, text=cut_text(version.text)) for version, _ in history.seen}
    return replace(history, seen=tuple((versions[version], copy) for version, copy in history.seen))


class GmPosts:
    """Reads the GMs' posts of a round. A power that the GM has said is new gets its row in the `ledger`.

    `turns` has each power's posts, cut down to its own lines, and `remains` what is left of a post that was cut.
    `powers` are all those that no member plays. Doubts about whose some lines are go into `questions`.
    """

    def __init__(self, timeline: Timeline, round_: Round, before: Round | None, ledger: Ledger) -> None:
        self._timeline, self._round, self._ledger, self._pack = timeline, round_, ledger, timeline.setup.pack
        rulings = (ruling for ruling in timeline.setup.rulings if ruling.round <= round_.number)
        self._answers = {ruling.code: ruling for ruling in rulings if ruling.kind == "answer"}
        self.powers = gm_powers(ledger, timeline.members.has_posted)
        self._names = organizations_by_name(ledger) | ledger.players_by_name()
        self.turns: defaultdict[str, list[History]] = defaultdict(list)
        self.remains: dict[str, History] = {}
        self.questions: dict[str, Question] = {}
        self.findings: list[Finding] = []
        self._with_requests: list[tuple[str, History]] = []
        for history in self._posts(before):
            try:
                self._read(history)
            except Exception as error:
                self.findings.append(replace(crash_finding("post", error), post=history.post))

    def _posts(self, before: Round | None) -> Iterator[History]:
        """Yields the GMs' posts. One between two rounds belongs to the earlier, unless it is headed as the later."""
        timeline, round_ = self._timeline, self._round
        ahead = (
            posts_between(timeline.action_posts, before.closed_at, before.until) if before and before.closed_at else []
        )
        for history in (*ahead, *timeline.posts_in(round_)):
            is_gms = timeline.author(history) in timeline.members.gms and not history.gone
            if is_gms and (body := history.latest.version.body) and len(body.text) <= MAX_CHARACTERS:
                headed, is_after = headed_round(body), round_.closed_at and history.posted_at > round_.closed_at
                if headed == round_.number if history in ahead else not (is_after and headed == round_.number + 1):
                    yield history

    def _fitting(self, part: Part) -> set[str]:
        """Returns the realms and powers whose names have all the words of a part's heading."""
        words = set(line_key(bare_name(part.heading)).split())
        return {owner for name, owner in self._names.items() if words and words <= set(line_key(name).split())}

    def _has_orders(self, part: Part, is_notice: bool) -> bool:
        """Returns whether a part gives orders. Story under a name does not, least of all in an opener or a closer."""
        has_request = part.has_tagged_request or (part.request_lines and (part.owner or part.is_titled))
        if part.is_tagged or (has_request and REQUESTS in self._ledger.tables):
            words = line_key(" ".join(line.text for line in part.lines))
            may_be_a_powers = part.heading or any(line_key(bare_name(power)) in words for power in self.powers)
            is_named = part.owner or self._fitting(part) & self.powers
            return bool(is_named or part.is_titled or (may_be_a_powers and not is_notice))
        if not (part.is_titled or (part.owner and part.heading and not is_notice)):
            return False
        body = Body((Line("Actions:"), *part.lines) if part.is_titled else tuple(part.lines))
        reading = reading_of(Text(f"\0{body}", lambda _: body), self._pack)
        return bool(reading and (reading.actions or (part.owner and (reading.non_actions or reading.unread))))

    def _owner(self, part: Part, history: History, asks: bool) -> str | None:
        """Returns who plays a part, by its heading or else by the GM's answer. With `asks`, a doubt is a question."""
        if part.owner in self.powers | self._timeline.members.gms:
            return part.owner
        if part.owner:
            if asks and part.is_tagged:
                message = (
                    f"What a GM's post has under “{part.heading}” is not counted, as {part.owner} plays that realm."
                )
                self.findings.append(Finding("line-not-counted", "info", message, post=history.post))
            return None
        if len(owners := self._fitting(part)) == 1 and owners <= self.powers:
            return min(owners)
        code = short_code("power", line_key(bare_name(part.heading)) or (history.post, line_key(part.first_line)))
        if (answer := self._answers.get(code)) is None:
            if asks:
                self.questions.setdefault(code, self._question(code, part))
            return None
        if answer.value != _NEW_POWER:
            return self._names.get(bare_name(answer.value))
        table = ORGANIZATIONS if ORGANIZATIONS in self._ledger.tables else REALMS
        row = self._ledger.find(table, (part.heading,))
        self._ledger.put(row, {})
        if table == REALMS:
            LedgerWriter(self._ledger, Source("ruling", answer.round, str(answer.id))).set(row, "realm", row.name)
        self.powers.add(row.name)
        return row.name

    def _question(self, code: str, part: Part) -> Question:
        known = sorted(map(self._ledger.realm_name, self.powers))
        if part.heading:
            text = f"A GM's post has actions or requests under “{part.heading}”, a name that no table has."
        else:
            text = f"A GM's post does not make clear who has the actions or requests from “{part.first_line[:80]}” on."
        options = (*known, *([_NEW_POWER] if part.heading else ()), _NOBODYS)
        return Question(code, f"{text} They do not count until you answer. Whose are they?", options)

    def _parts(self, body: Body, history: History, asks: bool = False) -> list[tuple[str, Part]]:
        """Returns the parts of one version of a post that count, each with who plays it."""
        text, timeline = history.latest.version.text, self._timeline
        is_notice = any(notice.event != "titled" for notice in notices_of(text, self._pack))
        found = parts_of(body, self._names, self.powers, self._pack.vocabulary)
        parts = [part for part in found if self._has_orders(part, is_notice)]
        if parts and timeline.is_turn(history):
            # The post is the turn of the GM's own realm, in which a power's name may head anything.
            parts = [part for part in parts if part.is_titled or (part.owner in self.powers and part.is_tagged)]
        return [(owner, part) for part in parts if (owner := self._owner(part, history, asks))]

    def _read(self, history: History) -> None:
        latest = history.latest.version.body
        parts = self._parts(latest, history, asks=True) if latest else []

        def lines_of(body: Body, power: str) -> list[Line]:
            return [Line("Actions:"), *(n for each, p in self._parts(body, history) if each == power for n in p.lines)]

        def other_lines(body: Body) -> list[Line]:
            taken = {number for _, part in self._parts(body, history) for number in part.numbers}
            return [line for number, line in enumerate(body.lines) if number not in taken]

        for power in dict(parts):
            self.turns[power].append(_cut(history, power, partial(lines_of, power=power)))
        for power, line in ((power, line) for power, part in parts for line in part.remarks):
            message = f"This line of {self._ledger.realm_name(power)} is not counted as an action: “{line[:80]}”"
            self.findings.append(Finding("line-not-counted", "info", message, post=history.post, line=line))
        if parts:
            self.remains[history.post] = _cut(history, "", other_lines)
        if REQUESTS in self._ledger.tables:
            self._with_requests += {power: (power, history) for power, part in parts if part.request_lines}.values()

    def is_own_turn(self, history: History) -> bool:
        """Returns whether what remains of a post is still a turn of the GM's own realm."""
        return is_turn(self.remains[history.post], self._timeline.setup, is_gm=True, plays=False)

    def _asked_of(self, request: Request) -> tuple[str, ...] | None:
        if not request.asked_of or request.asked_of.casefold().startswith(_EVERYONE):
            return None
        link, whole = player_finder(self._ledger, self._timeline.members.named), request.asked_of.removesuffix(" only")
        names = [whole] if bare_name(whole) in self._names else items_in(whole.replace(" and ", ","))
        return tuple(map(link, names))

    def write_requests(self, public_text: Callable[[str, History], Text | None]) -> None:
        """Enters the posted requests, as far as the players can see them. What the GM has set in this round stands."""
        ledger, number = self._ledger, self._round.number
        for power, history in self._with_requests:
            writer = LedgerWriter(ledger, Source("post", number, history.post, "a request"))
            body = text.body if (text := public_text(power, history)) else None
            parts = self._parts(body, history) if body else []
            for request in (request for owner, part in parts if owner == power for request in part.requests):
                row = ledger.find(REQUESTS, (power, request.title))
                cells: dict[str, Value | None] = {
                    "goal": request.goal or None,
                    "asked_of": self._asked_of(request),
                    "reward": request.reward or None,
                    "penalty": request.penalty or None,
                    "deadline": request.last_round(number),
                }
                # A request that is only posted again keeps its state, unless it has a new deadline.
                is_later = (request.last_round(number) or 0) > (row.number("deadline") or number)
                is_renewed = is_later and not row.items("met_by")
                cells["status"] = "open" if is_renewed or "status" not in row.facts else None
                ruled = {column for column, f in row.facts.items() if f.source.by_gm and f.source.round == number}
                writer.set_known(row, **{column: value for column, value in cells.items() if column not in ruled})
