import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from engine.gm_requests import short_code
from engine.ledger.ledger import Source
from engine.ledger.sheets import first_ledger
from engine.ledger.writer import LedgerWriter
from engine.pack_loading import load_pack
from grammar.reading import Roll
from reports.closer.action_sentences import predicate
from reports.closer.changed_tables import changed_tables
from reports.closer.draft import draft_closer
from reports.closer.gathering import gathered
from reports.closer.narration import narrated
from reports.public import public_view
from reports.sentences import ResultLine, fill_pattern, plain_text, polished
from tests.support.games import turn
from tests.thread_reader.store.test_upgrade import stored_by
from thread_reader.closing.closers import closer_report, closer_warnings, narration
from thread_reader.closing.narrating import clear_narration, narrate
from thread_reader.closing.round_reports import corrections
from thread_reader.game_folder import GameFolder
from thread_reader.rulings import RulingMaker
from thread_reader.rulings.record import undo
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

TABLES = """Realms
Player,Realm,Ruler,Capital,Units,Required import,Claims
Ann,Duchy of Slag,Duke Orm,1,8,Wine,6
Bo,Reedmarch,Queen Maud,2,4,,

Regions
Region,Name,Owner,Kind,Resource,Posts,TP 1,Unrest,Borders,Natives
1,Slagheap,Ann,populated,Coal,1,Ann,stable,"2, 3, 5",0
2,Reedholm,Bo,populated,Reeds,1,Bo,stable,"1, 3",0
3,Eelmouth,Bo,populated,Eels,1,Bo,unrest,"1, 2",0
5,Highmoor,none,populated,Wool,1,open,stable,1,2
6,Farholt,none,populated,Tin,1,open,stable,1,2
"""


def with_tables(table, more=""):
    table.configure(more=more)
    store_plan(table.folder, plan_import(table.folder, SheetInput(TABLES.encode(), "tables.csv"), 1))
    table.open(1)


def roll(folder, number, code, shown):
    for ruling in folder.snapshot().game.setup.rulings:
        if ruling.code == code:
            undo(folder, ruling.id, None)
    RulingMaker(folder, number, None, "Thrown at home.").enter_roll(code, shown)


def code_of(folder, number, words):
    return next(slot.code for slot in narration(folder.snapshot(), number).slots if words in slot.draft)


@pytest.fixture
def war(table, forum):
    with_tables(table)
    attacks = ("[Mil] Attack region 3 with 4 units", "[Mil] Attack region 5 with 4 units")
    forum.post("Ann", turn("[Mil] Raise a unit", *attacks, "[Mil] Raise a unit"))
    forum.post("Bo", turn("[Dip] Stabilize region 3 - 15", "[Mil] Defend region 3 with 2 units"))
    table.close(1)
    table.save()
    table.rolls = {}
    while owed := table.folder.snapshot().judged(1).rolls_owed:
        label, code = owed[0].label, owed[0].code
        table.rolls[label] = code
        roll(table.folder, 1, code, 15 if "Slag" in label else 10 if "Fate" in label else 6)
    return table


def test_war_is_told_front_by_front_by_name_with_the_outcome_last(war):
    text = war.report("closer")
    first, second = text.partition("== War! ==")[2].partition("== Musters! ==")[0].split("The fight for ")[1:]
    assert first.startswith(
        "Eelmouth (region 3)\nThe Duchy of Slag sends an army to Eelmouth. Reedmarch stands to arms in Eelmouth. "
        "The Duchy of Slag defeats Reedmarch in the battle of Eelmouth."
    )
    assert "Queen Maud of Reedmarch comes through unharmed. The Duchy of Slag takes Eelmouth" in first
    assert "defeats the natives in the battle of Highmoor" in second and "The natives lose" in second
    assert "calms Eelmouth, but the peace does not last" in text and "The Duchy of Slag raises 2 units." in text
    assert not re.search(r"(?<!\()region \d|twice|%", text)
    page = BeautifulSoup(war.report("closer", "html"), "lxml")
    assert all(each.find_parent("details", open=False) for each in page.find_all(string=re.compile("2d10")))


