"""The GM's rulings, as the commands and the desk make them."""

from thread_reader.rulings.actions import ActionRulings
from thread_reader.rulings.armies import ArmyRulings
from thread_reader.rulings.dice import ROLLED, TYPED, RollRulings
from thread_reader.rulings.findings import FindingRulings
from thread_reader.rulings.grants import GrantRulings
from thread_reader.rulings.organizations import RequestRulings
from thread_reader.rulings.players import PlayerRulings
from thread_reader.rulings.record import ruling_gm, undo
from thread_reader.rulings.secret_orders import SecretRulings

__all__ = ["ROLLED", "TYPED", "RulingMaker", "ruling_gm", "undo"]


class RulingMaker(
    ActionRulings, ArmyRulings, FindingRulings, GrantRulings, PlayerRulings, RequestRulings, RollRulings, SecretRulings
):
    """Makes rulings of every kind. `RulingBase` says what it is given."""
