"""Reads what an action orders besides its kind, target and roll."""

import re
from collections.abc import Callable
from itertools import zip_longest

from engine.packs.mw_alpha import orders
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.orders import ActionOrder, FaithBonus, RollKind
from engine.packs.mw_alpha.reading.deployments import lines_below, read_fronts, war_hint
from engine.packs.mw_alpha.reading.parts import faith_in
from engine.packs.mw_alpha.reading.side_orders import read_unlisted_action
from grammar.lexer.vocabulary import OTHER, Vocabulary
from grammar.phrases.order_terms import given_name, read_terms
from grammar.reading import Action, Mention, Reading

_LONGEST_TITLE = 60
_TIER = re.compile(r"\b(?:5|10|20|40)\b")
_NEW_RESOURCE = re.compile(r"(?:\b(?:to|into)|->|→) +([^\W\d][\w' ]{1,30}?)(?= in\b| at\b|\W*$|\s*[(,.])")
_NEW_FAITH = re.compile(r"\b(?:as|into) (?:the )?([A-Z][\w' ]{2,40})")
_AROUND_A_PROJECT_NAME = re.compile(
    r"(?i)\(.*?\)|\[.*?\]|\b(?:great )?project\b|\b(?:part|step|action)? ?\d+ ?(?:/|of) ?\d+"
    r"|^(?:continue|keep|finish|start|begin|complete|contribute to)(?: building)?\b|\bwork on\b"
    r"|, *(?:finished|completed?|done)\W*$"
)
_RECEIVES_AID = re.compile(r"(?i)\b(?:aid|help|assist|support)\w* (?:from|of|by)\b")
# In "the king's jester" and "the heir of Queen Ilsa", the target is not the one who is named.
_SOMEONE_ELSES = re.compile(
    r"(?i)\b\w+['’]s\b|\b(?:heir|son|daughter|child|brother|sister|wife|husband|consort|squire|advis[eo]r) (?:of|to) .*"
)


