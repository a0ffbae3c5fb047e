import pytest

from benchmarks import season as seasons
from benchmarks.rehearsal import rehearse
from benchmarks.season import Fault, Season, Size


@pytest.fixture
def season(tmp_path, monkeypatch):
    monkeypatch.setattr(seasons, "_FAULTY_TURNS", 0.5)
    season = Season(tmp_path, Size(players=8, rounds=2))
    assert list(season.play()) == [1, 2]
    return season


def test_a_small_season_has_its_faults_caught_and_no_honest_turn_accused(season):
    found = rehearse(season)
    assert len(season.faults) > 3 and found.honest_turns > 3
    assert (found.missed, found.false_alarms) == ([], [])

    planted = season.faults.pop()
    season.faults.append(imagined := Fault(3, planted.player, planted.code))
    found = rehearse(season)
    assert found.missed == [imagined] and any(planted.code in alarm for alarm in found.false_alarms)
