"""What every kind of ruling needs: who rules, on which round, and how the ruling is stored."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.rulings import Anchor, Ruling, RulingKind
from engine.turns.apply_rulings import action_anchor, actions_in, order_name
from engine.turns.place_rulings import orders_on
from engine.turns.turn import Entry, Turn
from thread_reader.errors import UsageError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.rulings.lookup import RoundLookup
from thread_reader.rulings.record import FinalizedError, record, ruling_gm

MAX_TEXT = 2000


def one_line(text: str, what: str) -> str:
    """Returns typed text on one line, and refuses one that is too long. `what` names it in that error."""
    if len(text) > MAX_TEXT:
        raise UsageError(f"{what} is longer than {MAX_TEXT} characters; shorten it.")
    # A console in the wrong encoding can hand over half characters, which the database refuses.
    return " ".join(text.encode(errors="replace").decode().split())


def verdicts_on(entries: Sequence[tuple[Entry, Turn]]) -> tuple[int, ...]:
    """Returns the numbers of the verdicts that the GM has given on some actions."""
    return tuple(
        ruling.id
        for entry, turn in entries
        for ruling in turn.rulings
        if ruling.kind == "verdict" and ruling.anchor.is_same_line(action_anchor(entry, turn))
    )


class RulingBase:
    """One GM, ruling on one round for one reason. Each public method of a subclass stores a ruling and returns it.

    All that it points at is looked up in `snapshot`, which is taken now unless one is given. An action is named by its
    number or by its key in the summary. It overrules no ruling that is later than `last_seen`.
    """

    def __init__(
        self,
        folder: GameFolder,
        round_: int | None,
        gm: str | None,
        reason: str,
        snapshot: Snapshot | None = None,
        last_seen: int | None = None,
    ) -> None:
        if not reason.strip():
            raise UsageError("A ruling needs a reason; give it with --reason.")
        self.folder, self.gm, self.reason = folder, ruling_gm(folder, gm), one_line(reason, "The reason")
        self.lookup = RoundLookup(snapshot or folder.snapshot(), round_)
        self.game, self.number = self.lookup.game, self.lookup.number
        self.pack = self.game.setup.pack_for(self.number)
        self._known = {each.id for each in self.game.setup.rulings if last_seen is None or each.id <= last_seen}
        if self.number in self.game.setup.frozen:
            raise FinalizedError(self.number)

    def _store(
        self,
        kind: RulingKind,
        player: str | None,
        anchor: Anchor | None = None,
        code: str | None = None,
        value: str | Mapping[str, object] = "",
        read_as: tuple[str, ...] | None = None,
        meant: str | None = None,
        amends: bool = False,
        replaces: tuple[int, ...] = (),
    ) -> Ruling:
        text = value if isinstance(value, str) else json.dumps(value)
        means = None if meant is None else tuple(map(order_name, actions_in(meant, self.pack)))
        ruling = Ruling(0, self.number, kind, self.gm, self.reason, player, anchor or Anchor(), code, text)
        ruling = replace(ruling, read_as=read_as, means=means, amends=amends, replaces=replaces)
        stored = record(self.folder, ruling, self._known)
        self._known.add(stored.id)
        return stored

    def _store_on_action(
        self,
        kind: RulingKind,
        entry: Entry,
        turn: Turn,
        value: str | Mapping[str, object],
        code: str | None = None,
        meant: str | None = None,
    ) -> Ruling:
        anchor = action_anchor(entry, turn)
        return self._store(kind, turn.realm.player, anchor, code, value, orders_on(anchor, turn), meant)

    def _player_or_all(self, name: str | None) -> str | None:
        return None if name is None else self.lookup.player(name)