def test_a_corrected_die_keeps_the_story_and_a_changed_figure_is_pointed_out(war):
    narrate(war.folder, 1, code_of(war.folder, 1, "battle of Eelmouth"), "The reeds burn.")
    narrate(war.folder, 1, code_of(war.folder, 1, "Slag loses"), "None is buried.", add=True)
    die = war.rolls["Battle, region 3: Duchy of Slag"]
    for shown, is_warned in ((14, False), (5, True)):
        roll(war.folder, 1, die, shown)
        text, warnings = war.report("closer"), closer_warnings(war.folder.snapshot(), 1)
        assert "The reeds burn." in text and "None is buried." in text
        assert [("still fits" in warning) for warning in warnings] == [True] * is_warned
    roll(war.folder, 1, war.rolls["Battle, region 3: Reedmarch"], 20)
    assert "The reeds burn." not in war.report("closer")
    lost = next(each for each in closer_warnings(war.folder.snapshot(), 1) if "The reeds burn." in each)
    assert re.search("You wrote it for “[^”]*Slag defeats Reedmarch in the battle of Eelmouth", lost)


def test_text_written_with_the_released_closer_stays_at_its_place(tmp_path):
    folder = GameFolder.open(stored_by("0003-closer", tmp_path) / "config.toml")
    snapshot = folder.snapshot()
    assert sorted(snapshot.finals) == [1, 2] and not [c for c in corrections(snapshot, 2) if c.about == "result"]
    for number in (2, 3):
        text = closer_report(snapshot, number, "text")
        assert all(own in text for own in snapshot.narration[number].values())
    for now, was in (
        ("in the battle of region 52.", "The Duchy of Slag defeats Reedmarch in region 52, by 7."),
        ("Reedmarch loses 2 of its 4 units.", "Losses for Reedmarch, at 50%: 2 of 4."),
        ("Cormorant Holds raises 2 units.", "Cormorant Holds raises a unit, twice."),
        ("Reedmarch each lay up 2 treasure.", "Cormorant Holds, the Duchy of Slag and Reedmarch each lay up 1"),
        ("The Ferry Towns earn 1 treasure from trade.", "The Ferry Towns earn"),
    ):
        assert f"{now} (Written after: {was}" in text
    # The die was posted in the dice thread, so a ruling has to stand in for its correction.
    RulingMaker(folder, 3, None, "Misread.")._store_roll(short_code(3, "battle", ("52", None), 0), Roll("2d10", 0, 14))
    assert "14 (2d10)" in (text := closer_report(folder.snapshot(), 3, "text")) and "region 52, by 7.)" in text
    clear_narration(folder, 3, code_of(folder, 3, "battle of region 52"), add=True)
    assert "by 7" not in closer_report(folder.snapshot(), 3, "text")


def test_many_routine_results_are_summed_up_and_folded_away(table, forum):
    table.open(1)
    for n in range(9):
        lines = (f"[Ind] Buyout {n + 1}.1 - 15", f"[Ind] Buyout {n + 21}.1 - {15 if n else 4}", "[Fai] The bells ring")
        forum.post(f"P{n}", turn(*lines))
    table.save()
    narrate(table.folder, 1, code_of(table.folder, 1, "P3 buys"), "Prices soar.", add=True)
    page = BeautifulSoup(table.report("closer", "html"), "lxml")
    folded = " ".join(each.extract().get_text() for each in page.find_all("details"))
    assert "P2 buys out trading post 1 in region 3 and trading post 1 in region 23." in folded
    assert "win 17 of their 18 bids" in page.get_text() and "Prices soar." in page.get_text()
    assert "P2" not in page.get_text() and "bells" not in page.get_text() + folded


def test_text_on_a_shared_sentence_stays_when_a_realm_joins(table, forum):
    table.open(1)
    for name in ("Ann", "Cy"):
        forum.post(name, turn("[Mil] Raise a unit"))
    table.save()
    narrate(table.folder, 1, code_of(table.folder, 1, "each raise"), "Drums.", add=True)
    forum.post("Bo", turn("[Mil] Raise a unit"))
    table.save()
    assert "Ann and Cy each raise a unit. Drums.\n  - Bo raises a unit." in table.report("closer")


