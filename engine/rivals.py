"""Realms that succeed on the same target in one round: the highest total gains it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from engine.deed import Deed
from engine.findings import Verdict
from engine.outcome import target_numbers
from engine.overruling import action_anchor


def _is_granted(bid: Deed) -> bool:
    """Whether the GM has given this realm the target."""
    anchor = action_anchor(bid.entry, bid.turn)
    waivers = (ruling for ruling in bid.turn.rulings if ruling.kind == "waive" and ruling.code == "lost-contest")
    return bid.ruled or any(anchor.same(ruling.anchor) for ruling in waivers)


def _who(bid: Deed) -> str:
    return "Another realm" if bid.entry.secret else bid.name


def _against(bid: Deed, rivals: Sequence[Deed]) -> tuple[str, Verdict] | None:
    if granted := next(filter(_is_granted, rivals), None):
        return (
            f"The GM has given the same target to {'another realm' if granted.entry.secret else granted.name}.",
            Verdict.FAILURE,
        )
    if bid.pack.chosen("collision") == "first-post":
        first = min((bid, *rivals), key=lambda deed: deed.sitting.posted_at(deed.entry.post.id))
        return None if first is bid else (f"{_who(first)} posted first for the same target.", Verdict.FAILURE)
    best = max(rivals, key=lambda deed: (deed.throw.total is None, deed.throw.total or 0, deed.name))
    total, theirs = bid.throw.total, best.throw.total
    if total is None or theirs is None:
        return f"{_who(best)} goes for the same target, and a total is missing.", Verdict.GM_DECIDES
    if theirs > total and best.throw.in_doubt and not (best.won and theirs - best.throw.in_doubt > total):
        bid.wait("the GM, since another realm goes for the same target")
        return None
    if theirs <= total or best.won:
        bid.must_reach(theirs + (theirs < total))
    if theirs == total:
        return f"{_who(best)} also has {total} for the same target; by default nobody gains it.", Verdict.GM_DECIDES
    effect = Verdict.FAILURE if best.won else Verdict.GM_DECIDES
    more = "more" if best.entry.secret else theirs
    return (f"{_who(best)} has {more} for the same target, against {total}.", effect) if theirs > total else None


def outbid(bids: Sequence[Deed], prizes: int = 1) -> None:
    for bid in bids:
        rivals = sorted(
            (other for other in bids if other.player != bid.player), key=lambda deed: -(deed.throw.total or 0)
        )
        if rivals[prizes - 1 :] and (lost := _against(bid, rivals[prizes - 1 :])):
            bid.find("lost-contest", "info", *lost)


def _is_in_play(deed: Deed) -> bool:
    """Until the close a secret action has no rivals, whose notes would tell of it."""
    return deed.sitting.closed or not deed.entry.veil


def settle_rivals(deeds: Sequence[Deed]) -> None:
    bids = defaultdict(list)
    for deed in filter(_is_in_play, deeds):
        meets_target = (deed.throw.total or 0) >= (target_numbers(deed.entry)[0] or 0)
        in_doubt = deed.verdict is Verdict.GM_DECIDES and meets_target
        if (deed.won or in_doubt) and deed.prize is not None:
            bids[deed.prize].append(deed)
    for contenders in bids.values():
        outbid(contenders)


def settle_clashes(claims: Sequence[tuple[Deed, Hashable | None]]) -> None:
    """The rules give no order to actions of different kinds that change one thing, so the GM picks."""
    clashes = defaultdict(list)
    for deed, asset in claims:
        if deed.won and asset and _is_in_play(deed):
            clashes[asset].append(deed)
    for deeds in (deeds for deeds in clashes.values() if len({deed.player for deed in deeds}) > 1):
        options = {f"{deed.entry.rule.name} by {deed.name}": deed for deed in deeds}
        given = [name for name, deed in options.items() if deed.ruled]
        text = f"Several actions succeed on the target of “{deeds[0].action.deed}”. Which takes effect?"
        answer = deeds[0].sitting.owed.ask(("clash", *(deed.key for deed in deeds)), text, *(given or options))
        for deed in deeds:
            if answer is None:
                deed.wait("the GM, since another action has the same target")
            elif options[answer].player != deed.player:
                deed.find("lost-contest", "info", "Another action on the same target takes effect.", Verdict.FAILURE)
