"""What holds for any round of MW Alpha, tried on generated turns with the GM's dice fixed by their labels."""

import json
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.evidence.copies import PageCopy
from engine.rulings import Ruling
from tests.support.rulebook import Case, Play, told

REALMS = {"Ann": "Amber", "Bo": "Birch", "Cy": "Cedar"}
HOMES = {"Ann": (1, 2), "Bo": (3, 4), "Cy": (5, 6)}
WORLD = """\
before realms
  Player | Realm | Title | Dip | Mil | Ind | Fai | Int | Capital | Treasure | Units | Navy | Techs | Embassies
  Ann    | Amber | none  | 4   | 7   | 5   | 4   | 4   | 1       | 4        | 7     | 0    | none  | Birch, Cedar
  Bo     | Birch | none  | 4   | 5   | 3   | 4   | 6   | 3       | 1        | 6     | 0    | none  | Amber, Cedar
  Cy     | Cedar | none  | 4   | 3   | 6   | 4   | 4   | 5       | 0        | 4     | 0    | none  | Amber, Birch
before regions
  Region | Owner | Kind      | Unrest | Posts | TP 1  | TP 2  | Borders
  1      | Amber | populated | stable | 2     | Amber | Amber | 2, 6 hill
  2      | Amber | populated | stable | 2     | Amber | open  | 1, 3
  3      | Birch | populated | stable | 2     | Birch | Amber | 2, 4
  4      | Birch | populated | stable | 2     | Birch | open  | 3, 5 river
  5      | Cedar | populated | stable | 2     | Cedar | open  | 4 river, 6
  6      | Cedar | populated | stable | 2     | Cedar | Birch | 5, 1 hill
"""
# Shrinking a failure would replay hundreds of rounds.
quick = settings(max_examples=30, derandomize=True, deadline=None, database=None, phases=[Phase.generate])


def line(template, *parts):
    return st.builds(template.format, *parts)


def turn(player):
    home = st.sampled_from(HOMES[player])
    abroad = st.sampled_from([n for n in range(1, 7) if n not in HOMES[player]])
    count, slot = st.integers(1, 5), st.integers(1, 2)
    # No two players tie, since a tie between rivals is left undecided for the GM.
    total = st.sampled_from(range(11 + list(REALMS).index(player), 16, len(REALMS)))
    extra = st.sampled_from(["", ", Reckless Attack", ", Skirmishing", ", spending 1 treasure", ". Offer a duel"])
    action = st.one_of(
        line("[Military] Attack region {} with {} units{}", abroad, count, extra),
        line("[Military] Defend region {} with {} units{}", home, count, extra),
        line("[Military] Intercept in region {} with {} units", home, count),
        line("[Industry] Buyout TP {} in region {} - {}", slot, st.integers(2, 5), total),
        line("[Intrigue] Raid TP {} in region {} - {}", slot, abroad, total),
        st.sampled_from(["[Military] Recruit a unit", "[Industry] Hoard treasure"]),
    )
    return st.lists(action, min_size=2, max_size=4)


turns = st.fixed_dictionaries({player: turn(player) for player in REALMS})
seeds = st.integers(0, 999)


def start(lines, order):
    posts = (f"post {p}\n" + "".join(f"  {n}. {text}\n" for n, text in enumerate(lines[p], 1)) for p in order)
    case = Case("mw-alpha", "generated", WORLD + "".join(posts))
    play = Play(case)
    return play, play.round(case.rounds[0])


def played(lines, order, seed):
    """The round once the GM has made every roll and answered every question."""
    play, judged = start(lines, order)
    while judged.rolls_owed or judged.questions:
        given = [("answer", q.code, max(q.options)) for q in judged.questions]
        for roll in judged.rolls_owed:
            dice, (count, sides) = Random(f"{seed} {roll.label}"), map(int, roll.dice.split("d"))
            total = sum(dice.randint(1, sides) for _ in range(count)) + roll.modifier
            given.append(
                ("roll", roll.code, json.dumps({"dice": roll.dice, "modifier": roll.modifier, "total": total}))
            )
        assert not {code for _, code, _ in given} & {ruling.code for ruling in play.rulings}
        for kind, code, value in given:
            play.rulings.append(Ruling(len(play.rulings) + 1, 1, kind, "Gm", "a test", code=code, value=value))
        judged = play.judge()
    findings = (*judged.findings, *(finding for turn in judged.turns for finding in turn.findings))
    assert not [finding.message for finding in findings if finding.code == "check-failed"]
    return judged


