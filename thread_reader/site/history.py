"""A realm's past, from what was made public of each finalized round."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from engine.findings import Verdict
from engine.rules.table_schema import REALMS
from reports.players.realm import RealmReport
from reports.players.tables import PublicTable
from thread_reader.game_folder import Snapshot

_SETTLED = (Verdict.SUCCESS, Verdict.GREAT_SUCCESS, Verdict.FAILURE, Verdict.INVALID)


def _action_text(action: Mapping[str, Any]) -> str:
    verdict = action["verdict"]
    return f"{action['label']}: {verdict.replace('-', ' ')}" if verdict in _SETTLED else str(action["label"])


def realm_history(
    snapshot: Snapshot, realm: RealmReport, tables_after: Callable[[int], Sequence[PublicTable]]
) -> tuple[PublicTable, dict[int, list[str]]]:
    """Returns a realm's figures after each round, and its actions in each, the latest first.

    A realm that has changed hands is followed by its name.
    """
    pack, rows, past_actions = snapshot.game.setup.pack, dict[int, dict[str, str]](), dict[int, list[str]]()
    for number in sorted(snapshot.finals, reverse=True):
        turns = snapshot.finals[number].reports["notes"]["turns"]
        own = [turn for turn in turns if turn["player"] == realm.player]
        own = own or [turn for turn in turns if turn["realm"] == realm.name]
        if actions := [_action_text(action) for turn in own[:1] for action in turn["actions"]]:
            past_actions[number] = actions
        player = own[0]["player"] if own else realm.player
        realms = [table for table in tables_after(number) if table.id == REALMS]
        for headings, row in ((table.headings, row) for table in realms for row in table.rows if row[0] == player):
            rows[number] = dict(zip(headings, row, strict=True))
    columns = (column for number in rows for column in pack.in_round(number).tables[REALMS].value_columns)
    numbers = dict.fromkeys(column.name for column in columns if column.type == "number")
    names = [name for name in numbers if any(row.get(name) for row in rows.values())]
    lines = [[str(number), *(row.get(name, "") for name in names)] for number, row in rows.items() if names]
    return PublicTable("history", "After each round", [pack.round_word, *names], lines), past_actions
