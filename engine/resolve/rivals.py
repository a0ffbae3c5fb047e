"""Settles which realm gains a target on which several succeed in one round."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from engine.findings import Verdict
from engine.resolve.handler import WON, ActionHandler
from engine.turns.apply_rulings import action_anchor
from engine.turns.outcome import target_numbers


def _is_granted(bid: ActionHandler) -> bool:
    """Returns whether the GM has given this realm the target."""
    anchor = action_anchor(bid.entry, bid.turn)
    waivers = (ruling for ruling in bid.turn.rulings if ruling.kind == "waive" and ruling.code == "lost-contest")
    return bid.ruled or any(anchor.is_same_line(ruling.anchor) for ruling in waivers)


def _public_name(bid: ActionHandler) -> str:
    return "Another realm" if bid.entry.secret else bid.realm_name


def _loss_to(bid: ActionHandler, rivals: Sequence[ActionHandler]) -> tuple[str, Verdict, ActionHandler] | None:
    """Returns why a bid does not gain the target, its verdict and the rival, or None if it does or must wait."""
    if granted := next(filter(_is_granted, rivals), None):
        name = "another realm" if granted.entry.secret else granted.realm_name
        return f"The GM has given the same target to {name}.", Verdict.FAILURE, granted
    if bid.pack.chosen("collision") == "first-post":
        first = min((bid, *rivals), key=lambda handler: handler.state.posts.posted_at(handler.entry.post.id))
        message = f"{_public_name(first)} posted first for the same target."
        return None if first is bid else (message, Verdict.FAILURE, first)
    best = max(rivals, key=lambda handler: (handler.roll.total is None, handler.roll.total or 0, handler.realm_name))
    rival, total, theirs = _public_name(best), bid.roll.total, best.roll.total
    if total is None or theirs is None:
        return f"{rival} goes for the same target, and a total is missing.", Verdict.GM_DECIDES, best
    if theirs > total and best.roll.doubtful_part and not (best.won and theirs - best.roll.doubtful_part > total):
        bid.wait("the GM, since another realm goes for the same target")
        return None
    if theirs <= total or best.won:
        bid.needs_total(theirs + (theirs < total))
    if theirs == total:
        return f"{rival} also has {total} for the same target; by default nobody gains it.", Verdict.GM_DECIDES, best
    effect = Verdict.FAILURE if best.won else Verdict.GM_DECIDES
    more = "more" if best.entry.secret else theirs
    return (f"{rival} has {more} for the same target, against {total}.", effect, best) if theirs > total else None


def outbid(bids: Sequence[ActionHandler], prizes: int = 1) -> None:
    """Adds `lost-contest` to each bid that is not surely among the best `prizes`."""
    ranked = sorted(bids, key=lambda bid: -(bid.roll.total or 0))
    for bid in bids:
        rivals = [other for other in ranked if other.player != bid.player][prizes - 1 :]
        if rivals and (lost := _loss_to(bid, rivals)):
            message, verdict, rival = lost
            bid.add_finding("lost-contest", "info", message, verdict)
            if verdict is Verdict.FAILURE and bid.entry.rule.added:
                bid.details["rival"] = "a rival" if rival.entry.secret else rival.realm_name


def _is_in_play(handler: ActionHandler) -> bool:
    """Returns whether it counts as a rival. A secret action does only after the close, lest a note tell of it."""
    return handler.state.closed or not handler.entry.secret_cover


def settle_rivals(handlers: Sequence[ActionHandler]) -> None:
    """Settles each `contested_target` among the actions that succeed on it, or may."""
    bids = defaultdict(list)
    for handler in filter(_is_in_play, handlers):
        meets_target = (handler.roll.total or 0) >= (target_numbers(handler.entry)[0] or 0)
        in_doubt = handler.verdict is Verdict.GM_DECIDES and meets_target
        if (handler.won or in_doubt) and handler.contested_target is not None:
            bids[handler.contested_target].append(handler)
    for contenders in bids.values():
        outbid(contenders)


def takes_effect(handler: ActionHandler, rivals: Sequence[ActionHandler], target: str) -> bool | None:
    """Returns whether an action gains a target that only one of the `rivals` can, itself among them.

    Where the GM has ruled several a success, the GM is asked which it is. None is for as long as that is open.
    """
    won = [each for each in rivals if each.state.judged[each.player].actions[each.entry.number - 1].verdict in WON]
    options = {f"{each.entry.rule.name} by {each.realm_name}": each for each in reversed(won)}
    if handler not in won or len(won) == 1:
        return True
    text = f"Several actions succeed on {target}, and only one can take effect. Which does?"
    answer = handler.state.gm_requests.ask(("takes effect", target), text, *sorted(options))
    return None if answer is None else options[answer] is handler


def settle_clashes(claims: Sequence[tuple[ActionHandler, Hashable | None]]) -> None:
    """Asks the GM which takes effect, where actions of different kinds change one thing. The rules give no order."""
    clashes = defaultdict(list)
    for handler, asset in claims:
        if handler.won and asset and _is_in_play(handler):
            clashes[asset].append(handler)
    for handlers in (handlers for handlers in clashes.values() if len({handler.player for handler in handlers}) > 1):
        options = {f"{handler.entry.rule.name} by {handler.realm_name}": handler for handler in handlers}
        given = [name for name, handler in options.items() if handler.ruled]
        if len(given) > 1:
            # No answer could overturn those verdicts. The GM is asked about the cell that they both write instead.
            continue
        text = f"Several actions succeed on the target of “{handlers[0].action.wording}”. Which takes effect?"
        key = ("clash", *(handler.key for handler in handlers))
        answer = handlers[0].state.gm_requests.ask(key, text, *(given or options))
        for handler in handlers:
            if answer is None:
                handler.wait("the GM, since another action has the same target")
            elif options[answer].player != handler.player:
                message = "Another action on the same target takes effect."
                handler.add_finding("lost-contest", "info", message, Verdict.FAILURE)