def result(judged):
    changes = judged.closing.changes_since(judged.opening)
    return (
        {turn.player: [action.verdict for action in turn.actions] for turn in judged.turns},
        {(change.table, change.key, change.column): change.after.value for change in changes},
        sorted(told(judged)),
    )


@quick
@given(turns, st.permutations(list(REALMS)).filter(lambda order: order != list(REALMS)), seeds)
def test_the_result_does_not_depend_on_the_order_of_posting(lines, order, seed):
    assert result(played(lines, order, seed)) == result(played(lines, REALMS, seed))


def reported(judged, player, name, field):
    text = Play(Case("mw-alpha", "", "")).pack.news[name]["text"]
    return sum(int(n.values[field]) for n in judged.news if n.pattern == text and n.values["realm"] == REALMS[player])


def successes(turn, action):
    return [a for a in turn.actions if a.entry.action.id == action and a.verdict in ("success", "great-success")]


@quick
@given(turns, seeds)
def test_units_treasure_and_posts_change_only_by_a_rule_that_says_so(lines, seed):
    judged = played(lines, REALMS, seed)
    for turn in judged.turns:
        player = turn.player
        before, after = (ledger.row("realms", player) for ledger in (judged.opening, judged.closing))
        lost = sum(reported(judged, player, why, "lost") for why in ("battle-losses", "march-losses", "excess-units"))
        assert after.number("units") == before.number("units") + len(successes(turn, "recruit-unit")) - lost

        sums = (made for news in judged.news for made in news.sums if made.label.endswith(REALMS[player]))
        parts = [made.parts for made in sums] + [a.roll.parts for a in turn.actions if a.verdict != "invalid"]
        spent = sum(dict(each).get("treasure", 0) for each in parts)
        gained = len(successes(turn, "hoard-treasure")) + reported(judged, player, "income", "treasure")
        capped = reported(judged, player, "excess-treasure", "lost")
        assert spent <= before.number("treasure")
        assert after.number("treasure") == before.number("treasure") + gained - spent - capped

    won = {
        (a.entry.action.region, f"post_{a.entry.action.slot}"): turn.player
        for turn in judged.turns
        for a in (*successes(turn, "buyout"), *successes(turn, "raid"))
    }
    for region in judged.opening.rows("regions"):
        after = judged.closing.row("regions", region.name)
        assert after.number("posts") == region.number("posts")
        for column in ("post_1", "post_2"):
            assert after.text(column) == won.get((region.name, column), region.text(column))


BATTLE = {
    "Ann": ["[Military] Attack region 4 with 3 units"],
    "Bo": ["[Military] Defend region 4 with 4 units"],
    "Cy": ["[Military] Assist Amber's attack on region 4 with 2 units"],
}


def test_a_battles_codes_last_when_an_ally_is_ruled_out_of_it():
    play, judged = start(BATTLE, REALMS)
    (border,) = judged.questions
    play.rule(f"answer {border.text} = {border.options[0]}")
    codes = {roll.code for roll in play.judge().rolls_owed}
    play.rule("verdict Ann 1 = invalid")
    assert len(codes) == 4
    assert {roll.code for roll in play.judge().rolls_owed} == codes


def test_no_region_falls_while_a_page_of_the_round_is_missing(monkeypatch):
    play, judged = start(BATTLE, ["Ann"])
    assert judged.closing.row("regions", "4").text("owner") == "Ann"
    whole = PageCopy
    monkeypatch.setattr("tests.support.rulebook.PageCopy", lambda thread, _, __, *rest: whole(thread, 1, 2, *rest))
    play.posts["actions"].pop()
    play.rulings.append(Ruling(1, 1, "deadline", "Gm", "a test", value=play.now.isoformat()))
    judged = play.judge()
    assert judged.closing.row("regions", "4").text("owner") is None
    assert ["page 2" in question.text for question in judged.questions] == [True]
