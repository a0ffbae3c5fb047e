"""What the players are told, and what the GM is asked, where a secret changes an open result."""

import pytest

from engine.ledger.sheets import Sheet
from reports.gm.rolls import rolls_report
from reports.public import public_view
from tests.support.replays import Replay
from tests.support.rulebook import BOOK, Case, closer_lines, in_public

WORLD = (BOOK / "mw-alpha" / "three-realms.world").read_text("utf-8") + (
    "before technologies\n  Technology | Bonus | Applies to\n  Iron Blades | 2 | battle\n  Locks | 1 | resist Raid\n"
    "  Abacus | 1 | Buyout\n"
    "before realms\n  Player | Technologies\n  Cy | Iron Blades, Locks, Abacus\n"
)
WAR = [
    ("post", "Ann", ["[Military] Attack region 3 with 3 units"]),
    ("post", "Bo", ["[Military] Defend region 3 with 3 units"]),
]


def after_a_secret(secret, *more):
    case = Case("mw-alpha", "", WORLD)
    play = Replay(case)
    stub = ("post", "Ann", ["[Intrigue] Secret Action"])
    play.round([*case.rounds[0], stub, ("gm", "", [f"secret Ann 1 = {secret}", "roll Cedar = 2", *more])])
    return play


def fight(play, attacker, defender):
    play.round(WAR)
    while owed := play.judge().rolls_owed:
        for roll in owed:
            battle = attacker if roll.label.endswith("Amber") else defender
            play.rule(f"roll {roll.label} = {battle if roll.label.startswith('Battle') else 7}")
    return play.judge()


def for_the_gm(judged):
    return " ".join(f.message for turn in judged.turns for f in turn.findings if f.code == "secret-shows")


def test_a_bonus_that_changes_only_a_margin_raises_no_question():
    secretive = fight(after_a_secret("Steal Iron Blades from Cedar - 19"), 15, 11)
    plain = fight(after_a_secret("Steal Iron Blades from Cedar - 2"), 15, 11)
    assert [news.text for news in secretive.news] != [news.text for news in plain.news]
    assert (secretive.questions, closer_lines(secretive)) == ([], closer_lines(plain))


def test_a_battle_that_a_secret_wins_is_one_question_and_is_published_with_no_margin():
    play = after_a_secret("Steal Iron Blades from Cedar - 19")
    judged = fight(play, 10, 12)
    assert len(judged.questions) == 1 and "defeats" not in " ".join(closer_lines(judged))
    play.rule("answer Amber defeats Birch in region 3 = publish")
    lines = closer_lines(play.judge())
    assert "Amber defeats Birch in the battle of region 3." in lines and "Iron Blades" not in " ".join(lines)
    assert public_view(play.judge()).closing.row("regions", "3").text("owner") == "Ann"


def test_a_roll_to_post_has_only_the_modifier_that_players_know():
    play = after_a_secret("Steal Locks from Cedar - 19")
    judged = play.round([("post", "Bo", ["[Intrigue] Raid TP 1 in region 1 - 20"])])
    assert ([roll.modifier for roll in judged.rolls_owed], "]2d6+6[" in rolls_report(judged, True)["post"]) == (
        [7],
        True,
    )


def test_a_special_that_was_spent_in_secret_is_told_only_to_the_gm():
    play = after_a_secret("Assassinate the ruler of Cedar - 19")
    judged = play.round([("post", "Ann", ["[Intrigue] Assassinate Sir Tam - 19"])])
    assert judged.turns[0].actions[0].verdict == "invalid" and "is invalid" in for_the_gm(judged)
    assert public_view(judged).turns[0].actions[0].verdict is None
    play.rule("answer something is hidden = publish")
    assert public_view(play.judge()).turns[0].actions[0].verdict == "invalid"
    assert not [line for line in in_public(play.judge()) if "special" in line]