class _ActionReader:
    """Has a method for each kind of order. `head` is what they all start with."""

    def __init__(self, action: Action, reading: Reading, vocabulary: Vocabulary) -> None:
        self.action, self.reading, self.vocabulary, self.wording = action, reading, vocabulary, action.wording
        self.terms = read_terms("\n".join((action.own_text, *action.more)), vocabulary)
        self.has, text = self.terms.has, self.terms.text
        self.head = (
            Mention(text),
            self.terms.count_of("treasure") or 0,
            self.has("liege"),
            self.has("rebels") and read_terms(self.wording, vocabulary).has("rebels"),
            war_hint(text, vocabulary, is_order=action.id in (OTHER, ActionId.ATTACK, ActionId.DEFEND)),
        )

    @property
    def _name(self) -> str | None:
        return given_name(self.wording, self.vocabulary)

    @property
    def _origin(self) -> str | None:
        return (self.action.direction or "").partition("region ")[2] or None

    def _roll_kind(self, text: str) -> RollKind | None:
        terms = read_terms(text, self.vocabulary)
        rolled = [name for name in terms.actions if self.vocabulary.actions[name].rolled]
        return RollKind(rolled[0], terms.has("resisting")) if len(rolled) == 1 else None

    def _bonus(self, text: str) -> FaithBonus:
        return FaithBonus(int(tier[0]) if (tier := _TIER.search(text)) else None, self._roll_kind(text))

    def _bonus_below(self) -> FaithBonus | None:
        lines = (line for line in (*self.action.sub_actions, *self.action.more) if "bonus" in line.casefold())
        return next(map(self._bonus, lines), None)

    def plain(self) -> ActionOrder:
        return ActionOrder(*self.head)

    def unlisted(self) -> ActionOrder:
        regains = read_terms(self.wording, self.vocabulary).has("regain")
        return orders.UnlistedOrder(*self.head, regains, read_unlisted_action(self.wording, self.vocabulary))

    def war(self) -> ActionOrder:
        below = lines_below(self.action, self.reading, self.vocabulary)
        fronts = read_fronts(
            "\n".join((self.terms.text, *self.action.sub_actions)), below, self.action, self.vocabulary
        )
        return orders.WarOrder(*self.head, fronts, self.has("assist"))

    def unit(self) -> ActionOrder:
        # What the unit is for, as in "to guard the ships", does not make it naval.
        unit = re.split(r"(?i)(?<=unit) (?:to|against|from)\b", self.terms.text)[0]
        return orders.UnitOrder(*self.head, read_terms(unit, self.vocabulary).has("naval"))

    def creation(self) -> ActionOrder:
        return orders.CreationOrder(*self.head, self._name)

    def hero(self) -> ActionOrder:
        return orders.HeroOrder(*self.head, self._name, self.terms.score)

    def technology(self) -> ActionOrder:
        return orders.TechnologyOrder(*self.head, self._name, self.has("battle"))

    def upgrade(self) -> ActionOrder:
        return orders.UpgradeOrder(*self.head, named[1] if (named := _NEW_RESOURCE.search(self.wording)) else None)

    def project(self) -> ActionOrder:
        title = " ".join(_AROUND_A_PROJECT_NAME.sub(" ", self.wording).split()).strip(" ,.:;-–—")[:_LONGEST_TITLE]
        repairs = self.has("repair") and self.has("headquarters")
        return orders.ProjectOrder(*self.head, Mention(title), self.has("great"), repairs)

    def identity(self) -> ActionOrder:
        return orders.IdentityOrder(*self.head, self._roll_kind(self.terms.text), self.has("battle", "maneuver"))

    def exploration(self) -> ActionOrder:
        return orders.ExplorationOrder(*self.head, self._origin)

    def quest(self) -> ActionOrder:
        gives_aid = self.has("aid") and not _RECEIVES_AID.search(self.terms.text)
        return orders.QuestOrder(*self.head, self._origin, self.has("epic"), self.has("errant"), gives_aid)

    def trading_post(self) -> ActionOrder:
        # In "TP 2, near the city", the city is not the target.
        return orders.TradingPostOrder(*self.head, self.has("city") and self.action.slot is None)

    def exchange(self) -> ActionOrder:
        regions = self.terms.regions
        return orders.ExchangeOrder(*self.head, tuple(zip_longest(regions, self.terms.slots[: len(regions)])))

    def route(self) -> ActionOrder:
        return orders.RouteOrder(*self.head, self.terms.route or self.terms.regions)

    def adoption(self) -> ActionOrder:
        return orders.FaithOrder(*self.head, faith_in(self.wording))

    def conversion(self) -> ActionOrder:
        return orders.ConversionOrder(*self.head, faith_in(self.wording), " to " in self.wording, self.has("order"))

    def purge(self) -> ActionOrder:
        is_on_order = self.has("order") or bool(re.search(r"(?i)(?<!in )\border\b", self.wording))
        return orders.PurgeOrder(*self.head, is_on_order, self.has("site"))

    def aid(self) -> ActionOrder:
        is_on_behalf = bool(re.search(r"(?i)behalf|['’]s\b|\bby\b", self.wording))
        return orders.AidOrder(*self.head, self.action.mentions, self.terms.regions, is_on_behalf)

    def bonus(self) -> ActionOrder:
        return orders.BonusOrder(*self.head, self._bonus(self.wording))

    def headship(self) -> ActionOrder:
        return orders.HeadshipOrder(*self.head, self._bonus_below())

    def organizing(self) -> ActionOrder:
        new_name = renamed[1].strip() if (renamed := _NEW_FAITH.search(self.wording)) else None
        return orders.OrganizingOrder(*self.head, self._name, new_name, self.has("schism"), self._bonus_below())

    def investigation(self) -> ActionOrder:
        return orders.InvestigationOrder(*self.head, "secret action" in self.wording.casefold())

    def theft(self) -> ActionOrder:
        return orders.TheftOrder(*self.head, self.has("treasure"))

    def plot(self) -> ActionOrder:
        person = read_terms(_SOMEONE_ELSES.sub("", self.wording), self.vocabulary)
        aim: orders.Aim = "rescue" if self.has("rescue") else "kidnap" if self.has("kidnap") else "kill"
        return orders.PlotOrder(*self.head, Mention(person.text), person.has("ruler"), aim)


# An action that is not here gives a plain `ActionOrder`. Its handler's `order` must be of the type that is read.
_READERS: dict[str, Callable[[_ActionReader], ActionOrder]] = {
    OTHER: _ActionReader.unlisted,
    **dict.fromkeys(("attack", "defend"), _ActionReader.war),
    "recruit-unit": _ActionReader.unit,
    **dict.fromkeys(("artifact", "tactical-doctrine", "military-technology"), _ActionReader.creation),
    "recruit-hero": _ActionReader.hero,
    "technology": _ActionReader.technology,
    "upgrade-resource": _ActionReader.upgrade,
    "project": _ActionReader.project,
    "cultural-identity": _ActionReader.identity,
    **dict.fromkeys(("diplomatic-mission", "expedition"), _ActionReader.exploration),
    "quest": _ActionReader.quest,
    **dict.fromkeys(("buyout", "raid", "sack"), _ActionReader.trading_post),
    "exchange-post": _ActionReader.exchange,
    "trade-route": _ActionReader.route,
    "adopt-faith": _ActionReader.adoption,
    "convert": _ActionReader.conversion,
    "purge": _ActionReader.purge,
    "seek-aid": _ActionReader.aid,
    "set-bonus": _ActionReader.bonus,
    "become-head": _ActionReader.headship,
    "organize-faith": _ActionReader.organizing,
    "investigate": _ActionReader.investigation,
    "theft": _ActionReader.theft,
    **dict.fromkeys(("assassinate", "incite-betrayal"), _ActionReader.plot),
}


def read_action(action: Action, reading: Reading, vocabulary: Vocabulary) -> ActionOrder:
    return _READERS.get(action.id, _ActionReader.plain)(_ActionReader(action, reading, vocabulary))
