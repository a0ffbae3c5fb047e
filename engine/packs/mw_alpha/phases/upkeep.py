"""Between rounds: trade routes, titles, income, caps, and warnings of unrest."""

from functools import partial

from engine.findings import Finding
from engine.ledger.ledger import Row, bare_name
from engine.ledger.unknowns import negated
from engine.packs.mw_alpha.actions.titles import qualifies
from engine.packs.mw_alpha.ids import ActionId, TitleId
from engine.packs.mw_alpha.lookups.holdings import POSTS, is_troubled, post_holder, slots
from engine.packs.mw_alpha.state import State, remarks_in
from engine.rules.pack import PLAIN_REALM
from engine.rules.table_schema import NOBODY

_ONE_ROUND_COLUMNS = ("pressing", "follow_ups", "renewing", "wary")
ROUNDS_TO_REPAIR = 2


def clear_expired(state: State) -> None:
    """Clears what the last round left for this one alone, and an old ruler's claims. It runs before any result."""
    for player, turn in state.turns.items():
        row = state.holdings.realm(player)
        ended = {column: () for column in _ONE_ROUND_COLUMNS if row.items(column) or row.is_undecided(column)}
        if turn.realm.newly_crowned and row.items("claims_made"):
            ended["claims_made"] = ()
        state.writer("a new round").set_known(row, **ended, head_bid="" if row.text("head_bid") else None)


def review_route(state: State, route: Row) -> None:
    """Halts or reopens a trade route, and ends it if one of its cities has stayed sacked."""
    writer = state.writer("the trade route")
    course = [state.closing_holdings.region(name) for name in route.items("regions")]
    sacked = [end for end in course[:1] + course[-1:] if end.is_one_of("city", "sacked")]
    posts = [[post_holder(region, slot) for slot in slots(region)] for region in course]
    cut = any(holders and None not in holders and route.name not in holders for holders in posts)
    status = "halted" if sacked or cut or any(map(is_troubled, course)) else "open"
    if any(state.round - end.unchanged_since("city") >= ROUNDS_TO_REPAIR for end in sacked):
        status = "ended"
        for region in course:
            for slot in slots(region):
                if post_holder(region, slot) == route.name:
                    writer.set(region, POSTS[slot - 1], NOBODY)
    if status != (route.text("status") or "open"):
        state.add_news(f"route-{status}", route=route.name)
    writer.set(route, "status", status)


def review_title(state: State, player: str) -> None:
    """Takes away or gives back a title as the next round opens. A grace period counts from the round after the loss."""
    holdings, writer, grace = state.closing_holdings, state.writer("the title"), state.pack.figures["title_grace"]
    row = holdings.realm(player)
    title, lapsed, name = row.text("title"), row.text("lapsed_title"), state.opening.realm_name(player)
    if lapsed == TitleId.HOLY_LAND and title == PLAIN_REALM and qualifies(holdings, player, lapsed):
        writer.set_known(row, title=lapsed, lapsed_title=NOBODY)
        state.add_news("title-regained", realm=name, title=state.pack.titles[lapsed].name)
    elif lapsed and state.round - row.unchanged_since("lapsed_title") >= grace[lapsed]:
        writer.set_known(row, lapsed_title=NOBODY, regain_steps=0)
    if title is None or title not in grace or title != state.holdings.title(player):
        return
    falls_short = negated(qualifies(holdings, player, title))
    if title == TitleId.MERCHANT_PRINCE and falls_short is not None:
        was_short = qualifies(state.holdings, player, title) is False
        rounds = (row.number("short_rounds") or 0) + 1 if falls_short and was_short else 0
        writer.set(row, "short_rounds", rounds)
        if rounds == grace[title] - 1:
            state.add_news("title-at-risk", realm=name, title=state.pack.titles[title].name)
        falls_short = rounds >= grace[title]
    if falls_short:
        is_kingdom = title == TitleId.EMPIRE and qualifies(holdings, player, TitleId.GREAT_KINGDOM) is not False
        lower = TitleId.GREAT_KINGDOM.value if is_kingdom else PLAIN_REALM
        writer.set_known(row, title=lower, lapsed_title=None if title == TitleId.MERCHANT_PRINCE else title)
        state.add_news("title-lost", realm=name, title=state.pack.titles[title].name)
        if title != TitleId.MERCHANT_PRINCE:
            state.add_asides(until=[str(state.round + grace[title])])


