"""Gaining and regaining titles. `phases/upkeep.py` takes them away."""

from engine.ledger.unknowns import ZERO, all_of
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId, TitleId
from engine.packs.mw_alpha.lookups.atlas import Atlas
from engine.packs.mw_alpha.lookups.facts import in_figures, sites_held, standing_in_faith
from engine.packs.mw_alpha.lookups.holdings import Holdings, is_troubled
from engine.rules.table_schema import NOBODY
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.inflection import listed

ACTIONS_TO_REGAIN: dict[str, int] = {TitleId.GREAT_KINGDOM: 1, TitleId.EMPIRE: 2}


def _has_heartland(holdings: Holdings, player: str, founding: bool) -> bool | None:
    """Returns whether enough regions are contiguous. To found a kingdom, they must be stable and hold the capital."""
    needed, count = holdings.figures["title_needs"][TitleId.GREAT_KINGDOM], holdings.region_count(player)
    regions = [region.name for region in holdings.regions(player) if not (founding and is_troubled(region))]
    if len(regions) + count.most - count.least < needed:
        return False
    atlas, capital = Atlas(holdings), holdings.realm(player).text("capital") if founding else None
    if count.least != count.most or not atlas.has_borders_of(player):
        return None
    return any(len(group) >= needed and capital in (None, *group) for group in atlas.contiguous_groups(player, regions))


def _held_for(holdings: Holdings, player: str, title: str) -> str:
    """Returns what a realm has of what a title takes, as the `fact` of a requirement."""
    if title == TitleId.MERCHANT_PRINCE:
        return f"it has {in_figures(holdings.post_count(player), 'trading post')}"
    if title == TitleId.HOLY_LAND:
        faith = holdings.faith(player)
        return standing_in_faith(holdings, player, faith) or sites_held(holdings, faith)
    regions = sum(map(holdings.region_count, (player, *holdings.vassals(player))), ZERO)
    if title == TitleId.EMPIRE and regions.at_least(holdings.figures["title_needs"][title]) is False:
        return f"it has {in_figures(regions, 'region')}, with those of any vassals"
    own = holdings.regions(player)
    fact = f"it has {in_figures(holdings.region_count(player), 'region')}"
    if troubled := [region.name for region in own if is_troubled(region)]:
        return f"there is unrest in {listed(f'region {name}' for name in troubled)}, and {fact} in all"
    is_enough = len(own) >= holdings.figures["title_needs"][TitleId.GREAT_KINGDOM]
    return f"{fact}, too few of which are joined" if is_enough else fact


def qualifies(holdings: Holdings, player: str, title: str) -> bool | None:
    """Returns whether a realm has the trading posts, holy sites or regions to keep a title."""
    needed = holdings.figures["title_needs"][title]
    if title == TitleId.MERCHANT_PRINCE:
        return holdings.post_count(player).at_least(needed)
    if title == TitleId.HOLY_LAND:
        return holdings.site_count(holdings.faith(player)).at_least(needed)
    regions = sum(map(holdings.region_count, (player, *holdings.vassals(player))), ZERO)
    is_large_enough = title != TitleId.EMPIRE or regions.at_least(needed)
    return all_of((_has_heartland(holdings, player, founding=False), is_large_enough))


class TakeTitle(MwAlphaHandler):
    """Gains the title of the action's rule. The same words ask for a lapsed title back, which takes no special."""

    regains: str | None = None

    def prepare(self) -> None:
        lapsed = self.realm.text("lapsed_title")
        if lapsed in ACTIONS_TO_REGAIN and self.entry.rule.title in (lapsed, None):
            self.regains = lapsed
            before = (entry.action for entry in self.turn.entries[: self.entry.number - 1])
            repeats = sum(each.id == self.action.id and each.wording == self.action.wording for each in before)
            done = (self.realm.number("regain_steps") or 0) + repeats + 1 >= ACTIONS_TO_REGAIN[lapsed]
            self.override_rule(special=None, title=lapsed if done else None, name="Regain a Title", event="growth")

    def check(self) -> None:
        holdings, player, title = self.holdings, self.player, self.regains or str(self.entry.rule.title)
        needed, qualified = self.figures["title_needs"][title], qualifies(holdings, player, title)
        held, liege = _held_for(holdings, player, title), self.described(self.realm, "liege")
        if self.regains:
            self.require(qualified, "the realm has the regions for the title again", fact=held)
            return
        if title == TitleId.GREAT_KINGDOM:
            has_heartland = _has_heartland(holdings, player, founding=True)
            self.require(
                has_heartland, f"the realm has {needed} contiguous stable regions, with its capital", fact=held
            )
        elif title == TitleId.EMPIRE:
            is_kingdom = self.realm.is_one_of("title", TitleId.GREAT_KINGDOM)
            self.require(is_kingdom, "the realm is a Great Kingdom", fact=self.described(self.realm, "title"))
            self.require(qualified, f"the realm and its vassals have {needed} regions", fact=held)
        elif title == TitleId.MERCHANT_PRINCE:
            self.require(qualified, f"the realm has {needed} trading posts", fact=held)
        else:
            faith = holdings.faith(player)
            follows = all_of((holdings.is_organized(faith), not holdings.is_cast_out(player, faith), qualified))
            self.require(follows, f"the realm follows an organized faith with {needed} holy sites", fact=held)
        if title == TitleId.EMPIRE:
            breaks_away = bool(self.state.handlers_for(ActionId.BREAK_VASSALAGE, player))
            free = breaks_away or self.realm.is_one_of("liege", NOBODY)
            self.require(free, "the realm has no liege, or breaks away in this round", fact=liege)
        else:
            self.require(holdings.may_take_title(player), "any liege is an Empire", fact=f"{liege}, which is no Empire")

    def on_success(self, writer: LedgerWriter) -> None:
        title, steps = self.entry.rule.title, writer.current(self.realm).number("regain_steps") or 0
        if self.regains:
            self.sentence_key = TOLD_AS_NEWS
            if self.won:
                news = "title-regained" if title else "title-regaining"
                self.state.add_news(news, realm=self.realm_name, title=self.pack.titles[self.regains].name)
        writer.set(self.realm, "regain_steps", 0 if title else steps + 1)
        if title:
            writer.set_known(self.realm, lapsed_title=NOBODY, short_rounds=0)
        if title == TitleId.HOLY_LAND and (capital := self.holdings.capital(self.player)).name:
            column = "second_order" if writer.current(capital).text("holy_order") else "holy_order"
            writer.set(capital, column, self.holdings.faith(self.player))
