import io
import json
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from engine.ledger.frozen import to_frozen
from engine.ledger.ledger import Source
from engine.ledger.writer import LedgerWriter
from engine.pack_loading import resolver_for
from reports.formats.render import render
from tests.support.commands import cli
from tests.support.games import alarms, turn
from tests.support.sheets import REALMS, bring, export, ledger, paste, plan, rule, value, workbook
from thread_reader import UserError
from thread_reader.spreadsheets.exporting import export_tables
from thread_reader.spreadsheets.importing import remove_sheet, store_plan, stored_sheets
from thread_reader.spreadsheets.views import show_history, show_tables

ZOE = [{"player": "Zoë", "realm": "Slag, Greater", "title": "great-kingdom", "diplomacy": 4, "industry": 6}]


def play(table):
    """Ann's Industry goes from 5 to 6."""
    table.open(1)
    table.forum.post("Ann", turn("[Ind] Buyout 7.1 - 8", "[Ind] Buyout 8.1 - 8"))
    table.close(1)
    table.save()


@pytest.mark.parametrize(
    "data",
    [
        'Player,Realm,Title,Diplomacy,Military,Industry\nZoë,"Slag, Greater",Great Kingdom,4,,6\n'.encode(),
        (
            "Round 3;;\r\n\r\nPLAYER ;realm;Title;Dip;Mil;Economy;Notes\r\n;;\r\nZoë\xa0;Slag, "
            "Greater;grand kingdom;4,0;?;6;hi\r\n"
        ).encode("cp1252"),
        "Players\nPlayer\tRealm\tTitle\tDip\tInd\nZoë\tSlag, Greater\tGreat Kingdom\t4\t6\n".encode("utf-16"),
        workbook(
            Notes=[["Remember the bells"]],
            Mine=[
                ["Realms"],
                ["Player", "Realm", "Title", "Dip", "Ind"],
                ["Zoë", "Slag, Greater", "Great Kingdom", 4.0, 6],
            ],
        ),
    ],
    ids=["plain", "semicolons", "utf-16", "workbook"],
)
def test_sheets_as_people_save_them(table, data):
    bring(table, data)
    assert [stored.sheet.rows for stored in stored_sheets(table.folder)] == [ZOE]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Who,Dip\nAnn,4", "no column headed Player"),
        ("Realm,Dip\nSlag,4", "no column headed Player.*“Slag” is not"),
        ("Player,Dip\nAnn,lots", "Row 2 .* gives Diplomacy as “lots”"),
        ("Player,Title\nAnn,Duchy", "use one of: none, Great Kingdom"),
        ("Player,Dip\nAnn,4\nann,5", "a second time"),
        ("Player,Realm,Dip\nAnn,Slag, Greater,4", "more cells"),
        ("Player,Ind,Economy\nAnn,4,5", "two columns for Industry"),
        ("Player,Dip\n,4", "names no player"),
        ("Player,Dip\n", "headings but no players"),
        ("Region,Owner\n7,Ann\n007,Bo", "lists 7 a second time"),
        ("Player\n" + "".join(f"P{n}\n" for n in range(5001)), "limit of 5,000 rows"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_sheet_names_the_cause(table, text, message):
    with pytest.raises(UserError, match=message):
        plan(table, text)


def test_headings_alone_say_that_a_table_has_no_rows_if_given_as_the_whole(table):
    headings = "Realm,Organization,Rank,Favors\n"
    with pytest.raises(UserError, match="If there are none yet, import them with --whole"):
        plan(table, headings, 3)
    bring(table, headings, 3, extent="whole")
    assert "reputations" in ledger(table, 3).kept


def test_faults_beside_the_players_and_their_scores_only_warn(table):
    realms = [["Player", "Dip", "Treasure", "Army", "Troops"], ["Neutral", 4, "lots", 2, 3]]
    old = [["Player", "Dip"], ["Gone", 2]]
    made = bring(table, workbook(Now=realms, Old=old, Regions=[["Region", "Owner"], [7, "A"], [7, "B"]]))
    assert [s.sheet.rows for s in stored_sheets(table.folder)] == [[{"player": "Neutral", "diplomacy": 4, "units": 2}]]
    for words in ("gives Treasure as “lots”", "not used: Troops", "lists 7 a second time", "the tab Old"):
        assert words in " ".join(made.notes)


def test_a_broken_formula_or_a_fraction_is_no_name(table):
    made = bring(table, "Region,Owner\n#DIV/0!,Ann\n14.1,Ann\n１５,#REF!\n")
    assert [(row.name, row.facts) for row in ledger(table).rows("regions")] == [("15", {})]
    assert len(made.notes) == 3


def test_stacked_tables_name_owners_by_realm_or_code(table):
    more = "\nRegions\nNumber,Owner,TP 1,TP 2\nRegion 07,ferry,SLG,open\n8,Nemo,,\n"
    more += "\nHeroes\nName,Realm,Score\nIda,Slag,9\n"
    made = bring(table, REALMS + more)
    region = ledger(table).row("regions", "7")
    assert [region.value(column) for column in ("owner", "post_1", "post_2", "post_3")] == ["Bo", "Ann", "", None]
    assert value(table, "heroes", "Ida", "realm") == "Ann"
    assert [note for note in made.notes if "no realm is known as Nemo." in note]


def test_a_bare_list_of_players_is_not_taken_for_the_next_tables_title(table):
    bring(table, "Player\nAnn\n\nRegion,Owner\n7,Ann\n")
    assert [stored.sheet.table for stored in stored_sheets(table.folder)] == ["realms", "regions"]


@pytest.mark.parametrize(
    "text",
    [
        "Reputation\nRealm,Guild,Guild favors,Choir,Notes\nSlag,2,1,,fine\nFER,0,,-1,\n",
        ",Slag,Slag (favors),FER\nGuild,2,1,0\nChoir,,,-1\n",
        "Realm,Org,Rank,Favours\nSlag,Guild,2,1\nBo,Guild,0,\nBo,Choir,-1,\n",
    ],
)
def test_a_table_of_two_keys_reads_as_a_grid_or_a_list(table, text):
    bring(table, REALMS)
    bring(table, text)
    rows = {row.key: (row.value("rank"), row.value("favors")) for row in ledger(table).rows("reputations")}
    assert rows == {("Ann", "Guild"): (2, 1), ("Bo", "Guild"): (0, None), ("Bo", "Choir"): (-1, None)}


def test_a_paste_adds_a_file_replaces_and_a_sheet_can_be_taken_back(table):
    bring(table, REALMS)
    paste(table, "Realm|Treasure|Mil\nFerry|3|2\n")
    bo = ledger(table).row("realms", "Bo")
    assert [bo.value(column) for column in ("realm", "treasure", "military", "faith")] == ["The Ferry", 3, 2, 1]
    made = bring(table, "Player,Dip\nAnn,6\n")
    assert [row.name for row in ledger(table).rows("realms")] == ["Ann"]
    assert ("Bo", "Treasure", "3", "unknown") in [(c.row, c.column, c.ledger, c.sheet) for c in made.changes]
    remove_sheet(table.folder, stored_sheets(table.folder)[0].id)
    assert (value(table, "realms", "Ann", "diplomacy"), value(table, "realms", "Bo", "treasure")) == (4, 3)


def test_pasted_rows_are_not_all_the_rows_unless_the_gm_says_so(table):
    paste(table, "Region|Owner\n7|Ann\n")
    paste(table, "8|Bo\n", table="regions")
    assert ([row.name for row in ledger(table).rows("regions")], ledger(table).kept) == (["7", "8"], set())
    paste(table, "Region|Owner\n7|Ann\n", extent="whole")
    assert (len(ledger(table).rows("regions")), "regions.owner" in ledger(table).kept) == (1, True)


def test_a_column_is_matched_once(table):
    bring(table, "Who,Gold,Faith\nAnn,3,Still Water\n", columns={"who": "Player", "Gold": "treasure", "Faith": ""})
    assert not bring(table, "Who,Gold,Faith\nAnn,4,Still Water\n").notes
    assert value(table, "realms", "Ann", "treasure") == 4
    with pytest.raises(UserError, match="no column “Loot” there; use one of: Player"):
        plan(table, "Who,Gold\nAnn,4\n", columns={"Gold": "Loot"})


@pytest.mark.parametrize("exported", [False, True])
def test_a_cell_that_the_gm_has_not_updated_leaves_what_play_changed(table, exported):
    bring(table, REALMS)
    play(table)
    if exported:
        export(table, number=2)
    for _ in range(2):
        made = bring(table, REALMS.replace("none,4", "none,7"), 2)
        assert [(c.row, c.column, c.ledger, c.sheet) for c in made.behind] == [("Ann", "Industry", "6", "5")]
        assert [value(table, "realms", "Ann", name, 2) for name in ("diplomacy", "industry", "faith")] == [7, 6, 2]


def test_an_old_cell_fills_an_unknown_until_that_is_decided(table):
    bring(table, REALMS)
    play(table)
    rule(table, "realms", "Ann", "industry", None)
    assert value(table, "realms", "Ann", "industry", 2) is None
    for _ in range(2):
        assert not bring(table, REALMS, 2).behind
        assert value(table, "realms", "Ann", "industry", 2) == 5
    rule(table, "realms", "Ann", "industry", 8)
    assert value(table, "realms", "Ann", "industry", 2) == 8


def test_an_old_cell_also_yields_to_play_that_is_stored_later(table):
    bring(table, REALMS)
    table.open(1)
    table.save()
    bring(table, REALMS, 2)
    table.forum.post("Ann", turn("[Ind] Buyout 7.1 - 8", "[Ind] Buyout 8.1 - 8"))
    table.close(1)
    table.save()
    assert value(table, "realms", "Ann", "industry", 2) == 6


@pytest.mark.parametrize(("side", "wanted"), [("sheet", 8), ("ledger", 6)])
def test_a_value_that_both_sides_changed_is_asked_about_once(table, side, wanted):
    bring(table, REALMS)
    play(table)
    changed = REALMS.replace("3,5,2", "3,8,2")
    with pytest.raises(UserError, match=r"(?s)Ann, Industry: 6 in the ledger \(post .*8 in the sheet.*--prefer sheet"):
        bring(table, changed, 2)
    assert len(stored_sheets(table.folder)) == 1
    for prefer in (side, None):
        bring(table, changed, 2, prefer)
        assert value(table, "realms", "Ann", "industry", 2) == wanted


def test_an_edited_export_is_no_conflict(table):
    bring(table, REALMS)
    play(table)
    bring(table, export(table, number=2).text().replace("4,3,6,2", "4,3,8,2"), 2)
    assert value(table, "realms", "Ann", "industry", 2) == 8


def test_an_old_value_is_asked_about_in_a_sheet_that_took_up_the_export(table):
    bring(table, REALMS)
    play(table)
    rule(table, "realms", "Bo", "faith", 4)
    made = plan(table, export(table, number=2).text().replace("4,3,6,2", "4,3,5,2"), 2)
    assert [(c.row, c.column) for c in made.conflicts] == [("Ann", "Industry")]


def test_a_ruling_as_the_round_opens_is_neither_doubled_nor_stronger_than_the_gms_choice(table):
    bring(table, "Player,Treasure\nAnn,5\n")
    rule(table, "realms", "Ann", "treasure", 2, after=False, add=True)
    for text, wanted in ((5, 7), (7, 7), (9, 9), (9, 9), (4, 4)):
        bring(table, f"Player,Treasure\nAnn,{text}\n")
        assert value(table, "realms", "Ann", "treasure") == wanted


def test_a_plan_is_not_stored_over_a_ruling_that_came_meanwhile(table):
    made = plan(table, REALMS)
    rule(table, "realms", "Ann", "faith", 4)
    with pytest.raises(UserError, match="meanwhile"):
        store_plan(table.folder, made)


def test_a_finalized_round_takes_no_sheet_and_gives_none_back(table, monkeypatch):
    bring(table, REALMS)
    snapshot = table.folder.snapshot()
    snapshot.game.setup = replace(snapshot.game.setup, frozen={1: to_frozen(ledger(table))})
    monkeypatch.setattr(table.folder, "snapshot", lambda: snapshot)
    for step in (lambda: plan(table, REALMS), lambda: remove_sheet(table.folder, 1)):
        with pytest.raises(UserError, match="thread-reader reopen"):
            step()


@pytest.fixture
def guessing(table, monkeypatch):
    """A game in which posts alone have shown a trading post and a hero."""

    def upkeep(resolver):
        writer = LedgerWriter(resolver.state.closing, Source("upkeep", 1))
        writer.set(writer.ledger.row("regions", "7"), "post_1", "Ann")
        writer.set(writer.ledger.row("heroes", "Ida"), "score", 9)

    monkeypatch.setattr(resolver_for(table.folder.config.pack), "upkeep", upkeep)
    play(table)
    return table


@pytest.mark.parametrize("form", ["text", "workbook"])
def test_an_export_that_comes_back_makes_nothing_more_certain(guessing, form):
    before, made = to_frozen(ledger(guessing, 2)), export(guessing, None, 2)
    assert "Ann (unconfirmed)" in made.text()
    assert not bring(guessing, getattr(made, form)(), 2).changes
    assert to_frozen(ledger(guessing, 2)) == before


def test_an_edit_to_an_export_confirms_that_cell_alone(guessing):
    text = export(guessing, None, 2).text()
    bring(guessing, text.replace(" (unconfirmed)", "").replace("Ida,,9", "Ida,,8"), 2, "sheet")
    assert (value(guessing, "regions", "7", "post_1", 2), value(guessing, "heroes", "Ida", "score", 2)) == ("Ann", 8)
    assert not ledger(guessing, 2).kept


@pytest.mark.parametrize("form", ["text", "workbook"])
def test_an_export_carries_every_value_to_another_game_and_holds_no_formula(table, tmp_path, form):
    bring(
        table,
        'Player,Realm,Title,Faith,Liege,Techs\n@Ann,=1+1,none,2,none,"Sailing, ?"\nBo,"Slag, Greater",,,@Ann,none\n'
        "\nRealm,Org,Rank\nBo,Guild,-2\n\nRegion,Owner,City,Fortress\n7,Bo,no,no\n8,open,,\n"
        "\nHero,Score\nIda,9\n",
    )
    made, other = export(table, None), type(table)(tmp_path, table.forum)
    cells = [cell for tab in load_workbook(io.BytesIO(made.workbook())) for row in tab for cell in row]
    assert "'@Ann,'=1+1" in made.text()
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s", "s"]
    other.home = tmp_path / "other"
    other.home.mkdir()
    other.configure()
    bring(other, getattr(made, form)())
    assert not list(ledger(other).changes_since(ledger(table)))
    assert to_frozen(ledger(other)) == to_frozen(ledger(table))


def test_the_changes_come_back_in_the_gms_layout(table):
    bring(table, REALMS)
    bring(
        table,
        "The map,,,\nNotes,Held by,Reg,Fortress\nwet,FER,09,x\n=A1,slag,07,\n,ferry,8,\n",
        columns={"Held by": "Owner"},
    )
    bring(table, "Realm,Guild\nSLG,+1\n", table="reputations")
    play(table)
    rule(table, "regions", "7", "owner", "Bo")
    rule(table, "regions", "12", "fortress", True)
    rule(table, "reputations", "Bo/Choir", "rank", 2)
    options = {"after": True, "own_layout": True}
    assert export(table, ["regions"], **options).text() == (
        "The map,,,\nNotes,Held by,Reg,Fortress\nwet,FER,09,x\n'=A1,FER,07,\n,ferry,8,\n,,12,x\n"
    )
    assert export(table, ["reputations"], **options).text() == "Realm,Guild,Choir\nSLG,+1\nThe Ferry,,2\n"
    assert export(table, ["regions"], changes=True, **options).text("\t").splitlines()[1:] == [
        "\u200b=A1\tFER\t07\t",
        "\t\t12\tx",
    ]
    assert export(table, ["regions"], after=True, changes=True).text().splitlines()[1:] == [
        "Regions,7,Owner,slag,The Ferry,ruling 1 in round 1,",
        "Regions,12,Fortress,,yes,ruling 2 in round 1,",
    ]
    assert not bring(table, export(table, None, **options).workbook(), 2).changes


def test_each_value_says_what_set_it(table):
    bring(table, REALMS)
    play(table)
    rule(table, "realms", "Ann", "industry", 1, add=True)
    snapshot = table.folder.snapshot()
    cells = show_history(snapshot, "Realms", ["slg"], "Economy", after=True).columns[0].values
    assert [(cell.value, cell.source.kind) for cell in cells] == [(5, "sheet"), (6, "post"), (7, "ruling")]
    assert cells[1].source.url == snapshot.post_url(table.turn()["posts"][0])
    text = render("ledger", show_tables(snapshot, "realms", after=True), "text")
    assert "7 [2]" in text
    assert "[2] ruling 1 in round 1" in text
    assert not alarms(table.turn())


def test_the_commands(table):
    def run(*words, **options):
        return cli("ledger", *words, cwd=table.home, **options)

    bring(table, REALMS)
    play(table)
    cells = "Realm\tInd\tGold\nSlag\t8\t2\n"
    words = ("import", "-", "--round", 2, "--column", "Gold=Treasure")
    assert "Realms, Ann, Treasure: " in run(*words, "--preview", stdin=cells).stdout
    assert run(*words, stdin=cells).returncode == 1
    assert "Stored 1 player" in run(*words, "--prefer", "sheet", stdin=cells).stderr
    assert run("export").stdout.startswith(
        "Player,Realm,Title,Diplomacy,Military,Industry,Faith,Intrigue,Aliases,State faith,"
    )
    history = json.loads(run("history", "realms", "Ann", "Industry", "--format", "json").stdout)
    assert [cell["value"] for cell in history["columns"][0]["values"]] == [5, 6, 8]


def test_a_column_that_is_matched_later_is_brought_up_to_date_in_the_own_layout(table):
    play(table)
    paste(table, "Player|Hoard size|Units\nAnn|3|1\nBo|2|1")
    paste(table, "Player|Hoard size\nAnn|4", columns={"Hoard size": "Treasure"})
    assert export_tables(table.folder, number=1, own_layout=True).parts[0].lines[1] == ["Ann", "4", "1"]


def test_a_paste_by_realm_replaces_the_last_of_its_kind_and_drops_no_player(table):
    table.open(1)
    for player, realm in (("Ann", "Amber"), ("Bo", "Birch")):
        table.forum.post(player, f"Realm: {realm}\n{turn('[Ind] Hoard treasure')}")
    table.close(1)
    table.open(2)
    table.save()
    for treasure in (3, 4):
        paste(table, f"Realm|Treasure\nAmber|{treasure}", 2)
    assert [stored.sheet.round for stored in stored_sheets(table.folder)] == [2]
    assert value(table, "realms", "Ann", "treasure", 2) == 4 and table.turn("Bo", 2)["realm"] == "Birch"


def test_changes_to_the_gms_own_cells_are_listed_first(table):
    play(table)
    paste(table, "Player|Industry\nAnn|5")
    _, first, *others = export_tables(table.folder, number=1, after=True, changes=True).changes
    assert first[2:5] == ["Industry", "5", "6"] and others and not any(line[3] for line in others)


def test_a_line_may_name_a_region_that_only_a_paste_has_named(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Industry] Buy out a post in Saltmarsh - 17"))
    table.save()
    paste(table, "Region|Name|Unrest\n23|Saltmarsh|stable")
    assert table.turn()["actions"][0]["region"] == "23"
