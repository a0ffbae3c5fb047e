"""What the GM has said of a realm's bonuses that nobody can account for. An answer holds in later rounds too."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from engine.rulings import Ruling

CODE = "modifier-unexplained"


def subject(action: str, bonus: int) -> str:
    """Returns what a ruling on such a bonus is stored with, so its form must not change."""
    return json.dumps({"action": action, "bonus": bonus})


def _size(ruling: Ruling | None) -> int:
    return int(ruling.terms["bonus"]) if ruling else 0


@dataclass(frozen=True)
class BonusAnswers:
    """The rulings in force for one realm and one kind of roll. Each covers a bonus up to its own size."""

    allowing: Ruling | None = None
    refusing: Ruling | None = None

    @property
    def allowed(self) -> int:
        return _size(self.allowing)

    def covering(self, bonus: int) -> Ruling | None:
        return next((ruling for ruling in (self.allowing, self.refusing) if bonus <= _size(ruling)), None)

    def with_ruling(self, ruling: Ruling) -> "BonusAnswers":
        if ruling.kind == "waive":
            return BonusAnswers(max(ruling, self.allowing, key=_size), self.refusing)
        return BonusAnswers(
            self.allowing if self.allowed < _size(ruling) else None, max(ruling, self.refusing, key=_size)
        )


def bonus_answers(
    rulings: Iterable[Ruling], round_: int, named: Callable[[str], str]
) -> dict[str, dict[str, BonusAnswers]]:
    """Returns the answers up to a round, by the realm's present player and the action's id."""
    found: defaultdict[str, dict[str, BonusAnswers]] = defaultdict(dict)
    so_far = (ruling for ruling in rulings if ruling.round <= round_)
    for ruling in sorted(so_far, key=lambda ruling: (ruling.round, ruling.kind != "hand-over", ruling.id)):
        if ruling.kind == "hand-over":
            found[named(ruling.value)] = found.pop(named(str(ruling.player)), {})
        elif ruling.code == CODE and ruling.value.startswith("{"):
            own, action = found[named(str(ruling.player))], ruling.terms["action"]
            own[action] = own.get(action, BonusAnswers()).with_ruling(ruling)
    return found
