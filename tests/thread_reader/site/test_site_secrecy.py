"""Two games that differ only in a secret have the same site, byte for byte, and answer every draft alike."""

from random import Random

import pytest

from tests.support.forum import Forum
from tests.support.games import Table
from tests.support.known_world import HIDDEN, bring_world, checker_of, finalized, play_round, site_of
from tests.support.sheets import bring
from thread_reader.rulings import RulingMaker

OPEN = {
    "Ann": ["[Ind] Buyout TP 1 in region 2 - 15", "[Ind] Hoard treasure", "[Fai] Convert region 4 - 8"],
    "Bo": ["[Dip] Stabilize region 3 - 9", "[Ind] Hoard treasure", "[Ind] Buyout TP 1 in region 10 - 14"],
}
DRAFT = """\
[Industry] Buyout TP 2 in region 1, spending 1 treasure
[Intrigue] Steal Pottery from Amber
[Intrigue] Steal Masonry from Birch
[Military] Attack region 77 with 2 units
[Industry] Expedition to Gloomhold
Treasure: 1"""
SECRETS = {
    "a theft": {"secret": "Steal Pottery from Amber"},
    "private text": {"private": "\n[private=Gm][Ind] Hoard treasure for the zzplot[/private]"},
    "what a region holds": {"world": {"hidden": HIDDEN.replace("Starmetal", "Amberglass").replace("1, 78", "3")}},
    "that a region exists": {"world": {"hidden": "", "seat": ""}},
    "a note of the GM's": {"world": {"note": "zztraitor"}},
}


def given_to_players(table, drafts):
    checker = checker_of(table)
    checks = {(player, draft): checker.check(player, draft, "json") for player in ("Ann", "Bo") for draft in drafts}
    return dict(site_of(table)) | checks


def assert_same(first, second):
    assert [name for name in {*first, *second} if first.get(name) != second.get(name)] == []


def moments(home, world=None, secret=None, private=""):
    """Returns all that players are given after the close, and in the round that follows."""
    table, dice, drafts = Table(home, Forum()), Random(1), [DRAFT, *DRAFT.splitlines()]
    bring_world(table, **world or {})
    posts = {player: dice.sample(lines, 2) for player, lines in OPEN.items()}
    play_round(table, 1, Ann=posts["Ann"], Bo=["[Intrigue] Secret Action", *posts["Bo"], private])
    if secret:
        RulingMaker(table.folder, 1, "Gm", "zzraven").secret("Bo", secret)
        while owed := table.folder.snapshot().judged(1).rolls_owed:
            RulingMaker(table.folder, 1, "Gm", "zzraven").roll(owed[0].code, chance=dice)
    closed = given_to_players(table, drafts)
    finalized(table, 1)
    table.open(2)
    table.forum.post("Ann", "[Ind] Buyout TP 2 in region 3")
    table.forum.post("Bo", "[Int] Steal Pottery from Amber - 15" + private)
    table.save()
    return table, closed, given_to_players(table, drafts)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return moments(tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_changes_no_file_and_no_check(plain, secret, tmp_path):
    table, *given = moments(tmp_path, **SECRETS[secret])
    for one, other in zip(plain[1:], given, strict=True):
        assert_same(one, other)
    true = [each.folder.snapshot().game.ledger_at(2) for each in (plain[0], table)]
    assert any(true[0].changes_since(true[1])) or any(true[1].changes_since(true[0]))


def test_a_theft_that_is_noticed_changes_nothing_of_its_authors(plain, tmp_path):
    *_, given = moments(tmp_path, secret="Steal 1 treasure from Amber")
    assert given["realm-ann.html"] != plain[2]["realm-ann.html"]
    assert given["realm-bo.html"] == plain[2]["realm-bo.html"]
    assert given["Bo", DRAFT.splitlines()[0]] == plain[2]["Bo", DRAFT.splitlines()[0]]


def test_no_file_names_an_unexplored_region(plain):
    files = {name: content for name, content in plain[2].items() if str(name).endswith((".html", ".csv"))}
    assert {"closer-1.html", "round-1.csv", "realm-ann.html", "table-regions.csv"} <= files.keys()
    words = (b"77", b"78", b"Gloomhold", b"Starmetal", b"zzdragon", b"unexplored</td>")
    assert [(name, word) for name, content in files.items() for word in words if word in content] == []


def test_a_check_does_not_depend_on_what_others_have_posted(table):
    bring_world(table)
    table.open(1)
    table.save()
    before = checker_of(table).check("Ann", DRAFT, "json")
    table.forum.post("Bo", "[Ind] Buyout TP 2 in region 1 - 19\n[Mil] Attack region 1 with 2 units\nResist all thefts")
    table.save()
    assert checker_of(table).check("Ann", DRAFT, "json") == before


@pytest.mark.parametrize(
    ("rules", "sheet", "draft"),
    [
        ("birthright", "Player,Realm,Secret holdings\nAnn,Osk,{}\nBo,Fen,\n", "Action: Build a Smuggling Network"),
        ("fable", "Player,Realm,Objective\nAnn,Osk,{}\nBo,Fen,\n", "Research Wheelbarrow"),
        ("kingmaker", "Player\nAnn\nBo\n\nSecret modifiers\nModifier,Value\nThe cult{},-2\n", "Stability check 15"),
        (
            "norbayne",
            "Player,Realm\nAnn,Osk\nBo,Fen\n\nRegions\nRegion,Name,Owner,Explored,Borders\n"
            "1,Home,Osk,yes,2\n2,Deep{},none,no,1\n",
            "[Military] Attack region 2 with 1 land unit",
        ),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_the_other_games_secret_tables_change_nothing(tmp_path_factory, rules, sheet, draft):
    def given(secret):
        table = Table(tmp_path_factory.mktemp(rules), Forum())
        table.configure(f'rules = "{rules}"')
        bring(table, sheet.format(secret))
        play_round(table, 1, Ann=[draft])
        finalized(table, 1)
        return given_to_players(table, [draft])

    assert_same(given(""), given(" Smuggling Network"))