@pytest.mark.parametrize(
    ("once", "wanted"),
    [
        ("raises a naval unit.", "raises 2 naval units."),
        ("raises two units at its fortress.", "raises 4 units at its fortress."),
        ("raises 100 land troops in region 4.", "raises 200 land troops in region 4."),
        ("trains a spy.", "trains 2 spies."),
        ("trains Militia in Ashby.", "trains 2 Militia in Ashby."),
        ("trades 4 food for 1 wealth.", "trades 8 food for 2 wealth."),
        ("prays in vain.", "prays in vain."),
    ],
)
def test_what_a_realm_does_again_is_added_up(once, wanted):
    lines = [ResultLine(code, fill_pattern("{realm} " + once, {"realm": "Slag"}, ())) for code in "AB"]
    assert [plain_text(polished(line.sentence)) for line in gathered(lines, ())] == [f"Slag {wanted}"]


@pytest.mark.parametrize(
    ("wording", "wanted"),
    [
        ("Study the roots that sing.", "studies the roots that sing"),
        ("We will build a hall for our poets", "builds a hall for its poets"),
        ("Go to the Feast of Salt and Iron", "attends the Feast of Salt and Iron"),
        ("Build a hall and fill it", ""),
        ("The Duke conquers the world", ""),
        ("Train scouts (+1) -> 14", ""),
        ("Change of plans", ""),
    ],
)
def test_only_a_plain_order_is_retold(wording, wanted):
    assert predicate(wording) == wanted


def test_sentences_name_what_they_are_about(table, forum):
    with_tables(table)
    identity = "[Dip 5] Establish a cultural identity: resist Convert"
    lines = (identity, "[Fai] Seek Aid for my Buyout - 15", "[Ind] Buyout 5.1 - 15", "[Dip] Stabilize region 1 - 15")
    forum.post("Ann", turn(*lines, scores="Dip 5 Mil 3 Ind 5 Fai 3 Int 3"))
    table.save()
    text = table.report("closer")
    assert "favors its resistance to conversions." in text and "prays for help with its buyouts, and is heard." in text
    assert re.search(r"order of the Duchy of Slag for Slagheap is not carried out\. .* but Slagheap is stable\.", text)


def test_the_opener_has_the_years_the_deadlines_and_what_falls_due(table, forum):
    dates = "[[rounds]]\nnumber = 2\nwar_deadline = 2031-03-11 18:00:00\ndue = 2031-03-14 18:00:00\n"
    with_tables(table, f"[closer]\nfirst_year = 101\n[rules]\nunrest_rounds = 1\nimport_rounds = 3\n{dates}")
    for number in (1, 2):
        forum.post("Ann", turn("[Ind] Hoard treasure"))
        table.close(number)
        table.open(number + 1)
    table.save()
    snapshot = table.folder.snapshot()
    first, second = (closer_report(snapshot, number, "text", "opener") for number in (1, 2))
    for words in (
        "These are the years 105 to 108.",
        "Orders for war are due by Tue 11 Mar 2031, 18:00 UTC.",
        "All other orders are due by Fri 14 Mar 2031, 18:00 UTC.",
        "faces unrest in Eelmouth.",
        "It turns to rebellion unless it is calmed by the end of round 2.",
        "has a claim on Farholt, and may press it from round 2 on.",
    ):
        assert words in first
    assert all("A supply is due by the end of round 4." in text for text in (first, second))
    assert "Its time ran out with round 2. <<GM:" in second and "<<GM: the deadline (CALENDAR)>>" in second
    assert "CALENDAR" not in closer_report(snapshot, 2, "text") and not closer_warnings(snapshot, 1, "opener")
    table.configure()
    assert "`unrest_rounds`" in closer_warnings(table.folder.snapshot(), 1, "opener")[0]


