"""Reads what a post says outside its orders: of its means, its battles, its first population and a new ruler."""

from collections.abc import Iterator, Sequence

from engine.packs.norbayne.ids import ActionId, Attribute
from engine.packs.norbayne.orders import BattleAccount, Census, Remarks
from engine.packs.norbayne.reading.changes import read_changes
from engine.packs.norbayne.reading.parsed_line import ParsedLine, parse_line
from engine.packs.norbayne.reading.succession import read_succession
from grammar.lexer.vocabulary import Vocabulary
from grammar.lines.abdication import announced_abdication
from grammar.reading import Mention, Reading, Role

_KINDS = ("land", "underground", "polar")


def _census(line: ParsedLine) -> Census:
    # A figure with more after it is only the first of the dice's faces.
    totals = (
        p
        for p in line.phrases_of("pips")
        if not (line.is_at(p.end, "COMMA", "PLUS") and line.is_at(p.end + 1, "SCORE"))
    )
    return Census(
        line.sites,
        kinds=frozenset(filter(line.has_cue, _KINDS)),
        is_new=line.has_cue("new-region"),
        people=max((word.value for word in line.words if word.is_a("QUANTITY")), default=0),
        dice=next((word.key for word in line.words if word.is_a("DICE") and word.key.endswith("d10")), None),
        pips=next((phrase.parts[-1][1].value for phrase in totals), None),
    )


def _margin(line: ParsedLine) -> int | None:
    """Returns the margin of a battle, from its two totals or from "we lose by 7"."""
    if totals := line.totals:
        return abs(totals[0] - totals[1])
    counts = {troops.at for troops in line.troops}
    return next((p.parts[-1][1].value for p in line.phrases_of("margin") if p.end - 1 not in counts), None)


def _battles(lines: Sequence[ParsedLine], armies: Sequence[int]) -> Iterator[BattleAccount]:
    """Yields the player's accounts of battles. The losses follow the margin, on its line or the next."""
    for before, line in zip((None, *lines), lines, strict=False):
        verbs = line.where("LOSE")
        losses = [troops.units for troops in line.troops if any(abs(troops.at - n) <= 3 for n in verbs)]
        margin = (_margin(line) or (_margin(before) if before else None)) if losses else None
        if margin and not line.has_cue("decay", "conditional"):
            is_defeat = line.has_cue("we-lost") and not (line.has_cue("all") or max(losses) in armies)
            yield BattleAccount(margin, max(losses), is_defeat, line.has_cue("extras"))


def _absent_ruler_bonuses(line: ParsedLine) -> Iterator[int]:
    is_excused = line.has_cue("ruler-leads", "foreign", "assist", "halved") or line.has("SLASH")
    if line.has_cue("ruler-away") and line.has("DICE") and not is_excused:
        terms = zip(line.words, line.words[1:], line.words[2:], strict=False)
        yield from (term.value for sign, term, of in terms if sign.is_a("PLUS") and of.attribute == Attribute.MILITARY)


def _decay(line: ParsedLine) -> Iterator[tuple[int, int]]:
    """Yields the 10 and the 3 of "from 10 units to 3" or "10 units, less 7, leaves 3", for the capital's decay."""
    figures = line.where("QUANTITY")
    if line.has_cue("decay") and not line.has_cue("not-capital") and len(figures) > 1 and line.troops:
        sign, left = line.words[figures[-1] - 1 : figures[-1] + 1]
        if sign.is_a("ARROW") or sign.key == "to" or line.has_cue("remain"):
            yield max(troops.units for troops in line.troops), left.value


def _only_wants(line: ParsedLine) -> bool:
    return line.has_cue("necessity") and line.has_cue("imports") and not line.has_cue("secured")


def _gives_notice(line: ParsedLine) -> bool:
    """Returns whether a line says, with no condition, that the ruler leaves as this round ends."""
    is_firm = line.has_cue("round-ends") and not (line.has_cue("supposes") or line.has("DENIES", "NOT"))
    return is_firm and bool(announced_abdication([line.text]))


def read_remarks(reading: Reading, vocabulary: Vocabulary) -> Remarks:
    lines = [parse_line(passage.text, vocabulary) for passage in reading.passages]
    others = [parse_line(p.text, vocabulary) for p in reading.passages if p.role not in (Role.ACTION, Role.DETAIL)]
    said, denied = {cue for line in lines for cue in line.cues}, {cue for line in lines for cue in line.denied}
    fights = [action for action in reading.actions if action.id in (ActionId.ATTACK, ActionId.DEFEND)]
    armies = [sum(troops.units for troops in parse_line(each.own_text, vocabulary).troops) for each in fights]
    # A roll in an order to attack or defend is checked with that order.
    of_fights = {text for fight in fights for text in (fight.text, *fight.more)}
    seizes = any(line.has_cue("seizes") and not line.has_cue("conditional") for line in lines)
    admits = any(ln.has_cue("forgot") or (ln.denies("notice") and ln.has_cue("past", "succession")) for ln in others)
    score_sets, dice = read_succession(others, reading.passages, vocabulary)
    return Remarks(
        asides=tuple(Mention(line.text) for line in lines if not (line.has("DENIES") or line.has_cue("refuses"))),
        changes=tuple(read_changes(reading, vocabulary)),
        has_vassals="vassal" in said,
        has_other_regions="not-capital" in said,
        region_kinds=tuple(kind for kind in _KINDS if kind in said),
        detached=tuple(line.sites for line in lines if line.denies("adjacent") or line.has_cue("apart")),
        has_expanded_limits="expanded" in said,
        has_wood=any(line.has_cue("wood") and not _only_wants(line) for line in lines),
        lacks_wood="wood" in denied,
        has_flight="flight" in said,
        lacks_flight=bool(denied & {"flight", "technology"}),
        has_agents=any(line.has_cue("agents") for line in others),
        schools=tuple(school for line in others if (school := line.school)),
        lacks_school_or_people=bool(denied & {"school", "people"}),
        is_founding="new-region" in said and bool(said & {"first-ruler", "rolled"}),
        censuses=tuple(_census(line) for line in others if line.has("POPULATION")),
        recalls_earlier_round="past" in said,
        is_invaded="invaded" not in denied and any(ln.has_cue("invaded") and not ln.has_cue("feared") for ln in lines),
        is_at_war="at-war" in said - denied,
        battles=tuple(_battles(lines, armies)),
        annexes_after_one_win=seizes and "first-win" in said and "second-win" not in said,
        absent_ruler_bonuses=tuple(n for ln in lines if ln.text not in of_fights for n in _absent_ruler_bonuses(ln)),
        decays=tuple(counts for line in lines for counts in _decay(line)),
        notes_highest_score=any(line.has_cue("capped") and line.has("ATTRIBUTE", "PLUS") for line in others),
        score_sets=tuple(tuple(scores.items()) for scores in score_sets),
        ruler_dice=tuple(map(tuple, dice)),
        hides_rerolls="reroll" in said and "rerolled" not in said,
        is_first_ruler="first-ruler" in said,
        has_succession="succession" in said,
        abdication=announced_abdication(line.text for line in lines),
        gives_notice=any(_gives_notice(parse_line(line.text, vocabulary)) for line in reading.non_actions),
        heir_is_child="child" in said - denied,
        heir_is_unrelated="unrelated" in said,
        admits_no_notice=admits and "succession" in said and "former-scores" not in said,
    )
