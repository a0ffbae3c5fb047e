"""What happens between rounds: the losses of war, the caravans that arrive, and the refill."""

from math import ceil, floor

from engine.packs.fable.lookups.empire import add_gains, add_to_tally, indefinite, tally_in
from engine.packs.fable.state import Fall, State
from engine.resolve.priced import add_money
from engine.rules.catalogue import format_price, money, parse_fraction
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS
from grammar.reading import Money

_ON_THE_ROAD, _LOST = "nobody yet", "nobody: it is lost"


def _apply_fall(state: State, fall: Fall) -> None:
    """Takes a town, as this round's building has left it, and the loot from their owner. A captor gets the town."""
    writer = state.writer("the fall of a town").uncertain_if(not fall.sure)
    town, owner = writer.current(fall.town), state.closing.row(REALMS, fall.town.name)
    was_held, is_captured = town.text("fate") != "derelict", fall.fate == "captured"
    # With no fate a town counts as held, so an undecided fall leaves the cell as it is.
    if fall.sure:
        writer.set(town, "fate", fall.fate)
    if fall.sure and is_captured:
        kept = {column: town.value(column) for column in ("buildings", "terrain", "by_water")}
        writer.set_known(state.closing.row("towns", fall.victor, town.key[1]), garrison="", fate="held", **kept)
    writer.add(owner, "towns", -was_held)
    for key, count in (tally_in(town, "buildings", state.pack) or {}).items():
        building = state.pack.catalogue["building"][key]
        add_gains(writer, town.name, building, times=-count * was_held)
        add_gains(writer, fall.victor, building, times=count * is_captured)
    stores = {key: has for key in fall.loot if (has := owner.number(key)) is not None}
    if fall.sure and (spent := money({key: max(0, fall.loot[key] - has) for key, has in stores.items()})):
        _settle_spent_loot(state, fall, spent)
    elif fall.sure:
        _settle_halved_stores(state, fall, stores)
    for key, amount in fall.loot.items():
        writer.add(owner, key, -int(amount))


def _settle_halved_stores(state: State, fall: Fall, stores: dict[str, int]) -> None:
    """Asks whether the loot is a share of the stores before or after the victim's spending, where the two differ."""
    share = parse_fraction(state.pack.figures["pillage"]) or 0
    excess = money({key: max(0, fall.loot[key] - floor(has * share)) for key, has in stores.items()})
    if not excess:
        return
    realm, other = map(state.opening.realm_name, (fall.victor, fall.town.name))
    text = (
        f"{other} has spent some of its stores this round. Does {realm} pillage {fall.town.key[1]} before that? "
        f"If not, the loot is {format_price(excess, state.pack.currencies)} less."
    )
    if state.gm_requests.confirm(("loot before spending", *fall.town.key), text) is False:
        writer = state.writer("loot that was spent already")
        add_money(writer, state.closing.row(REALMS, fall.victor), excess, -1)
        add_money(writer, state.closing.row(REALMS, fall.town.name), excess)
        state.add_news("loot-spent", realm=realm, other=other, got=format_price(excess, state.pack.currencies))


def _settle_spent_loot(state: State, fall: Fall, spent: Money) -> None:
    """Asks whether a pillager keeps the loot that its victim has spent in the same round. The book gives no timing."""
    realm, other = map(state.opening.realm_name, (fall.victor, fall.town.name))
    goods = format_price(spent, state.pack.currencies)
    text = f"{other} has already spent {goods} of the loot from {fall.town.key[1]}. Does {realm} get that all the same?"
    if not (keeps := state.gm_requests.confirm(("spent loot", *fall.town.key), text)):
        writer = state.writer("loot that was spent already").uncertain_if(keeps is None)
        add_money(writer, state.closing.row(REALMS, fall.victor), spent, -1)
    if keeps is False:
        state.add_news("loot-spent", realm=realm, other=other, got=goods)


def apply_war_losses(state: State) -> None:
    """Rallies the garrisons, settles the towns that fall, and settles the losses of all who fought."""
    unharmed = {player for player in sorted(state.fought) if _ask_about_losses(state, player) is False}
    for key, (unit, sure) in state.rallies.items():
        writer = state.writer("the town's scouts").uncertain_if(not sure)
        add_to_tally(writer, state.closing.row("towns", *key), "garrison", unit, state.pack)
        if key[0] in unharmed:
            writer.add(state.closing.row(REALMS, key[0]), "units", 1)
        if sure and key[0] in unharmed:
            thing = indefinite(state.pack.catalogue["unit"][unit].name)
            state.add_news("rally", realm=state.opening.realm_name(key[0]), thing=thing, town=key[1])
    for fall in state.falls:
        _apply_fall(state, fall)
    for player in sorted(state.players_in_battle - unharmed):
        for row, column in [(state.closing.row(REALMS, player), "units"), *state.fought.get(player, ())]:
            state.writer("a battle, whose losses the GM enters").set(row, column, None)


def _ask_about_losses(state: State, player: str) -> bool | None:
    """Returns whether an empire lost units in a decided battle. The question names those that its scouts called."""
    text = f"Did {state.opening.realm_name(player)} lose units in battle? If so, enter what is left in the tables."
    for key, (unit, _) in state.rallies.items():
        if key[0] == player:
            text += f" Its scouts added {indefinite(state.pack.catalogue['unit'][unit].name)} to {key[1]}."
    return state.gm_requests.confirm(("losses", player), text)


def deliver_cargoes(state: State) -> None:
    """Asks the GM who gets the cargo of each caravan that set out before this round, and hands it over."""
    empires = {state.opening.realm_name(row.name): row for row in state.opening.sorted_rows(REALMS)}
    for row in state.opening.sorted_rows("caravans"):
        if not (cargo := money({key: row.number(key) or 0 for key in state.pack.currencies})):
            continue
        realm, goods = state.opening.realm_name(row.name), format_price(cargo, state.pack.currencies)
        text = f"Who gets the {goods} that {realm} put in a caravan ({row.key[1]})?"
        answer = state.gm_requests.ask(("cargo", *row.key), text, _ON_THE_ROAD, *empires, _LOST)
        if answer in (None, _ON_THE_ROAD):
            continue
        writer = state.writer("a caravan's cargo")
        writer.set_known(row, **dict.fromkeys(cargo, 0))
        if answer in empires:
            add_money(writer, empires[answer], cargo)
        state.add_news("cargo-lost" if answer == _LOST else "delivery", realm=realm, other=answer, got=goods)


def refill_for(maximum: int, pack: Pack) -> int:
    share = maximum * (parse_fraction(pack.figures["refill"]) or 0)
    return ceil(share) if pack.chosen("regen_rounding") == "up" else floor(share)


def refill(state: State, player: str) -> None:
    """Refills an empire's stores, by the maximums that it began the round with, and adds the round's XP."""
    row, writer, stores = state.closing.row(REALMS, player), state.writer("the refill"), []
    for key in state.pack.currencies:
        has, most = row.number(key), row.number(f"max_{key}")
        if has is not None and most is not None:
            gain = refill_for(state.opening.row(REALMS, player).number(f"max_{key}") or most, state.pack)
            has = max(min(most, has + gain), has if state.pack.chosen("overflow") == "true" else 0)
            writer.set(row, key, has)
            stores.append(f"{has}/{most} {key}")
        elif has is not None:
            writer.set(row, key, None)
    writer.add(row, "xp", int(state.pack.chosen("xp_per_round")))
    if stores:
        state.add_news("refill", realm=state.opening.realm_name(player), stores=" and ".join(stores))