@pytest.mark.parametrize(("pack", "word"), [("fable", "Turn"), ("kingmaker", "Month"), ("birthright", "Season")])
@pytest.mark.parametrize("frame", ["notice", "closer", "opener"])
def test_a_round_goes_by_the_games_own_word_and_is_read_back_by_it(table, forum, pack, word, frame):
    table.configure(game=f'rules = "{pack}"')
    table.open(1)
    table.save()
    snapshot = table.folder.snapshot()
    post = closer_report(snapshot, 1, "bbcode", frame, as_page=False)
    assert f"{word} " in post.splitlines()[0] and "ound" not in post and not closer_warnings(snapshot, 1, frame)
    forum.post("Gm", post)
    table.save()
    rounds = table.folder.snapshot().game.judged_rounds
    assert rounds[0].closed_at and len(rounds) == 1 + (frame == "opener")


def test_the_gms_spoilers_stay_folded_and_pictures_stay_pictures_in_rich_text(table):
    table.open(1)
    table.save()
    own = '[spoiler=<b>Map][img]https://e.org/m.png?a"b[/img] hush[/spoiler][img]javascript:go()[/img]'
    narrate(table.folder, 1, "OPENING", own)
    page = BeautifulSoup(table.report("closer", "html"), "lxml")
    spoiler = page.find("details", open=False)
    assert spoiler.summary.get_text() == "<b>Map" and "hush" in spoiler.get_text()
    assert [each["src"] for each in page.find_all("img")] == ["https://e.org/m.png?a%22b"]


def closed_with(table, forum, ann, bo, tables=TABLES):
    table.configure()
    store_plan(table.folder, plan_import(table.folder, SheetInput(tables.encode(), "tables.csv"), 1))
    table.open(1)
    forum.post("Ann", turn(*ann))
    forum.post("Bo", turn(*bo))
    table.close(1)
    table.save()


def test_a_new_player_and_a_new_name_are_told_in_their_round_alone(table, forum):
    closed_with(table, forum, ["[Mil] Raise a unit"], ["[Mil] Raise a unit"])
    for number in (2, 3):
        table.open(number)
        forum.post("Cy", turn("[Mil] Raise a unit"))
        table.close(number)
    table.save()
    RulingMaker(table.folder, 2, None, "Bo has left.").hand_over("Bo", "Cy")
    renamed = SheetInput(b"Realms\nPlayer,Realm\nAnn,Duchy of Slag\nCy,Highmere\n", "names.csv")
    store_plan(table.folder, plan_import(table.folder, renamed, 2))
    first, second, third = (table.report("closer", number=number) for number in (1, 2, 3))
    assert "Reedmarch is now known as Highmere." in second
    assert "Highmere has a new player: Cy takes over from Bo." in second
    assert not re.search("known as|new player", first + third)


def test_business_that_is_told_is_not_also_everyday_affairs_unless_the_gm_wrote_for_that(table, forum):
    tables = "Realms\nPlayer,Realm,Title\nAnn,Duchy of Slag,Empire\nBo,Reedmarch,\n"
    orders = ["[Dip] Accept Reedmarch as our vassal"], ["[Dip] Swear vassalage to the Duchy of Slag"]
    closed_with(table, forum, *orders, tables)
    text, snapshot = table.report("closer"), table.folder.snapshot()
    assert "Reedmarch swears fealty to the Duchy of Slag." in text and "everyday" not in text
    shared = short_code(*(slot.code for slot in narration(snapshot, 1).slots if "everyday" in slot.draft))
    written = replace(snapshot.context, narrated={1: [shared]})
    closer = narrated(draft_closer(public_view(snapshot.judged(1)), written), {shared: "They feast."})
    assert "They feast." in [plain_text(each) for part in closer.sections for each in part.sentences]


