"""What happens between rounds: the losses of war, and the refill."""

from math import ceil, floor

from engine.packs.fable.lookups.empire import add_gains, tally_in
from engine.packs.fable.state import State
from engine.rules.catalogue import parse_fraction
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS


def apply_war_losses(state: State) -> None:
    """Takes fallen towns and loot from their owners, and makes unknown the units of all who fought."""
    writer = state.writer("the fall of a town")
    for town, fate in state.town_fates:
        writer.set(town, "fate", fate)
        writer.add(state.closing.row(REALMS, town.name), "towns", -1)
        for key, count in (tally_in(writer.current(town), "buildings", state.pack) or {}).items():
            add_gains(writer, town.name, state.pack.catalogue["building"][key], times=-count)
    for player, loot in state.loot_lost:
        for key, amount in loot.items():
            writer.add(state.closing.row(REALMS, player), key, -int(amount))
    for player in state.players_in_battle:
        state.writer("a battle, whose losses the GM enters").set(state.closing.row(REALMS, player), "units", None)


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
