"""Tells whether a passage orders its step, leaves it out, or only names it."""

from engine.packs.kingmaker.reading.figures import site_in
from engine.packs.kingmaker.reading.passages import CHECKS, WORKS, StepPassage, unbracketed
from engine.packs.kingmaker.reading.step_facts import StepFacts
from grammar.lexer.words import has_kind

_MAY_BE_SKIPPED = ("stability", "consumption", "hex-loss", "tax-unrest")


def action_of(passage: StepPassage, facts: StepFacts) -> str | None:
    """Returns the id of the action that a passage orders: its step, "skip", or None for a heading or story."""
    step, first_part = passage.step, next(iter(passage.parts.values()))
    denied = has_kind(unbracketed(first_part), "DENIES", "SKIP") or (facts.has("SKIP") and len(facts.words) < 12)
    if step == "festival" and not facts.has("CURRENCY", "STAT") and not facts.has_word("special"):
        # A joust or a feast that costs nothing and rolls no Stability is story.
        return "event" if passage.phase == "events" else None
    if step in ("skip", "keep-labor", "waiver") or facts.checks:
        return step
    if step in _MAY_BE_SKIPPED and (denied or (step == "hex-loss" and has_kind(first_part, "REFUSES"))):
        is_paid = step == "consumption" and facts.has("PAY") and not (facts.is_empty or facts.has("DENIES", "SKIP"))
        return step if is_paid else "skip"
    if step == "modifier":
        return step if facts.named("percent", "effect") or facts.has("PENALTY", "BONUS_WORD") else None
    if not facts.is_empty or (step == "event" and facts.named("number") and not denied):
        return step
    if step == "leader":
        rests = denied and not facts.has("ACTIVITY", "FREE", "QUANTITY")
        return step if passage.thing and facts.has("ACTIVITY", "ACTION_WORD", "WEEKS") and not rests else None
    if denied or any(word.text == "?" for word in facts.words):
        lowers_unrest = any(f.value < 0 or f.near("DOWN") for f in facts.named("unrest"))
        return step if step == "assassin" and lowers_unrest else None
    if step in CHECKS:
        return step if facts.claim is not None else None
    if step in (*WORKS, "claim"):
        plural = any(w.is_a("WORK", "BUILDING", "HEX") and w.key.endswith("s") for w in first_part) and step != "build"
        return step if site_in(facts.words) or facts.has("QUANTITY", "A") or (step != "claim" and not plural) else None
    if step in ("consumption", "assassin", "hex-loss"):
        return step if facts.figures or facts.has("PAY", "DOWN", "A") else None
    return step if step in ("edict", "leadership", "event", "items") and len(facts.letter_words) > 4 else None
