"""Orders in sentences, and the readings that the GM is asked about."""

import pytest

from engine.pack_loading import load_pack
from grammar.prose.mentions import Mention
from grammar.tagged.reader import read_lines, read_post
from tests.support.cases import CASES
from tests.support.games import turn
from thread_reader import check_post
from thread_reader.forums.markup import as_html, body_of
from training.examples import examples

VOCABULARY = load_pack("mw-alpha").vocabulary
FOUR = [
    "[Military] Recruit a unit",
    "[Industry] Hoard treasure",
    "[Diplomacy] Attend the fair",
    "[Faith] Convert 9 - 13",
]


def scored(text, **scores):
    """Reads a post in which tagged lines are sure, and other lines have the score of their action or none at all."""

    def scorer(option, features):
        action = option.action if isinstance(option, Mention) else option.kind
        is_taken = "beside: an order" in features.names
        return 9 if "firm" in features.groups else -9 if is_taken else scores.get(action.id.replace("-", "_"), -9)

    return read_lines(body_of(as_html(text)), VOCABULARY, scorer)


def test_each_order_in_a_paragraph_gets_its_own_target_and_total():
    line = (
        "Our merchants buy out trading post 2 in region 14, and we recruit a unit. "
        "The priests try to convert the holy site in region 9. It comes to 11, a failure."
    )
    actions = read_post(body_of(as_html(turn(line))), VOCABULARY).actions
    assert [(a.id, a.region, a.slot, a.claimed_total) for a in actions] == [
        ("buyout", "14", 2, None),
        ("recruit-unit", None, None, None),
        ("convert", "9", None, 11),
    ]
    assert {action.text for action in actions} == {line}
    assert (actions[1].clause, actions[1].wording) == ("and we recruit a unit.", "we recruit a unit")


def test_a_clause_that_is_no_order_stays_with_the_order_before_it():
    (action,) = scored("We buy out TP 1 in region 4, spending a treasure, and get 15.", buyout=5).actions
    assert (action.id, action.claimed_total, [bonus.source for bonus in action.bonuses]) == ("buyout", 15, ["treasure"])


@pytest.mark.parametrize(
    ("score", "counted", "unsure", "unread"), [(5, 5, 0, 0), (0.5, 5, 1, 0), (-0.5, 4, 0, 1), (-5, 4, 0, 0)]
)
def test_a_close_call_is_asked_about_whichever_way_it_falls(score, counted, unsure, unread):
    reading = scored("\n".join([*FOUR, "", "The duke sacks the city in region 3."]), sack=score)
    assert (len(reading.actions), sum(a.is_unsure for a in reading.actions)) == (counted, unsure)
    assert [passage.likeliest for passage in reading.unread] == [
        ("sack", "The duke sacks the city in region 3.")
    ] * unread


def test_a_less_likely_line_is_asked_about_only_while_the_turn_has_room():
    line = "The duke sacks the city in region 3."
    assert scored("\n".join([*FOUR, "", line]), sack=-2).unread
    assert not scored("\n".join([*FOUR, FOUR[0], "", line]), sack=-2).unread


def test_two_readings_of_one_clause_that_score_alike_are_asked_about():
    (action,) = scored("We put an end to the unrest in region 3.", stabilize=5, suppress_unrest=4.5).actions
    assert (action.id, action.is_unsure, action.guess) == ("stabilize", True, "it may instead mean “Suppress Unrest”")


@pytest.mark.parametrize("more", ["", " The priests are busy too.", "\nThe priests are busy too."])
def test_a_short_turn_in_sentences_is_asked_about_once_if_it_says_more_than_its_orders(more):
    text = f"The queen recruits a unit. Her steward hoards a treasure.{more}"
    reading = scored(text, recruit_unit=9, hoard_treasure=9)
    assert [action.is_unsure for action in reading.actions] == [False, bool(more)]


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_line_that_is_tagged_like_the_actions_beside_it_is_asked_about_whatever_its_score(at):
    lines = ["Military: Recruit a unit", "Industry: Hoard treasure"]
    lines.insert(at, "Faith: The geese are told nothing")
    assert [passage.text for passage in scored("\n".join(lines)).unread] == [lines[at]]


