"""Reads the DCs that an order gives."""

from engine.packs.birthright.reading.clause import Clause


def base_dc(clause: Clause) -> int | None:
    """Returns the 10 of "base DC 10", "10 base", "DC (10 + 2)" or "DC 10 + 2 = 12"."""
    if (named := clause.figure("base_dc")) and named.value:
        return named.value
    words = clause.words
    before = [at - 1 for at, word in enumerate(words) if word.key == "base" and clause.is_at(at - 1, "QUANTITY")]
    sums = (at for at in clause.where("OPEN", "EQUALS") if words[max(0, at - 2)].key == "dc")
    opened = [at + 1 for at in sums if clause.is_at(at + 1, "QUANTITY") and clause.is_at(at + 2, "PLUS")]
    summed = [f.value for f in clause.figures_about("dc") if clause.is_at(f.end, "PLUS") and clause.has("EQUALS")]
    return next(iter([words[at].value for at in before + opened] + summed), None)


def final_dc(clause: Clause) -> int | None:
    """Returns the DC that the post ends on, after any arithmetic."""
    figures = [f for f in clause.figures_about("dc", "base_dc") if not clause.is_at(f.end - 2, "PLUS", "MINUS")]
    if not figures:
        return None
    last, dice = figures[-1], next(iter(clause.where("THROW")), 0)
    end = next((f.start for f in clause.figures_about("roll") if f.start > last.start), len(clause.words))
    end = min(end, dice) if dice > last.end else end
    results = (at + 1 for at in clause.where("EQUALS", "ARROW", "TOTAL_OF") if last.end <= at < end)
    if totals := [at for at in results if clause.is_at(at, "QUANTITY") and not clause.is_at(at + 1, "PLUS", "GAUGE")]:
        return clause.words[totals[-1]].value
    return None if last.about == "base_dc" or clause.is_at(last.end, "PLUS") else last.to or last.value
