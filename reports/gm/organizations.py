"""The organizations as a round leaves them: how each rolls, who stands with it, what it gives and what it asks."""

from typing import Any

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.organizations import REQUESTS, as_realm, has_hindered_headquarters, organization_rows
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, REGIONS
from engine.verdicts.results import JudgedRound
from grammar.inflection import counted, listed


def _how_it_rolls(row: Row, pack: Pack, round_: int) -> str:
    figures, specialties = pack.figures["organizations"], row.items("specialties")
    actions, _ = as_realm(row, pack, round_).allowance or (0, "")
    text = f"It has {counted(actions, 'action')}, and rolls at {figures['score']}"
    text += f", or at {pack.figures['organization_score']} for {listed(specialties)}." if specialties else "."
    if has_hindered_headquarters(row):
        text += f" With its headquarters {'damaged' if row.text('headquarters') else 'lost'}, every roll has "
        text += f"{figures['hindered']:+}."
    return "It is dissolved." if row.flag("dissolved") else text


def _holdings(row: Row, ledger: Ledger) -> list[str]:
    columns = [each for each in ledger.tables[REGIONS].value_columns if each.type == "realm" or each.id == "base"]
    held = [f"headquarters in region {row.text('headquarters')}"] if row.text("headquarters") else []
    for column in columns:
        what = {"owner": "", "base": "a base in "}.get(column.id, f"{column.name} in ")
        held += [f"{what}region {region.name}" for region in ledger.where(REGIONS, column.id, row.name)]
    return held


def _standing(row: Row, ledger: Ledger) -> str:
    rank, favors = row.number("rank"), row.number("favors")
    parts = [f"rank {rank}"] if rank else []
    if favors:
        parts.append(f"{'is owed' if favors > 0 else 'owes'} {counted(abs(favors), 'favor')}")
    return f"{ledger.realm_name(row.name)}: {', '.join(parts)}" if parts else ""


def _benefit(row: Row) -> str:
    rank, cost, bonus = row.number("rank"), row.number("cost"), row.number("bonus")
    parts = [f"from rank {rank}{' down' if rank < 0 else ''}"] if rank is not None else []
    parts += [f"costs {counted(cost, 'favor')}"] if cost else []
    parts += (
        [f"{bonus:+} on {listed(row.items('applies_to'))}"] if bonus and row.items("applies_to") and not cost else []
    )
    return f"{row.key[1]} ({', '.join(parts)})" if parts else row.key[1]


def _request(row: Row, judged: JudgedRound) -> dict[str, Any]:
    name = judged.closing.realm_name
    return {
        "request": row.key[1],
        **{column: row.value(column) or None for column in ("goal", "reward", "penalty", "deadline")},
        "asked_of": list(map(name, row.items("asked_of"))),
        "met_by": list(map(name, row.items("met_by"))),
        "status": row.text("status") or "open",
    }


def organizations_report(judged: JudgedRound, pack: Pack) -> dict[str, Any]:
    """Returns the organizations, each with the requests that were open at any time in the round."""
    ledger, number = judged.closing, judged.round.number
    turns, rows = {turn.player: turn for turn in judged.turns}, organization_rows(ledger)

    def of(organization: Row, table: str, at: int = 0) -> list[Row]:
        return [row for row in ledger.sorted_rows(table) if bare_name(row.key[at]) == bare_name(organization.name)]

    def was_open(request: Row) -> bool:
        return judged.opening.row(REQUESTS, *request.key).is_one_of("status", "open") is not False

    return {
        "round": number,
        "realms": sorted({ledger.realm_name(row.name) for row in ledger.rows(REALMS)} - {row.name for row in rows}),
        "organizations": [
            {
                "name": row.name,
                "rolls": _how_it_rolls(judged.opening.find(row.table, row.key), pack, number),
                "specialties": row.items("specialties"),
                "actions": len(turns[row.name].actions) if row.name in turns else 0,
                "holds": _holdings(row, ledger),
                "standings": [text for each in of(row, "reputations", 1) if (text := _standing(each, ledger))],
                "benefits": list(map(_benefit, of(row, "benefits"))),
                "requests": [_request(each, judged) for each in of(row, REQUESTS) if was_open(each)],
            }
            for row in sorted(rows, key=lambda row: bare_name(row.name))
        ],
    }
