"""The income that starts a domain's season, and the upkeep and bookkeeping that end it."""

from engine.findings import Verdict
from engine.ledger.ledger import Source
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Domain, rank_at
from engine.packs.birthright.state import State
from engine.resolve.priced import add_money, balance, set_balance
from engine.rules.catalogue import format_price, money, sum_money
from engine.rules.table_schema import REALMS
from grammar.inflection import counted

_MONEY_FLOWS = ("spent_gb", "spent_rp", "income_gb", "income_rp")
# By table, the columns that hold for one season only.
_ONE_SEASON = {
    REALMS: ("lacks", "listed", "works", "province_levels", "guild_levels", *_MONEY_FLOWS),
    "provinces": ("ruled_ago", "magic_lost"),
}


def add_income(state: State, player: str) -> None:
    """Puts the season's income into the opening treasury, so that the orders can spend it."""
    row = state.opening.row(REALMS, player)
    writer = LedgerWriter(state.opening, Source("upkeep", state.round, "", "income"))
    for key in state.pack.currencies:
        treasury, income, left = (balance(row, prefix + key) for prefix in ("", "income_", "left_"))
        # A player's own figure may already hold the income that the GM has entered.
        unreliable = treasury is None or (is_from_gm(row, f"income_{key}") and not row.facts[key].source.by_gm)
        start = left if unreliable and left is not None else treasury
        if start is not None and income is not None:
            set_balance(writer, row, key, start + income)
            state.income[player][key] = income
            writer.set(row, f"income_{key}", None)


def _close_treasury(state: State, domain: Domain, writer: LedgerWriter) -> None:
    """Pays the upkeep, and moves what is left to the columns that the next season starts from."""
    name, currencies = state.opening.realm_name(domain.player), state.pack.currencies
    if income := money(state.income[domain.player]):
        state.add_news("income", realm=name, income=format_price(income, currencies))
    if upkeep := state.domains[domain.player].upkeep:
        add_money(writer, domain.row, upkeep, -1)
        state.add_news("upkeep", realm=name, upkeep=format_price(upkeep, currencies))
    left = {key: amount for key in currencies if (amount := balance(writer.current(domain.row), key)) is not None}
    if left:
        handlers = state.handlers(BirthrightHandler, domain.player)
        spent = sum_money(handler.cost or {} for handler in handlers if handler.verdict is not Verdict.INVALID)
        state.add_news("spent", realm=name, spent=format_price(spent, currencies), left=format_price(left, currencies))
    for key in currencies:
        if key in domain.row.facts:
            set_balance(writer, domain.row, f"left_{key}", left.get(key))
            writer.set(domain.row, key, None)
    if count := domain.works_as_holdings:
        state.add_news("holdings", realm=name, count=count, holdings=counted(count, "holding"))


def end_season(state: State, player: str) -> None:
    """Closes the treasury, applies devastation, promotes units, and clears what holds for one season only."""
    domain, writer = Domain(state.closing, player, state.pack), state.writer(state.clearing_step)
    _close_treasury(state, domain, writer)
    most = state.pack.figures["devastation"]
    for row in domain.places:
        if (row.number("devastation") or 0) >= most:
            writer.add(row, "devastation", -most)
            writer.add(row, "magic", -1)
            state.add_news("devastation", place=row.key[1])
    for row in state.closing.rows_of("units", player):
        rank = rank_at(row.number("xp"), state.pack)
        if rank and is_from_gm(row, "xp") and row.text("rank") != rank.name:
            writer.set(row, "rank", rank.name)
            state.add_news("rank", realm=state.opening.realm_name(player), unit=row.key[1], rank=rank.name)
    for row in (domain.row, *domain.places):
        for column in (column for column in _ONE_SEASON[row.table] if column in row.facts):
            writer.set(row, column, None)
