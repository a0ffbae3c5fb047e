import pytest

from grammar.notices.requests import Request, read_request


@pytest.mark.parametrize(
    ("deadline", "last"),
    [
        ("Rounds 4-6", 6),
        ("round 4 to round 7", 7),
        ("the end of Round Five", 5),
        ("3 rounds", 6),
        ("next round", 5),
        ("9", 9),
        ("until further notice", None),
    ],
)
def test_the_last_round_of_a_request_posted_in_round_4(deadline, last):
    assert Request("A task", deadline=deadline).last_round(4) == last


def test_terms_are_read_from_brackets_and_from_lines():
    lines = ["[Task] Mend the Mole: repair the city by round 6.", "(Reward: 1 Favor; Penalty: -1 rank)", "For: Amber"]
    goal = "repair the city by round 6"
    assert read_request(lines) == Request("Mend the Mole", goal, "1 Favor", "-1 rank", "by round 6", "Amber")
