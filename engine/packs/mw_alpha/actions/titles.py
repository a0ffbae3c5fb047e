"""Titles: gaining, losing and regaining them."""

from engine.ledger.unknowns import NONE, all_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.atlas import Atlas
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.state import State
from engine.rules.pack import PLAIN_REALM
from engine.rules.table_schema import NOBODY
from engine.verdicts.results import TOLD_AS_NEWS

REGAIN_ACTIONS = {"great-kingdom": 1, "empire": 2}


def has_heartland(held: Holdings, player: str, founding: bool) -> bool | None:
    """Enough contiguous regions. To found a kingdom they must also be stable, and take in the capital."""
    needed, atlas, count = held.figures["title_needs"]["great-kingdom"], Atlas(held), held.region_count(player)
    regions = [r.name for r in held.regions(player) if not (founding and r.holds("unrest", "unrest", "rebellion"))]
    if len(regions) + count.most - count.least < needed:
        return False
    if count.least != count.most or not atlas.is_charted(player):
        return None
    capital = held.realm(player).text("capital") if founding else None
    return any(len(group) >= needed and capital in (None, *group) for group in atlas.groups(player, regions))


def qualifies(held: Holdings, player: str, title: str) -> bool | None:
    needed = held.figures["title_needs"][title]
    if title == "merchant-prince":
        return held.post_count(player).at_least(needed)
    if title == "holy-land":
        return held.sites(held.faith(player)).at_least(needed)
    regions = sum(map(held.region_count, (player, *held.vassals(player))), NONE)
    return all_of((has_heartland(held, player, founding=False), title != "empire" or regions.at_least(needed)))


class Elevation(MwAlphaHandler):
    """With a lapsed title, the same words ask for it back, which takes no special."""

    regains: str | None = None

    def prepare(self) -> None:
        lapsed = self.realm.text("lapsed_title")
        if lapsed in REGAIN_ACTIONS and self.entry.rule.title in (lapsed, None):
            self.regains = lapsed
            earlier = [
                e
                for e in self.turn.entries[: self.entry.number - 1]
                if e.action.id == self.action.id and e.action.wording == self.action.wording
            ]
            done = (self.realm.number("regain_steps") or 0) + len(earlier) + 1 >= REGAIN_ACTIONS[lapsed]
            self.rule_as(special=None, title=lapsed if done else None, name="Regain a Title", event="growth")

    def check(self) -> None:
        held, player, title = self.held, self.player, self.regains or str(self.entry.rule.title)
        needed = self.figures["title_needs"][title]
        if self.regains:
            self.require(qualifies(held, player, title), "the realm has the regions for the title again")
            return
        if title == "great-kingdom":
            self.require(
                has_heartland(held, player, founding=True),
                f"{needed} stable regions, the capital among them, are contiguous",
            )
        elif title == "empire":
            self.require(self.realm.holds("title", "great-kingdom"), "the realm is a Great Kingdom")
            self.require(qualifies(held, player, title), f"the realm and its vassals have {needed} regions")
        elif title == "merchant-prince":
            self.require(qualifies(held, player, title), f"the realm has {needed} trading posts")
        else:
            faith = held.faith(player)
            follows = all_of(
                (held.is_organized(faith), not held.is_cast_out(player, faith), qualifies(held, player, title))
            )
            self.require(follows, f"the realm follows an organized faith with {needed} holy sites")
        if title == "empire":
            leaves = bool(self.state.acts("break-vassalage", player))
            self.require(
                leaves or self.realm.holds("liege", NOBODY), "the realm has no liege, or breaks away in this round"
            )
        else:
            self.require(held.may_take_title(player), "any liege is an Empire")

    def on_success(self, writer: LedgerWriter) -> None:
        title = self.entry.rule.title
        if self.regains:
            self.sentence_key = TOLD_AS_NEWS
            if self.won:
                self.state.add_news(
                    "title-regained" if title else "title-regaining",
                    realm=self.realm_name,
                    title=self.pack.titles[self.regains].name,
                )
        writer.set(
            self.realm, "regain_steps", 0 if title else (writer.current(self.realm).number("regain_steps") or 0) + 1
        )
        if title:
            writer.fill(self.realm, lapsed_title=NOBODY, short_rounds=0)
        if title == "holy-land" and (capital := self.held.region(self.realm.text("capital"))).name:
            writer.set(
                capital,
                "second_order" if writer.current(capital).text("holy_order") else "holy_order",
                self.held.faith(self.player),
            )


def review_title(state: State, player: str) -> None:
    """As the next round opens. A grace period counts from the round after the loss."""
    held, writer, grace = state.held_after, state.writer("the title"), state.pack.figures["title_grace"]
    row = held.realm(player)
    title, lapsed, name = row.text("title"), row.text("lapsed_title"), state.opening.realm_name(player)
    if lapsed == "holy-land" and title == PLAIN_REALM and qualifies(held, player, lapsed):
        writer.fill(row, title=lapsed, lapsed_title=NOBODY)
        state.add_news("title-regained", realm=name, title=state.pack.titles[lapsed].name)
    elif lapsed and state.round - row.since("lapsed_title") >= grace[lapsed]:
        writer.fill(row, lapsed_title=NOBODY, regain_steps=0)
    if title is None or title not in grace or title != state.held.title(player):
        return
    short = negated(qualifies(held, player, title))
    if title == "merchant-prince" and short is not None:
        was_short = qualifies(state.held, player, title) is False
        rounds = (row.number("short_rounds") or 0) + 1 if short and was_short else 0
        writer.set(row, "short_rounds", rounds)
        if rounds == grace[title] - 1:
            state.add_news("title-at-risk", realm=name, title=state.pack.titles[title].name)
        short = rounds >= grace[title]
    if short:
        kingdom = title == "empire" and qualifies(held, player, "great-kingdom") is not False
        writer.fill(
            row,
            title="great-kingdom" if kingdom else PLAIN_REALM,
            lapsed_title=None if title == "merchant-prince" else title,
        )
        state.add_news("title-lost", realm=name, title=state.pack.titles[title].name)
