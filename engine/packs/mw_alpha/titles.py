"""Titles: gaining, losing and regaining them."""

from typing import TYPE_CHECKING

from engine.judged import TOLD_AS_NEWS
from engine.pack import PLAIN_REALM
from engine.packs.mw_alpha.act import Act
from engine.packs.mw_alpha.atlas import Atlas
from engine.packs.mw_alpha.holdings import Holdings
from engine.pen import Pen
from engine.tables import NOBODY
from engine.unknowns import NONE, all_of, negated

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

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


class Elevation(Act):
    """With a lapsed title, the same words ask for it back, which takes no special."""

    regains: str | None = None

    def prepare(self) -> None:
        lapsed = self.realm.text("lapsed_title")
        if lapsed in REGAIN_ACTIONS and self.entry.rule.title in (lapsed, None):
            self.regains = lapsed
            earlier = [
                e
                for e in self.turn.entries[: self.entry.number - 1]
                if e.action.id == self.action.id and e.action.deed == self.action.deed
            ]
            done = (self.realm.number("regain_steps") or 0) + len(earlier) + 1 >= REGAIN_ACTIONS[lapsed]
            self.rule_as(special=None, title=lapsed if done else None, name="Regain a Title", event="growth")

    def check(self) -> None:
        held, player, title = self.held, self.player, self.regains or str(self.entry.rule.title)
        needed = self.figures["title_needs"][title]
        if self.regains:
            self.need(qualifies(held, player, title), "the realm has the regions for the title again")
            return
        if title == "great-kingdom":
            self.need(
                has_heartland(held, player, founding=True),
                f"{needed} stable regions, the capital among them, are contiguous",
            )
        elif title == "empire":
            self.need(self.realm.holds("title", "great-kingdom"), "the realm is a Great Kingdom")
            self.need(qualifies(held, player, title), f"the realm and its vassals have {needed} regions")
        elif title == "merchant-prince":
            self.need(qualifies(held, player, title), f"the realm has {needed} trading posts")
        else:
            faith = held.faith(player)
            follows = all_of(
                (held.is_organized(faith), not held.is_cast_out(player, faith), qualifies(held, player, title))
            )
            self.need(follows, f"the realm follows an organized faith with {needed} holy sites")
        if title == "empire":
            leaves = bool(self.sitting.acts("break-vassalage", player))
            self.need(
                leaves or self.realm.holds("liege", NOBODY), "the realm has no liege, or breaks away in this round"
            )
        else:
            self.need(held.may_take_title(player), "any liege is an Empire")

    def land(self, pen: Pen) -> None:
        title = self.entry.rule.title
        if self.regains:
            self.tell = TOLD_AS_NEWS
            if self.won:
                self.sitting.report(
                    "title-regained" if title else "title-regaining",
                    realm=self.name,
                    title=self.pack.titles[self.regains].name,
                )
        pen.set(self.realm, "regain_steps", 0 if title else (pen.now(self.realm).number("regain_steps") or 0) + 1)
        if title:
            pen.fill(self.realm, lapsed_title=NOBODY, short_rounds=0)
        if title == "holy-land" and (capital := self.held.region(self.realm.text("capital"))).name:
            pen.set(
                capital,
                "second_order" if pen.now(capital).text("holy_order") else "holy_order",
                self.held.faith(self.player),
            )


def review_title(sitting: "Round", player: str) -> None:
    """As the next round opens. A grace period counts from the round after the loss."""
    held, pen, grace = sitting.held_after, sitting.pen("the title"), sitting.pack.figures["title_grace"]
    row = held.realm(player)
    title, lapsed, name = row.text("title"), row.text("lapsed_title"), sitting.ledger.realm_name(player)
    if lapsed == "holy-land" and title == PLAIN_REALM and qualifies(held, player, lapsed):
        pen.fill(row, title=lapsed, lapsed_title=NOBODY)
        sitting.report("title-regained", realm=name, title=sitting.pack.titles[lapsed].name)
    elif lapsed and sitting.round - row.since("lapsed_title") >= grace[lapsed]:
        pen.fill(row, lapsed_title=NOBODY, regain_steps=0)
    if title is None or title not in grace or title != sitting.held.title(player):
        return
    short = negated(qualifies(held, player, title))
    if title == "merchant-prince" and short is not None:
        was_short = qualifies(sitting.held, player, title) is False
        rounds = (row.number("short_rounds") or 0) + 1 if short and was_short else 0
        pen.set(row, "short_rounds", rounds)
        if rounds == grace[title] - 1:
            sitting.report("title-at-risk", realm=name, title=sitting.pack.titles[title].name)
        short = rounds >= grace[title]
    if short:
        kingdom = title == "empire" and qualifies(held, player, "great-kingdom") is not False
        pen.fill(
            row,
            title="great-kingdom" if kingdom else PLAIN_REALM,
            lapsed_title=None if title == "merchant-prince" else title,
        )
        sitting.report("title-lost", realm=name, title=sitting.pack.titles[title].name)
