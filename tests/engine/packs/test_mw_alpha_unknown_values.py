"""A value that a round makes unknown reaches the GM's queue."""

from tests.support.rulebook import Case, Play

_TABLES = "before realms\n  Player | Realm | Dip | Mil | Ind | Fai | Int\n  Ann | Amber | 4 | 4 | 5 | 4 | 4\n"


def unknown_after(line):
    case = Case("mw-alpha", "", f"{_TABLES}post Ann\n  1. [Diplomacy] Host a feast\n  {line}\n")
    findings = Play(case).round(case.rounds[0]).findings
    return [finding.message for finding in findings if finding.code == "value-unknown" and finding.needs_gm]


def test_scores_that_an_heir_lacks_are_pointed_to():
    (message,) = unknown_after("New ruler next round: Duke Perrin")
    assert "Amber" in message and "Diplomacy, Military, Industry, Faith and Intrigue" in message
    assert unknown_after("New ruler next round: D2 M3 E3 F4 I4") == []