def test_the_gm_hears_of_a_total_that_rests_on_a_secret():
    play = after_a_secret("Steal Abacus from Cedar - 19")
    judged = play.round([("post", "Ann", ["[Industry] Buyout TP 1 in region 4: 2d6+6 = 15"])])
    assert "a total of 15, and not 16" in for_the_gm(judged)


def test_a_later_sheet_does_not_bring_a_secret_gain_to_light():
    play = after_a_secret("Steal Locks from Cedar - 19")
    cells = {"player": "Ann", "technologies": ("Sailing", "Locks", "Writing")}
    play.sheets.append(Sheet(2, "next", "realms", [cells], whole=False))
    judged = play.round([("post", "Bo", ["[Military] Recruit a unit"])])
    assert public_view(judged).opening.row("realms", "Ann").items("technologies") == ["Sailing", "Writing"]


@pytest.mark.parametrize("total", [11, 12])
def test_no_note_sets_a_regents_own_figures_against_those_without_his_secret(total):
    play = Replay(Case("birthright", "", ""))
    orders = ["Build a stone bridge (6 GB)", "[private=Gm]Build a Smuggling Network (5 GB)[/private]"]
    first = play.round(
        [("before", "realms", ["Player | GB", "Ann | 30"]), ("post", "Ann", [*orders, f"Costs: {total} GB"])]
    )
    second = play.round([("before", "realms", ["Player | GB", "Ann | 40"]), ("post", "Ann", ["Treasury: 40 GB"])])
    notes = [note.code for judged in (first, second) for turn in public_view(judged).turns for note in turn.notes]
    assert not {"wrong-sum", "bookkeeping-differs"} & set(notes)


def test_a_seasons_sheet_does_not_bring_secret_spending_to_light():
    play = Replay(Case("birthright", "", ""))
    orders = ["Build a bridge of wood (6 GB)", "[private=Gm]Build a Smuggling Network (5 GB)[/private]"]
    first = play.round([("before", "realms", ["Player | GB", "Ann | 30"]), ("post", "Ann", orders)])
    true, known = (ledger.row("realms", "Ann").text("left_gb") for ledger in (first.closing, first.known.closing))
    assert int(known) - int(true) == 5
    second = play.round([("before", "realms", ["Player | GB", "Ann | 40"]), ("post", "Ann", orders[:1])])
    assert public_view(second).opening.row("realms", "Ann").text("gb") == "45"


@pytest.mark.parametrize("secret", ["Buyout TP 3 in region 24", "Buyout TP 3 in region 24 - 19"])
def test_a_title_that_a_secret_may_save_lapses_as_the_players_count_and_the_gm_is_told(secret):
    posts = [f"{region} | none | 3 | Amber | Amber | {'Amber' if region < 24 else 'open'}" for region in range(20, 25)]
    tables = [
        (
            "before",
            "realms",
            ["Player | Realm | Title | Dip | Ind | Capital", "Ann | Amber | Merchant Prince | 4 | 5 | 1"],
        ),
        ("before", "regions", ["Region | Owner | Posts", "1 | Amber | 0"]),
        ("before", "regions", ["Region | Owner | Posts | TP 1 | TP 2 | TP 3", *posts]),
    ]
    feast, lost = "[Diplomacy] Host a feast", "Amber loses the title of Merchant Prince"

    def second_round(*hidden):
        play = Replay(Case("mw-alpha", "", ""))
        play.round([*tables, ("post", "Ann", [feast, *hidden])])
        return play.round([("post", "Ann", [feast])])

    plain, secretive = second_round(), second_round(f"[private=Gm][Industry] {secret}[/private]")
    assert f"{lost}." in closer_lines(plain) and closer_lines(secretive) == closer_lines(plain)
    assert secretive.closing.row("realms", "Ann").text("title") == "merchant-prince"
    assert secretive.known.has_untrue_news and not plain.known.has_untrue_news
    assert any(f"leaves it open: {lost}" in finding.message for finding in secretive.findings)