def test_the_next_number_of_the_list_is_asked_about_whatever_its_score():
    reading = scored("1. [Military] Recruit a unit\n2. Shuffle the ministers about")
    assert [passage.text for passage in reading.unread] == ["2. Shuffle the ministers about"]


@pytest.mark.parametrize(("others", "units"), [(3, 2), (4, 1)])
def test_two_units_are_two_actions_if_the_turn_has_room(others, units):
    reading = scored("\n".join([*FOUR[-others:], "", "The marshal recruits two units."]), recruit_unit=9)
    assert len(reading.actions) == others + units


def test_the_fit_can_find_the_orders_of_the_case_book():
    quoted = [case for case in CASES if case.orders and not case.is_misread][::20]
    assert [case.name for case in quoted if not any(any(example.answers) for example in examples(case))] == []


def test_a_tagged_line_that_is_not_counted_is_asked_about_while_the_turn_has_room():
    def scorer(option, features):
        return 9 if "Recruit" in option.segment.text else -9

    text = "[Military] Recruit a unit\nIt was overdue.\n[Faith] Convert 9 - 13"
    reading = read_lines(body_of(as_html(text)), VOCABULARY, scorer)
    assert [passage.text for passage in reading.unread] == ["[Faith] Convert 9 - 13"]


def test_a_special_action_that_only_a_verb_names_is_asked_about_unless_the_score_settles_it():
    line = "Faith - Organize the Way of Reeds"
    posts = (line, turn(line, scores="Diplomacy 1, Military 1, Industry 1, Faith 6, Intrigue 1"))
    unknown, known = (read_post(body_of(as_html(text)), VOCABULARY).actions[0] for text in posts)
    assert (unknown.id, unknown.is_unsure, known.id, known.is_unsure) == ("other", True, "organize-faith", False)


@pytest.mark.parametrize(("score", "verdict"), [(9, "invalid"), (1.5, "gm-decides")])
def test_an_order_in_plain_words_is_not_voided_on_a_narrow_reading(monkeypatch, score, verdict):
    def scorer(mention, features):
        return score if mention.action.id == "build" else -9

    monkeypatch.setattr("grammar.prose.reader.by_weights", lambda model: scorer)
    report = check_post("Dark Age. Wealth 0, food 0.\nWe build a Mine.", "fable")
    assert [action["verdict"] for action in report["actions"]] == [verdict]
    assert not [f for f in report["findings"] if f["code"] == "reading-guessed" and f["severity"] != "info"]


def test_a_tier_that_is_the_lists_next_number_does_not_cut_the_line():
    line = "4. [Industry 5] Create a Trading Post in region 21"
    assert [action.text for action in read_post(body_of(as_html(line)), VOCABULARY).actions] == [line]


def test_flavour_under_another_attribute_is_asked_about_and_not_held_against_the_player():
    (action,) = scored("At last the elders hold the Feast of Eels (Faith), and all go home.", event=5).actions
    assert (action.id, action.attribute, action.is_unsure) == ("other", "faith", True)


@pytest.mark.parametrize(("score", "asked"), [(-0.5, True), (-3, False)])
def test_a_tagged_line_that_nearly_names_an_action_is_asked_about(score, asked):
    def scorer(option, features):
        return score if "unnamed action" in features.groups else 9

    (action,) = read_lines(body_of(as_html("[Industry] Fill another chest")), VOCABULARY, scorer).actions
    assert (action.id, action.is_unsure) == ("other", asked)


def test_a_check_in_a_sentence_that_also_states_facts_is_asked_about(monkeypatch):
    monkeypatch.setattr("grammar.prose.reader.by_weights", lambda model: lambda mention, features: -9)
    report = check_post("We have an Oracle, and it looks into Oxley for us: d20+3 = 17.", "birthright")
    assert "unread-line" in [finding["code"] for finding in report["findings"]]
