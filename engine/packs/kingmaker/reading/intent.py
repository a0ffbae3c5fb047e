"""Whether a passage orders its step, leaves it out, or only names it."""

from engine.packs.kingmaker.reading.figures import site_in
from engine.packs.kingmaker.reading.passages import CHECKS, WORKS, Passage, unbracketed
from engine.packs.kingmaker.reading.step_facts import Told
from grammar.lexer.words import kinds_of, spoken

_MAY_BE_SKIPPED = ("stability", "consumption", "hex-loss", "tax-unrest")


def action_of(passage: Passage, told: Told) -> str | None:
    """A heading, or a step that the post says it leaves out, orders nothing."""
    step, opener = passage.step, next(iter(passage.parts.values()))
    denied = bool(kinds_of(unbracketed(opener)) & {"DENIES", "SKIP"}) or (told.has("SKIP") and len(told.words) < 12)
    if step == "festival" and not told.has("CURRENCY", "STAT") and "special" not in (word.key for word in told.words):
        # A joust or a feast that costs nothing and rolls no Stability is story.
        return "event" if passage.phase == "events" else None
    if step in ("skip", "keep-labor", "waiver") or told.checks:
        return step
    if step in _MAY_BE_SKIPPED and (denied or (step == "hex-loss" and "REFUSES" in kinds_of(opener))):
        return (
            "skip"
            if told.is_idle or step != "consumption" or not told.has("PAY") or told.has("DENIES", "SKIP")
            else step
        )
    if step == "modifier":
        return step if told.named("percent", "effect") or told.has("PENALTY", "BONUS_WORD") else None
    if not told.is_idle or (step == "event" and told.named("number") and not denied):
        return step
    if step == "leader":
        return (
            step
            if passage.thing
            and told.has("ACTIVITY", "DEED", "WEEKS")
            and not (denied and not told.has("ACTIVITY", "FREE", "QUANTITY"))
            else None
        )
    if denied or any(word.text == "?" for word in told.words):
        return step if step == "assassin" and any(f.value < 0 or f.near("DOWN") for f in told.named("unrest")) else None
    if step in CHECKS:
        return step if told.claim is not None else None
    if step in (*WORKS, "claim"):
        plural = any(w.is_a("WORK", "BUILDING", "HEX") and w.key.endswith("s") for w in opener) and step != "build"
        return step if site_in(told.words) or told.has("QUANTITY", "A") or (step != "claim" and not plural) else None
    if step in ("consumption", "assassin", "hex-loss"):
        return step if told.figures or told.has("PAY", "DOWN", "A") else None
    return step if step in ("edict", "leadership", "event", "items") and len(spoken(told.words)) > 4 else None