def test_lesser_results_are_told_in_the_games_words(table, forum):
    more = "\nHeroes\nHero,Realm,Score\nSefa,Ann,8\n"
    more += "\nOrganizations\nOrganization,Headquarters\nGuild of Tollmen,2\nGrey Lodge,3\n"
    more += "\nReputations\nRealm,Organization,Rank\nBo,Guild of Tollmen,1\n"
    ann = (
        "[Dip] Press claim on region 6 - 20",
        "[Mil] Errant quest in region 1 with Sefa - 14",
        "[Fai] Convert the holy site in region 5 - 4",
        "Non-action: give 1 unit to Reedmarch",
    )
    bo = ("[Dip] Offer the Duchy of Slag peace, and a fair price", "[Dip] raise rep w/ tollmen - 13")
    closed_with(table, forum, ann, bo, TABLES.replace("Required import", "Embassies").replace("Wine", "none") + more)
    text = table.report("closer")
    assert "Farholt joins it at once" in text and "loses Farholt" not in text
    assert re.search(r"== Errant Quests! ==\s+- Sefa of", text) and "Discovery" not in text
    assert "fails to win the holy site of Highmoor" in text
    assert "offers 1 unit to Reedmarch, but nothing changes hands" in text.partition("== Not carried out ==")[2]
    assert "Reedmarch talks of peace with the Duchy of Slag." in text
    assert "with the Guild of Tollmen" in text and not table.folder.snapshot().judged(1).questions


def test_an_army_under_an_allys_commander_shows_that_commanders_score(table, forum):
    ann, bo = ["[Mil] Attack region 5 with 4 units"], ["[Mil] Attack region 5 with 2 units, led by Duke Orm"]
    closed_with(table, forum, ann, bo)
    armies = [army for army in table.folder.snapshot().judged(1).fronts[0].armies if army.player]
    own, lent = ({term.name: term.shown for term in army.terms} for army in armies)
    assert (lent["commander"], lent["score"]) == ("the commander of Duchy of Slag", own["score"])


def changes(pack, *cells):
    """Returns the closer's rows for cells, each given as its table, key, column, old value and new value."""
    opening = first_ledger(load_pack(pack))
    for name, key, column, old, _ in cells:
        if old is not None:
            LedgerWriter(opening, Source("sheet", 1)).set(opening.row(name, *key), column, old)
    closing = opening.copy()
    for name, key, column, _, new in cells:
        LedgerWriter(closing, Source("post", 1)).set(closing.row(name, *key), column, new)
    return [row for each in changed_tables(opening, closing, {"9": "Red Mesa"}, "Turn") for row in each.rows]


def test_the_changed_tables_have_no_internal_terms_and_no_blank_balance():
    assert changes(
        "birthright",
        ("realms", ["Ann"], "realm", "Thorn", "Thorn"),
        ("realms", ["Ann"], "left_gb", "36", "36"),
        ("realms", ["Ann"], "left_rp", "20", "26"),
        ("realms", ["Bo"], "left_gb", "9", "4"),
        ("provinces", ["Ann", "Deepgate"], "works", ("Palace 1",), ("Palace 2",)),
    ) == [["Bo", "9 → 4", ""], ["Thorn", "still 36", "20 → 26"], ["Thorn", "Deepgate", "gains Palace (level 2)"]]
    assert changes("fable", ("caravans", ["Ann", "round 6, order 4"], "food", None, 2)) == [["Ann", "from turn 6", "2"]]
    found = ("regions", ["9"], "name", None, "Red Mesa"), ("regions", ["9"], "kind", "unexplored", "populated")
    assert changes("mw-alpha", *found) == [["Red Mesa (9)", "populated (newly explored)"]]


@pytest.mark.parametrize(("name", "answer"), [("Reedmarch", "yes"), ("Reedmarh", "yes"), ("Reedmarch", "no")])
def test_a_gift_that_is_an_action_is_told_only_as_it_turned_out(table, forum, name, answer):
    with_tables(table)
    RulingMaker(table.folder, 1, None, "Savings.").ledger("realms", ["Ann"], "treasure", "2")
    forum.post("Ann", turn(f"[Dip] Give 1 treasure to {name}", "[Dip] Give praise to Reedmarch"))
    forum.post("Bo", turn("[Mil] Raise a unit"))
    table.close(1)
    table.save()
    while asked := table.folder.snapshot().judged(1).questions:
        options = asked[0].options
        RulingMaker(table.folder, 1, None, "Meant.").answer(asked[0].code, answer if answer in options else options[0])
    text = table.report("closer")
    assert text.count("gives 1 treasure") == (answer == "yes") and "Reedmarh" not in text
    assert "gives praise to Reedmarch" in text
