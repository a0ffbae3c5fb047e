"""Reads what an action orders besides its kind, target and roll."""

import re
from collections.abc import Callable

from engine.packs.mw_alpha import orders
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.orders import ActionOrder, FaithBonus, LooseNumber, Places, RollKind
from engine.packs.mw_alpha.reading.deployments import lines_below, read_fronts, war_hint
from engine.packs.mw_alpha.reading.effects import read_effect
from engine.packs.mw_alpha.reading.parts import added_unit_in, choices_in, faith_in, places_of
from engine.packs.mw_alpha.reading.side_orders import read_unlisted_action
from engine.packs.mw_alpha.reading.titles import hero_name, hosted_event, project_title
from engine.rules.pack import choice_key
from grammar.lexer.vocabulary import OTHER, Vocabulary
from grammar.lexer.words import has_kind, lexicon
from grammar.phrases.order_terms import given_name, read_terms
from grammar.reading import NO_MENTION, Action, Mention, Reading

_HIGHEST_TOTAL = 30
_COMPASS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")
# The places in these words are not the target. Nor, for a defence, is the one that it is against.
_TO_NEXT_PLACE = r" .*?(?=\b(?:to|into|in|at|on|with)\b|[,;(]|$)"
_ON_THE_WAY = re.compile(rf"(?i)\b(?:from|via|through|past|out of){_TO_NEXT_PLACE}")
_AGAINST = re.compile(rf"(?i)\b(?:against|vs|versus){_TO_NEXT_PLACE}")
# A number right after a name or a trading post, with no word that says what it is.
_LOOSE_NUMBER = re.compile(
    r"\b(?:(?i:tp|post|hs|site) ?#?\d|(?P<word>[^\W\d_]+)) (?P<open>\()?(?P<n>\d\d?)(?![\w/]|\.\d)"
)
_STAGES = re.compile(r"(?i)^(?:(?P<starts>start|begin)|continue|keep|finish|complete|contribute|resume)|\bwork on\b")
_TIER = re.compile(r"\b(?:5|10|20|40)\b")
_OF_BONUS = re.compile(r"(?i)(?:(?!\b(?:and|with)\b)[^,;.()\[\]]){0,60}\bbonus\b[^;.]*")
_NEW_RESOURCE = re.compile(
    r"(?m)(?:\b(?:to|into|becom(?:es?|ing)|(?:is|are) now|replaced (?:by|with)|[Nn]ew resource:)|[-=]>|→) +[\"“]?"
    r"([^\W\d][\w'’ -]{1,30}?)(?= in\b| at\b| [-–—] |\W*$|\s*[(\[,.;\"”])"
)
# A remark in brackets has several words before any name, unlike "Adopt a faith (the Tide Song)".
_REMARK = re.compile(r"\((?!the\b)[a-z][^()]* [^()]*\)")
_ATTENDS = re.compile(
    r"(?i)^(?!.*(?:\bnot|n['’]t|\bno)\b).*\b(?:(?:go|appear|arrive|seat|guest|present|envoy|delegat)\w*|head(?:s|ing)?|off|be)\b"
)
_NEW_FAITH = re.compile(r"\b(?:as|into) (?:the )?([A-Z][\w' ]{2,40})")
# The score in "Oda (8)" or "Oda d4+6: 8", and a number that can be nothing else.
_SCORE_BESIDE = r"[ (,:–—-]+(?i:rolled |roll:? |1?d4 ?\+ ?\d ?[:=] ?)?([7-9]|10)(?![\w/])"
_LONE_SCORE = re.compile(
    r"(?i)\b(?:score|roll|got|has|came up)\w*(?: \w+){0,3}?\W+([7-9]|10)(?![\w/])|(?:, |\()([7-9]|10)(?=\W*$|[,)])"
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
            self._place(),
            self._loose_number(),
            self.terms.count_of("treasure") or 0,
            self.has("liege"),
            self.has("rebels") and read_terms(self.wording, vocabulary).has("rebels"),
            war_hint(text, vocabulary, is_order=action.id in (OTHER, ActionId.ATTACK, ActionId.DEFEND)),
        )

    def _place(self) -> Mention:
        text = _AGAINST.sub("", self.wording) if self.action.id == ActionId.DEFEND else self.wording
        return Mention(text if self.vocabulary.actions[self.action.id].target == "slot" else _ON_THE_WAY.sub("", text))

    def _loose_number(self) -> LooseNumber | None:
        action, kind = self.action, self.vocabulary.actions[self.action.id]
        is_total = action.region is None
        if not kind.rolled or kind.target not in ("region", "slot") or is_total == (action.claimed_total is None):
            return None
        for found in _LOOSE_NUMBER.finditer(action.own_text) if action.roll is None else ():
            before = lexicon(self.vocabulary).words(found["word"] or "")
            is_labelled = has_kind(before, "REGION", "IN", "ROLL", "IS", "SITE", "WITH", "SUCCESS", "FAILURE")
            if found["n"] in (action.region, str(action.claimed_total)) and not is_labelled:
                value, is_guess = int(found["n"]), (action.guess or "").startswith(f"took {found['n']} ")
                return LooseNumber(value, is_total, bool(found["open"]), is_guess) if value <= _HIGHEST_TOTAL else None
        return None

    @property
    def _name(self) -> str | None:
        return given_name(self.wording, self.vocabulary)

    @property
    def _origin(self) -> str | None:
        return (self.action.direction or "").partition("region ")[2] or None

    @property
    def _heading(self) -> float | None:
        way = (self.action.direction or "").partition(" ")[0]
        letters = re.sub(r"orth|outh|ast|est|wards?|-", "", way)
        return _COMPASS.index(letters) * 360 / len(_COMPASS) if letters in _COMPASS else None

    def _roll_kind(self, text: str) -> RollKind | None:
        terms = read_terms(text, self.vocabulary)
        rolled = [name for name in terms.actions if self.vocabulary.actions[name].rolled]
        rolled = rolled or ["duel"] * terms.has("duel")
        return RollKind(rolled[0], terms.has("resisting")) if len(rolled) == 1 else None

    def _bonus(self, text: str) -> FaithBonus:
        return FaithBonus(int(tier[0]) if (tier := _TIER.search(text)) else None, self._roll_kind(text))

    def _stated_bonus(self) -> FaithBonus | None:
        lines = (line for line in (*self.action.sub_actions, *self.action.more) if "bonus" in line.casefold())
        in_line = (self._bonus(found[0]) for found in _OF_BONUS.finditer(self.action.own_text))
        return next(map(self._bonus, lines), None) or next((bonus for bonus in in_line if bonus.roll), None)

    def plain(self) -> ActionOrder:
        return ActionOrder(*self.head)

    def unlisted(self) -> ActionOrder:
        regains = read_terms(self.wording, self.vocabulary).has("regain")
        side_orders = read_unlisted_action(self.wording, self.vocabulary)
        return orders.UnlistedOrder(*self.head, regains, side_orders, bool(_ATTENDS.search(self.wording)))

    def war(self) -> ActionOrder:
        text = "\n".join((self.terms.text, *self.action.sub_actions))
        below = list(lines_below(self.action, self.reading, self.vocabulary))
        fronts, named = (read_fronts(text, below, self.action, self.vocabulary, by_name) for by_name in (False, True))
        return orders.WarOrder(*self.head, fronts, named, self.has("assist"))

    def unit(self) -> ActionOrder:
        # What the unit is for, as in "to guard the ships", does not make it naval.
        unit = re.split(r"(?i)(?<=unit) (?:to|against|from)\b", self.terms.text)[0]
        added = added_unit_in(lexicon(self.vocabulary).words(unit))
        return orders.UnitOrder(*self.head, not added and read_terms(unit, self.vocabulary).has("naval"), added)

    @property
    def _effect(self) -> orders.Effect:
        return read_effect("\n".join((self.terms.text, *self.action.sub_actions)), self.vocabulary)

    def invention(self) -> ActionOrder:
        return orders.InventionOrder(*self.head, self._name, self._effect)

    def hero(self) -> ActionOrder:
        name, text = hero_name(self.wording, self.terms.text, self.vocabulary), self.action.own_text
        beside = name and re.search(f"(?i:{re.escape(name)}){_SCORE_BESIDE}", text)
        stated = beside or _LONE_SCORE.search(text)
        return orders.HeroOrder(*self.head, name, int(stated[1] or stated[2]) if stated else self.terms.score)

    def event(self) -> ActionOrder:
        return orders.EventOrder(*self.head, hosted_event(self.wording, self.vocabulary))

    def technology(self) -> ActionOrder:
        return orders.TechnologyOrder(*self.head, self._name, self._effect, self.has("battle"))

    def upgrade(self) -> ActionOrder:
        named = _NEW_RESOURCE.search("\n".join((self.wording, *self.action.more, *self.action.sub_actions)))
        return orders.UpgradeOrder(*self.head, named[1] if named else self._name, bool(named))

    def project(self) -> ActionOrder:
        title = project_title(self.wording, self.vocabulary)
        repairs = self.has("repair") and self.has("headquarters")
        said, step = _STAGES.search(self.wording), self.action.step
        starts = step[0] == 1 if step else said and bool(said["starts"])
        stage: orders.Stage | None = None if starts is None else "starts" if starts else "continues"
        return orders.ProjectOrder(*self.head, Mention(title, is_name=True), stage, self.has("great"), repairs)

    def identity(self) -> ActionOrder:
        return orders.IdentityOrder(*self.head, self._roll_kind(self.terms.text), self.has("battle", "maneuver"))

    def exploration(self) -> ActionOrder:
        return orders.ExplorationOrder(*self.head, self._origin, self._heading)

    def quest(self) -> ActionOrder:
        gives_aid = self.has("aid") and not _RECEIVES_AID.search(self.terms.text)
        way = self._origin, self._heading
        return orders.QuestOrder(*self.head, *way, self.has("epic"), self.has("errant"), gives_aid)

    def trading_post(self) -> ActionOrder:
        # In "TP 2, near the city", the city is not the target.
        return orders.TradingPostOrder(*self.head, self.has("city") and self.action.slot is None)

    def exchange(self) -> ActionOrder:
        return orders.ExchangeOrder(*self.head, places_of(self.terms), self.terms.slots)

    def route(self) -> ActionOrder:
        stops = self.terms.route or self.terms.regions
        return orders.RouteOrder(*self.head, Places(stops, NO_MENTION if stops else Mention(self.terms.text)))

    def adoption(self) -> ActionOrder:
        return orders.FaithOrder(*self.head, faith_in(_REMARK.sub("", self.wording)))

    def conversion(self) -> ActionOrder:
        return orders.ConversionOrder(*self.head, faith_in(self.wording), " to " in self.wording, self.has("order"))

    def purge(self) -> ActionOrder:
        is_on_order = self.has("order") or bool(re.search(r"(?i)(?<!in )\border\b", self.wording))
        return orders.PurgeOrder(*self.head, is_on_order, self.has("site"))

    def aid(self) -> ActionOrder:
        is_on_behalf = bool(re.search(r"(?i)behalf|['’]s\b|\bby\b", self.wording))
        return orders.AidOrder(*self.head, self.action.mentions, places_of(self.terms), is_on_behalf)

    def bonus(self) -> ActionOrder:
        return orders.BonusOrder(*self.head, self._bonus(self.wording))

    def headship(self) -> ActionOrder:
        return orders.HeadshipOrder(*self.head, self._stated_bonus())

    def organizing(self) -> ActionOrder:
        new_name = renamed[1].strip() if (renamed := _NEW_FAITH.search(self.wording)) else None
        return orders.OrganizingOrder(*self.head, self._name, new_name, self.has("schism"), self._stated_bonus())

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
    "event": _ActionReader.event,
    "recruit-unit": _ActionReader.unit,
    **dict.fromkeys(("artifact", "tactical-doctrine", "military-technology"), _ActionReader.invention),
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


def read_choice(action: Action, vocabulary: Vocabulary) -> str | None:
    """Returns the column that an action is for, if it has choices and names just one.

    Outside its wording only a choice's own name counts, and not in "our clergy", since the rest may be story.
    """
    text = "\n".join((action.own_text, *action.more))

    def is_named_outright(column: str) -> bool:
        name = vocabulary.orders[choice_key(action.id, column)][0]
        return bool(re.search(rf"(?i)(?<!our )(?<!my )\b{re.escape(name)}\b", text))

    named = choices_in(read_terms(action.wording, vocabulary), [action.id])
    named = named or tuple(filter(is_named_outright, choices_in(read_terms(text, vocabulary), [action.id])))
    return named[0] if len(named) == 1 else None