def report_lost_capital(state: State, player: str) -> None:
    if state.holdings.realm(player).text("capital") and state.closing_holdings.realm(player).is_one_of(
        "capital", NOBODY
    ):
        state.add_news("capital-lost", realm=state.opening.realm_name(player))


def pay_income(state: State, player: str) -> None:
    holdings = state.holdings if state.pack.chosen("income_basis") == "opening" else state.closing_holdings
    row, writer, steps = holdings.realm(player), state.writer("income"), state.pack.figures["income_at"]
    by_posts = holdings.post_count(player).evaluate(lambda posts: sum(posts >= step for step in steps))
    earned = by_posts if holdings.tracks(POSTS[0]) else 0
    if earned is None:
        writer.uncertain_if(True).add(row, "treasure", 1)
        return
    earned += len(holdings.open_routes(player))
    writer.add(row, "treasure", earned)
    if earned:
        state.add_news("income", realm=state.opening.realm_name(player), treasure=earned)


def apply_caps(state: State, player: str) -> None:
    holdings, writer, name = state.closing_holdings, state.writer("the cap"), state.opening.realm_name(player)
    caps = {"treasure": holdings.title_figure("treasure_cap", player), "units": holdings.unit_cap(player, "units")}
    if any(region.flag("coastal") is not None for region in holdings.regions(player)):
        caps["naval_units"] = holdings.unit_cap(player, "naval_units")
    for column, cap in caps.items():
        fact = holdings.realm(player).facts.get(column)
        if cap is not None and fact:
            writer.adjust(holdings.realm(player), column, partial(min, cap))
            if isinstance(fact.value, int) and fact.value > cap:
                state.add_news(f"excess-{column.replace('_', '-')}", realm=name, lost=fact.value - cap, cap=cap)


def troubled_since(state: State, region: Row) -> int:
    """Returns the round in which a region's unrest or rebellion began. A conquest causes unrest anew."""
    attack = state.pack.actions[ActionId.ATTACK].name
    owners = region.facts["owner"].history if region.is_one_of("unrest", "unrest") else ()
    conquests = (fact.source.round for fact in owners if fact.value and fact.source.what == attack)
    return max((region.unchanged_since("unrest"), *conquests))


def warn_of_unrest(state: State, player: str) -> None:
    """Lists unrest, missing write-ups, a missing import and open claims. None of them escalates by itself."""
    holdings, name = state.closing_holdings, state.opening.realm_name(player)
    for region in holdings.regions(player):
        where = f"region {region.name}"
        if is_troubled(region):
            state.add_news(f"in-{region.text('unrest')}", realm=name, where=where, since=troubled_since(state, region))
        if region.is_one_of("written_up", False):
            state.add_news("write-up", realm=name, where=where, since=region.unchanged_since("written_up"))
    if (wanted := holdings.realm(player).text("import")) and (stock := holdings.resources(player)) is not None:
        has_it = any(bare_name(wanted) in resource or resource in bare_name(wanted) for resource in stock)
        lacking = {}
        if int(state.pack.chosen("import_rounds")):
            state.writer("the import").set(holdings.realm(player), "lacks_import", not has_it)
            lacking["since"] = holdings.realm(player).unchanged_since("lacks_import")
        if not has_it:
            state.add_news("import", (), realm=name, resource=wanted, **lacking)
    realm = holdings.realm(player)
    for claimed in (holdings.region(each) for each in realm.items("claims") if each[:1].isdigit()):
        if not holdings.is_player(claimed.text("owner")):
            news = "claim-pressed" if realm.has_item("pressing", claimed.name) else "claim"
            state.add_news(news, realm=name, where=f"region {claimed.name}", round=state.round + 1)


def compare_bookkeeping(state: State, player: str) -> None:
    """Notes a player's count of treasure or units that fits neither the round's opening nor any point in it."""
    for line, stock in (pair for remarks in remarks_in(state.turns[player].readings) for pair in remarks.stocks):
        opening = state.holdings.realm(player).facts.get(stock.column)
        if opening and isinstance(opening.value, int) and stock.count is not None:
            history = state.closing_holdings.realm(player).facts[stock.column].history
            this_round = (fact for fact in history if fact.source.round == state.round)
            if all(fact.value not in (None, stock.count) for fact in (opening, *this_round)):
                message = f"The tables have {opening.value} as the round opened."
                state.add_note(player, Finding("bookkeeping-differs", "info", message, line=line))
