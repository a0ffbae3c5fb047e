import pytest

from tests.support.games import UNIT, alarms, turn, verdicts
from tests.support.sheets import REALMS, bring, export, ledger, paste, plan, value
from thread_reader import UserError
from thread_reader.closing.closers import narration
from thread_reader.closing.finalizing import finalize
from thread_reader.closing.narrating import narrate
from thread_reader.rulings import RulingMaker, undo

REGIONS = "Region,Owner,Unrest,Holy site\n2,Slag,unrest,Choir\n3,The Ferry,stable,open\n"
HEROES = "Hero,Realm,Score\nBrenn,Slag,9\n"


def maker(table, number=1):
    return RulingMaker(table.folder, number, None, "agreed")


@pytest.fixture
def game(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Dip] Stabilize region 2 - 13"))
    table.close(1)
    table.save()
    for sheet in (REALMS, REGIONS, HEROES):
        bring(table, sheet)
    return table


def by_ruling(table, name):
    maker(table).ledger("realms", ["Ann"], "realm", name)


def by_paste(table, name):
    paste(table, f"Player|Realm\nAnn|{name}\n")


def by_a_whole_sheet(table, name):
    bring(table, REALMS.replace("Slag", name))


@pytest.mark.parametrize("rename", [by_ruling, by_paste, by_a_whole_sheet])
def test_a_renamed_realm_keeps_its_regions_and_heroes(game, rename):
    for name in ("Cinder", "Ashfall"):
        rename(game, name)
        assert (game.turn()["realm"], verdicts(game.turn())) == (name, ["success"])
        assert value(game, "heroes", "Brenn", "realm") == "Ann"
    assert "2,Ashfall,unrest" in export(game, ["regions"], 1, own_layout=True).text()
    paste(game, "Region|Owner\n7|Slag\n", 2)
    assert value(game, "regions", "7", "owner", 2) == "Ann"


def test_the_gms_words_in_the_closer_outlast_a_new_name(game):
    slot = next(slot for slot in narration(game.folder.snapshot(), 1).slots if "region 2" in slot.draft)
    narrate(game.folder, 1, slot.code, "The marsh is quiet.")
    by_ruling(game, "Cinder")
    assert "The marsh is quiet." in game.report("closer")


def test_a_name_that_passes_to_another_realm_takes_no_regions_along(game):
    with pytest.raises(UserError, match="Another row of Realms is called the ferry"):
        by_ruling(game, "the ferry")
    by_ruling(game, "Cinder")
    maker(game).ledger("realms", ["Bo"], "realm", "Slag")
    assert [value(game, "regions", region, "owner") for region in "23"] == ["Ann", "Bo"]


@pytest.mark.parametrize("number", [1, 2])
def test_a_renamed_hero_keeps_score_and_artifact_whatever_a_sheet_calls_them(game, number):
    paste(game, "Artifact|Realm|Carried by\nThe Horn|Slag|Brenn\n")
    ruling = maker(game, number).ledger("heroes", ["brenn"], "Hero", "Brenn Ironhand")

    def heroes():
        return {row.name: (row.value("score"), row.value("realm")) for row in ledger(game, number).rows("heroes")}

    assert heroes() == {"Brenn Ironhand": (9, "Ann")}
    assert value(game, "artifacts", "The Horn", "hero", number) == "Brenn Ironhand"
    assert export(game, ["heroes"], number, own_layout=True).text().splitlines()[1:] == ["Brenn Ironhand,Slag,9"]
    undo(game.folder, ruling.id, None)
    assert heroes() == {"Brenn": (9, "Ann")}
    maker(game, number).ledger("heroes", ["brenn"], "Hero", "Brenn Ironhand")
    for name, score in (("Brenn", 8), ("Brenn Ironhand", 7)):
        bring(game, f"Hero,Realm,Score\n{name},Slag,{score}\n", number)
        assert heroes() == {"Brenn Ironhand": (score, "Ann")}


