"""The players' site, as files by their names. Every link in it is relative, and nothing is loaded from elsewhere."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from engine.gm_requests import short_code
from engine.rules.table_schema import REGIONS
from engine.setup import RoundTimes
from reports.formats.render import fragments
from reports.gm.rules import rules_report
from reports.players.notes import NotesReport, notes_report
from reports.players.realm import realm_report
from reports.players.tables import public_tables
from reports.public import public_view
from thread_reader.closing.closers import closer_report
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.maps.views import map_at, map_themes
from thread_reader.site.history import realm_history
from thread_reader.site.known import known_closing, known_opening, latest_round
from thread_reader.site.tables import tables_bbcode, tables_csv

_STATIC = ("site.css", "site.js")
_PICTURE = re.compile(r'<img src="([^"]*)"[^>]*>')
_GAP = re.compile(r" ?<mark>«GM: .*?»</mark>")


def realm_file(player: str) -> str:
    """Returns the name of a realm's page, which any file system takes and no other player's shares."""
    plain = re.sub(r"[^a-z0-9]+", "-", player.lower()).strip("-")[:40]
    return f"realm-{plain}.html" if plain == player.lower() else f"realm-{plain}-{short_code(player).lower()}.html"


@cache
def _templates() -> Environment:
    loader = PackageLoader("thread_reader.site")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"realm_file": realm_file, "bbcode": lambda table: tables_bbcode([table])}
    return templates


class Site(Mapping[str, bytes]):
    """The site of a game as it stood in one snapshot. Each file is made when it is first asked for, and then kept.

    Making one uses the snapshot, so only one thread at a time may do that. With `has_form`, every page links to
    "check", where whoever serves the site answers with `form_page`.
    """

    def __init__(self, folder: GameFolder, snapshot: Snapshot, has_form: bool = False) -> None:
        self._folder, self._snapshot, self._made = folder, snapshot, dict[str, bytes]()
        self._opening, self._rounds = known_opening(snapshot), sorted(snapshot.finals)
        self._tables = public_tables(self._opening.ledger)
        self._tables_after = cache(lambda number: public_tables(known_closing(snapshot, number)))
        realms = {player: self._opening.ledger.realm_name(player) for player in self._opening.players}
        self._frame = {
            "game": snapshot.config.game.name,
            "round_word": self._opening.pack.round_word,
            "number": self._opening.round,
            "rounds": self._rounds,
            "realms": dict(sorted(realms.items(), key=lambda item: item[1].casefold())),
            "has_form": has_form,
            "when": snapshot.game.setup.when,
        }
        self._makers = dict(self._files())

    def __getitem__(self, name: str) -> bytes:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def form_page(self, player: str = "", text: str = "", answer: str = "", problem: str = "") -> bytes:
        """Returns the form for a draft. `answer` is its check in HTML. Any thread may call this."""
        return self._page("check", player=player, text=text, answer=Markup(answer), problem=problem)

    def _files(self) -> Iterator[tuple[str, Callable[[], bytes]]]:
        """Yields each file's name with what makes it. The rounds come in order, as each is judged from the last."""
        for name in _STATIC:
            yield name, files(__package__).joinpath("static", name).read_bytes
        for number in self._rounds:
            yield f"round-{number}.html", partial(self._round_page, number)
            yield f"round-{number}.csv", partial(self._round_csv, number)
            yield f"closer-{number}.html", partial(self._closer_page, number)
            if number in self._mapped_rounds:
                yield f"round-{number}.png", partial(self._picture, number, True, "owner")
        for theme in self._themes:
            yield f"map-{theme}.png", partial(self._picture, self._opening.round, False, theme)
        for table in self._tables:
            yield f"table-{table.id}.csv", partial(tables_csv, [table])
        for player in self._opening.players:
            yield realm_file(player), partial(self._realm_page, player)
        yield "tables.csv", partial(tables_csv, self._tables)
        yield "tables.html", partial(self._page, "tables", tables=self._tables)
        yield "rounds.html", partial(self._page, "rounds")
        yield "rules.html", self._rules_page
        yield "index.html", self._front_page

    def _page(self, template: str, **values: Any) -> bytes:
        return _templates().get_template(f"{template}.html").render(page=template, **self._frame, **values).encode()

    def _report(self, name: str, data: object, part: str = "") -> Markup:
        return Markup(dict(fragments(name, data, "html", self._snapshot.game.setup.when))[part])

    @cached_property
    def _themes(self) -> list[str]:
        """The ways to colour today's map that show something. There are none if no region is explored."""
        themes = map_themes(self._snapshot, self._opening.round) if REGIONS in self._opening.pack.tables else ()
        views = {theme: map_at(self._snapshot, self._opening.round, False, theme).view for theme in themes}
        return [by for by, view in views.items() if any(by == "owner" or r.values for r in view.regions.values())]

    @cached_property
    def _mapped_rounds(self) -> list[int]:
        """The finalized rounds that have a map: those from the first in which the GM's regions, if any, were known."""
        listed = min((sheet.round for sheet in self._snapshot.game.setup.sheets if sheet.table == REGIONS), default=0)
        rounds = (number for number in self._rounds if number >= listed)
        has_regions = (n for n in rounds if any(table.id == REGIONS for table in self._tables_after(n)))
        first = next(has_regions, None) if self._themes else None
        return [number for number in self._rounds if first is not None and number >= first]

    def _picture(self, number: int, after: bool, theme: str) -> bytes:
        from thread_reader.maps.drawing.picture import draw_map

        return draw_map(self._folder, map_at(self._snapshot, number, after, theme))

    @cached_property
    def _notes(self) -> NotesReport | None:
        """The notes of those who may still post. After the close, the results wait for the closer."""
        if (latest := latest_round(self._snapshot)) is None:
            return None
        notes = notes_report(public_view(self._snapshot.judged(latest.number)), self._snapshot.context)
        return replace(notes, turns=[t for t in notes.turns if not notes.closed or t.player in notes.open_for])

    def _front_page(self) -> bytes:
        number, latest, notes = self._opening.round, latest_round(self._snapshot), self._notes
        times = next((each for each in self._snapshot.game.setup.times if each.number == number), RoundTimes(number))
        war, due = (latest.war_deadline, latest.due) if latest else (times.war_deadline, times.due)
        closes = latest.closed_at if latest else times.closes
        deadlines = {"Opens": None if latest else times.opens, "Orders for war are due": war, "Orders are due": due}
        deadlines |= {"Closed" if notes and notes.closed else "Closes": closes if closes != due else None}
        deadlines |= {f"{player} may post until": at for player, at in (notes.open_for if notes else {}).items()}
        return self._page(
            "index",
            state="coming" if notes is None else "closed" if notes.closed else "open",
            deadlines={name: at for name, at in deadlines.items() if at},
            notes=self._report("notes", notes, "turns") if notes and notes.turns else None,
            themes=self._themes,
        )

    def _realm_page(self, player: str) -> bytes:
        realm, notes = realm_report(self._opening, player), self._notes
        turns = [turn for turn in notes.turns if turn.player == player] if notes else []
        own = self._report("notes", replace(notes, turns=turns), "turns") if notes and turns else Markup()
        figures, past_actions = realm_history(self._snapshot, realm, self._tables_after)
        opened = own.replace(Markup("<details>"), Markup("<details open>"))
        return self._page("realm", realm=realm, notes=opened, figures=figures, past_actions=past_actions)

    def _round_page(self, number: int) -> bytes:
        has_map = number in self._mapped_rounds
        return self._page("round", shown=number, tables=self._tables_after(number), has_map=has_map)

    def _round_csv(self, number: int) -> bytes:
        return tables_csv(self._tables_after(number))

    def _closer_page(self, number: int) -> bytes:
        """Returns a closer without the gaps that the GM has left, and with a link in the place of each picture."""
        closer = _PICTURE.sub(
            r'<a href="\1">(a picture)</a>', closer_report(self._snapshot, number, "html", as_page=False)
        )
        return self._page("closer", shown=number, closer=Markup(_GAP.sub("", closer)))

    def _rules_page(self) -> bytes:
        number = self._opening.round
        changes = [change for change in self._snapshot.config.rules.changes if change.from_round <= number]
        rules = rules_report(self._opening.pack, changes, number) | {"for_players": True}
        return self._page("rules", rules=self._report("rules", rules))
