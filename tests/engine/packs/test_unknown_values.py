import pytest

from tests.support.rulebook import Case, Play

WAR = """
before realms
  Player | Empire | Units
  Ann    | Orle   | 3
  Bo     | Vane   | 1
before towns
  Empire | Town  | Garrison
  Bo     | Fenby | Archers
post Ann
  We attack Fenby.
"""
DECIDED = "gm\n  verdict Ann 1 = success\n  answer Did Orle lose = no\n  answer Did Vane lose = "
SEASON = """
before realms
  Player | Domain | GB | RP
  Ann    | Tarn   | 60 | 20
post Ann
  Build a stone bridge in Wexley (6 GB)
"""


def unknown(pack, text):
    case = Case(pack, "", text)
    judged = Play(case).round(case.rounds[0])
    return [finding.message for finding in judged.findings if finding.code == "value-unknown" and finding.needs_gm]


def test_values_that_stay_unknown_once_all_is_decided_are_in_the_queue():
    [message] = unknown("fable", WAR + DECIDED + "yes\n")
    assert "Units of Vane (Empires); Garrison of Vane, Fenby (Towns)." in message


@pytest.mark.parametrize(("pack", "text"), [("fable", WAR), ("fable", WAR + DECIDED + "no\n"), ("birthright", SEASON)])
def test_nothing_is_said_of_what_is_still_open_or_known_or_cleared_each_round(pack, text):
    assert unknown(pack, text) == []