def test_a_renamed_faith_keeps_its_sites_and_followers_past_a_finalized_round(game):
    paste(game, "Faith|Head\nChoir|Slag\n")
    paste(game, "Player|State faith\nAnn|Choir / The Singers\n")
    maker(game).ledger("faiths", ["Choir"], "faith", "High Choir")
    finalize(game.folder, 1, None, confirmed=True)
    paste(game, "Region|Holy site\n3|Choir\n", 2)
    assert [value(game, "regions", region, "holy_site", 2) for region in "23"] == ["High Choir"] * 2
    assert value(game, "realms", "Ann", "state_faith", 2) == "High Choir / The Singers"


@pytest.mark.parametrize(
    ("table_id", "row", "column", "name", "after", "refusal"),
    [
        ("heroes", "Brenn", "hero", "Ida", False, "Another row of Heroes"),
        ("heroes", "Brenn", "hero", "Brenn, the Bold", False, "no comma"),
        ("heroes", "Brenn", "hero", "Bold", True, "add --round 2"),
        ("technologies", "Sailing", "technology", "Boats", False, "The rules know Sailing"),
        ("faiths", "Choir", "faith", "High Choir", False, "give it a row first"),
        ("regions", "2", "region", "4", False, "cannot be set"),
    ],
)
def test_a_name_that_would_lose_something_is_refused(game, table_id, row, column, name, after, refusal):
    paste(game, "Hero|Realm\nIda|Slag\n")
    with pytest.raises(UserError, match=refusal):
        maker(game).ledger(table_id, [row], column, name, after, new=True)


def test_a_sheet_that_swaps_one_name_for_another_is_told_how_to_rename(game):
    notes = plan(game, HEROES.replace("Brenn", "Bren"), 2).notes
    assert any("adds Bren and leaves out Brenn" in note for note in notes)


def test_a_realm_that_changes_hands_in_its_sheets_round_stays_one_realm(game):
    maker(game).ledger("realms", ["Bo"], "treasure", "4")
    maker(game).hand_over("Bo", "Cy")
    assert [row.name for row in ledger(game).sorted_rows("realms")] == ["Ann", "Cy"]
    assert (value(game, "regions", "3", "owner"), value(game, "realms", "Cy", "treasure")) == ("Cy", 4)
    assert [(each["player"], alarms(each)) for each in game.summary()["turns"]] == [("Ann", []), ("Cy", [])]
    assert "\nCy,The Ferry," in export(game, ["realms"], 1, own_layout=True).text()


def test_a_sheet_that_still_has_the_former_player_means_the_same_realm_unless_it_has_both(game):
    maker(game, 2).hand_over("Bo", "Cy")
    assert any("Bo has handed over to Cy" in note for note in bring(game, REALMS, 2).notes)
    assert [row.name for row in ledger(game, 2).sorted_rows("realms")] == ["Ann", "Cy"]
    paste(game, "Player|Realm\nCy|The Ferry\nBo|Newland\n", 3)
    assert [row.value("realm") for row in ledger(game, 3).sorted_rows("realms")] == ["Slag", "Newland", "The Ferry"]


def test_a_newcomer_who_had_time_to_post_is_absent_like_anyone(game, forum):
    maker(game, 2).hand_over("Bo", "Cy")
    game.open(2)
    forum.post("Ann", turn(UNIT))
    game.close(2)
    game.save()
    assert alarms(game.turn("Cy", 2)) == ["no-post"]


def test_an_organization_of_the_same_sheet_may_hold_a_trading_post(game):
    sheet = "Organizations\nOrganization,Headquarters\nGuild of Tallies,2\n\nRegions\nRegion,TP 1\n2,{}\n"
    known, unknown = (plan(game, sheet.format(name), 2).notes for name in ("Guild of Tallies", "Nobody Much"))
    assert [any("no realm is known" in note for note in notes) for notes in (known, unknown)] == [False, True]
