"""How the closer words a piece of news, which the summary gives with all its figures."""

from collections.abc import Iterable, Mapping
from functools import cache

from engine.rules.pack import Pack
from engine.verdicts.results import News
from grammar.inflection import listed
from reports.closer.action_sentences import predicate, predicate_of
from reports.sentences import in_sentence


@cache
def _entries(pack: Pack) -> dict[str, Mapping[str, str]]:
    entries: dict[str, Mapping[str, str]] = {
        rule.sentences[verdict]: {**rule.sentences, "closer": rule.sentences[key]}
        for rule in pack.actions.values()
        for verdict, key in (("success", "closer"), ("failure", "closer-failure"), ("pending", "closer-pending"))
        if key in rule.sentences
    }
    return entries | {each[key]: each for each in pack.news.values() for key in ("text", "without_sums") if key in each}


def entry_for(news: News, pack: Pack) -> Mapping[str, str]:
    """Returns what the pack says about this kind of news."""
    return _entries(pack).get(news.pattern, {})


def unset_timers(news: Iterable[News], pack: Pack) -> list[str]:
    """Returns the choices that would give these warnings a round in which they fall due."""
    timers = (entry_for(each, pack).get("timer") for each in news)
    return sorted({timer for timer in timers if timer and not int(pack.chosen(timer))})


def _losses(lost: str, had: str, noun: str) -> str:
    if lost in ("0", "none"):
        return f"no {noun}"
    if lost != had:
        return f"{lost} of its {had} {noun}"
    return {"1": "its only unit", "2": "both its units"}.get(had, f"all its {had} {noun}")


def worded(news: News, pack: Pack, round_: int) -> tuple[str, dict[str, str]]:
    """Returns the pattern and the values of the closer's sentence. A countdown that the game keeps adds its round."""
    entry, values = entry_for(news, pack), dict(news.values)
    pattern = entry.get("closer", news.pattern)
    if values.get("since") == str(round_):
        pattern = entry.get("fresh", pattern)
    asides = {name: listed(map(in_sentence, items)) for name, items in news.asides.items() if items}
    pattern = " ".join((pattern, *(entry[name] for name in asides if name in entry)))
    if "since" in values and (rounds := int(pack.chosen(entry.get("timer", "")) or 0)):
        due = int(values["since"]) + rounds
        pattern += " " + (entry["due"] if due > round_ else "Its time ran out with round {due}. {gm:what follows}")
        values["due"] = str(due)
    for noun in values.keys() & {"units", "troops"} if "lost" in values else ():
        values["losses"] = _losses(values["lost"], values[noun].removeprefix("its "), noun)
    does = predicate_of(values["leader"], asides["deed"]) if "deed" in asides else predicate(values.get("deed", ""))
    return pattern, values | {name: text for name, text in asides.items() if name in entry} | {"does": does}
