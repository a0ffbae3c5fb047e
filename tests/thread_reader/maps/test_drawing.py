from io import BytesIO
from itertools import count

import numpy as np
import pytest
from PIL import Image, ImageColor

from engine.gm_requests import dice_range
from reports.public import public_view
from tests.support.commands import cli
from tests.support.desk import HOSTILE, Tab
from tests.support.forum import Forum
from tests.support.games import Table, turn
from tests.support.house_rules import play_by
from thread_reader.closing.agenda import discoveries
from thread_reader.closing.finalizing import finalize
from thread_reader.errors import UserError
from thread_reader.maps.colours import choose_colour, styles_for
from thread_reader.maps.drawing.diagram import diagram_layout
from thread_reader.maps.drawing.picture import draw_map, draw_numbers
from thread_reader.maps.game_map import GameMap, load_map, save_map
from thread_reader.maps.views import round_map
from thread_reader.rulings import RulingMaker
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

THEMES = ("owner", "faith", "resource", "unrest")
REALMS = """Player,Realm,Title,Dip,Mil,Ind,Fai,Int,Capital,State faith,Units
Ann,Amber,none,4,3,5,2,3,1,Ember Choir / EMB,3
Bo,Birch,none,4,3,5,2,3,2,Tide Song,3
"""
KNOWN = """
Regions
Region,Owner,Kind,Explored,Resource,Holy site,Unrest,City,Natives,Borders,GM notes
1,Amber,populated,yes,Salt,Ember Choir,stable,yes,0,"2 river, 3",
2,Birch,populated,yes,Iron,Tide Song,stable,no,0,"1, 3, 4",
3,none,wilderness,yes,salt,EMB,stable,no,0,"1, 2",
"""
HIDDEN = "4,none,populated,no,Mithril,Old Ways,rebellion,yes,5,2,A dragon\n"
# Each character is a square of a region, and a dot is sea.
WORLD = ("1122445", "1122445", "3333.55")


def give_map(table, plan=WORLD, paint="white"):
    squares = np.array([[int(cell.replace(".", "0")) for cell in line] for line in plan], np.uint16)
    shapes = np.kron(squares, np.ones((60, 60), np.uint16))
    points = {str(n): tuple(map(int, np.argwhere(shapes == n)[0][::-1])) for n in range(1, squares.max() + 1)}
    picture = Image.new("RGB", shapes.shape[::-1], paint)
    picture.paste("white", mask=Image.fromarray(np.isin(shapes, (1, 2, 3))))
    picture.save(file := BytesIO(), "PNG")
    with table.folder.database.writing() as connection:
        save_map(connection, GameMap("map.png", file.getvalue(), shapes, points))


def give_sheet(table, text, number=1):
    store_plan(table.folder, plan_import(table.folder, SheetInput(text.encode(), "sheet.csv"), number))


def play(table, number, *lines, closes=True):
    table.open(number)
    table.forum.post("Ann", turn(*lines))
    if closes:
        table.close(number)
    table.save()


def shown(table, theme="owner", number=None, is_private=False):
    return round_map(table.folder.snapshot(), number, theme, is_private)


def png(table, *how, **more):
    return draw_map(table.folder, shown(table, *how, **more))


def values(table, *how, **more):
    return {name: region.values for name, region in shown(table, *how, **more).view.regions.items()}


def colours(table, number=None):
    return {
        name: style.colour for name, style in styles_for(table.folder, shown(table, number=number).view, True).items()
    }


def maker(table, number=1):
    return RulingMaker(table.folder, number, None, "A test.")


@pytest.fixture
def new_game(tmp_path):
    numbers = count()

    def make(sheet=REALMS + KNOWN + HIDDEN, plan=WORLD, paint="white", rules="mw-alpha"):
        (home := tmp_path / str(next(numbers))).mkdir()
        table = Table(home, Forum())
        table.configure(f'rules = "{rules}"')
        if sheet:
            give_sheet(table, sheet)
        if plan:
            give_map(table, plan, paint)
        return table

    return make


def test_each_theme_colours_the_explored_regions_by_its_own_column(new_game):
    game = new_game()
    assert values(game) == {"1": ("Amber",), "2": ("Birch",), "3": ()}
    assert values(game, "faith") == {"1": ("Ember Choir",), "2": ("Tide Song",), "3": ("Ember Choir",)}
    assert values(game, "resource") == {"1": ("Salt",), "2": ("Iron",), "3": ("Salt",)}
    assert values(game, "unrest", is_private=True) == {"1": (), "2": (), "3": (), "4": ("Rebellion",), "5": ()}
    view = shown(game).view
    assert view.borders == {("1", "2"): "river", ("1", "3"): "", ("2", "3"): ""}
    assert [(region.is_capital, region.has_city) for region in view.regions.values()] == [(1, 1), (1, 0), (0, 0)]


def test_a_region_is_painted_in_its_realms_colour(new_game):
    game = new_game()
    choose_colour(game.folder, shown(game).view, "birch", "dark orange")
    picture = np.asarray(Image.open(BytesIO(png(game))))
    places = np.asarray(Image.open(BytesIO(draw_numbers(game.folder, shown(game)))))[..., 0]
    is_orange = (picture[: len(places)] == ImageColor.getrgb("darkorange")).all(axis=2)
    assert is_orange[places == 2].mean() > 0.5
    assert not is_orange[places != 2].any()


@pytest.mark.parametrize("has_picture", [True, False])
def test_two_games_that_differ_only_in_secrets_give_the_players_the_same_map(new_game, has_picture):
    other_row = '4,Birch,unexplored,,Amber,open,stable,no,0,"2 mountain, 6",\n6,Amber,populated,no,Clay,open,,,,4,\n'
    one = new_game(plan=has_picture and WORLD)
    other = new_game(
        REALMS + KNOWN + other_row, has_picture and ("112264..", "11224455", "33336655", "5.5.5.5."), "red"
    )
    for game, secret in ((one, "Investigate Birch - 5"), (other, "Hoard treasure")):
        play(game, 1, "[Int] Secret action")
        maker(game).secret("Ann", secret)
    png(other, "resource", is_private=True)
    for theme in ("resource", "owner"):
        assert png(one, theme) == png(other, theme)
    assert png(one, is_private=True) != png(other, is_private=True)


def test_an_owner_that_only_a_secret_has_changed_is_not_drawn(new_game):
    game = new_game()
    play(game, 1, "[Int] Secret action")
    maker(game).secret("Ann", "Colonize region 3 - 15")
    maker(game).verdict("Ann", 1, "success")
    assert values(game, is_private=True)["3"] == ("Amber",)
    assert values(game)["3"] == ()


def test_a_lake_is_shown_only_if_explored_regions_enclose_it_and_nothing_hidden_lies_in_it(new_game):
    def has_lake(*plan):
        return (0, 0, 255) in {
            colour for _, colour in Image.open(BytesIO(png(new_game(plan=plan, paint="blue")))).getcolors(10**6)
        }

    assert has_lake("111124", "1...24", "333334")
    assert not has_lake("111122", "1.4.22", "333333")
    assert not has_lake("111124", "....24", "333334")


def test_a_round_shows_its_results_only_once_it_has_closed(new_game):
    game = new_game()
    play(game, 1, "[Dip] Colonize region 3 - 14", "[Ind] Expedition east of 2 - 12", closes=False)
    assert (shown(game).title, values(game)["3"]) == ("Owners as round 1 opens", ())
    assert "4" not in values(game)
    game.close(1)
    game.save()
    assert (shown(game).title, values(game)["3"]) == ("Owners after round 1", ("Amber",))


def test_an_expedition_lifts_the_fog_and_what_changed_is_marked_for_that_round_only(new_game):
    game = new_game((REALMS + KNOWN + HIDDEN).replace("2,Birch", "2,Amber"))
    play(game, 1, "[Dip] Colonize region 3 - 14", "[Ind] Expedition east of 2 - 12")
    assert values(game, "resource")["4"] == ("Mithril",)
    assert not discoveries(game.folder.snapshot().judged(1))
    finalize(game.folder, 1, None, confirmed=True)
    play(game, 2, "[Ind] Hoard treasure")
    changed = [
        [name for name, region in shown(game, number=n).view.regions.items() if region.is_changed] for n in (1, 2)
    ]
    assert changed == [["3", "4"], []]


def test_the_gm_is_asked_for_the_resource_of_a_region_that_only_the_map_has(new_game):
    game = new_game(REALMS + KNOWN.replace("2,Birch", "2,Amber"))
    play(game, 1, "[Ind] Expedition east of 2 - 12")
    assert [action["region"] for _, action in discoveries(game.folder.snapshot().judged(1))] == ["4"]
    maker(game).found("Ann", 1, "4", {"resource": "Jade"})
    assert not discoveries(game.folder.snapshot().judged(1))
    assert values(game, "resource")["4"] == ("Jade",)


def test_realms_keep_their_colours_when_others_come_and_when_they_are_renamed(new_game):
    game = new_game()
    first = colours(game)
    play(game, 1, "[Ind] Hoard treasure")
    play(game, 2, "[Ind] Hoard treasure")
    maker(game, 2).ledger("realms", ["Bo"], "realm", "Yew")
    maker(game, 2).ledger("regions", ["3"], "owner", "Alder", new=True)
    later = colours(game)
    assert (later["Amber"], later["Yew"]) == (first["Amber"], first["Birch"])
    assert len(set(later.values())) == 3
    assert colours(game, 1) == first


def test_names_that_start_alike_get_different_letters(new_game):
    game = new_game("Region,Resource\n1,Pearls\n2,Peat\n3,Sea Salt\n4,Spider Silk\n")
    styles = styles_for(game.folder, shown(game, "resource").view, remember=False)
    assert [style.tag for style in styles.values()] == ["Pea", "Peat", "SS", "SpS"]


def test_a_column_of_numbers_shows_a_known_zero_and_runs_from_pale_to_dark(new_game):
    game = new_game(sheet=None)
    play_by(game, 'add_column = "Depth"\ntable = "Regions"\nholds = "number"')
    give_sheet(game, "Region,Depth\n1,10\n2,0\n3,2\n")
    styles = styles_for(game.folder, shown(game, "depth").view, remember=False)
    assert list(styles) == ["0", "2", "10"]
    zero, two, ten = (sum(ImageColor.getrgb(style.colour)) for style in styles.values())
    assert zero > two > ten


def test_a_game_with_no_table_has_no_fog_until_a_later_table_brings_some(new_game):
    game = new_game(sheet=None)
    play(game, 1, "[Ind] Hoard treasure")
    assert list(values(game)) == ["1", "2", "3", "4", "5"]
    give_sheet(game, REALMS + KNOWN, 2)
    assert list(values(game, number=1)) == ["1", "2", "3"]


def test_an_action_on_an_unlisted_region_does_not_lift_its_fog(new_game):
    game = new_game()
    play(game, 1, "[Ind] Buyout TP 1 in region 5 - 15")
    assert "5" not in values(game)


def test_norbayne_is_drawn_from_its_own_tables(new_game):
    sheet = (
        "Player,Realm,State faith,Capital\nAnn,Amber,Ember Choir,1\n\n"
        "Regions\nRegion,Owner,Stable,Explored\n1,Amber,yes,\n2,Amber,no,\n3,none,,no\n\n"
        "Resources\nRegion,Resource,Grade\n1,Salt,Good\n1,Tin,Great\n3,Mithril,Great\n"
    )
    game = new_game(sheet, rules="norbayne")
    assert [values(game, theme) for theme in THEMES[1:]] == [
        {"1": ("Ember Choir",), "2": ("Ember Choir",)},
        {"1": ("Salt", "Tin"), "2": ()},
        {"1": (), "2": ("Unrest",)},
    ]
    assert Image.open(BytesIO(png(game, "resource"))).format == "PNG"
    play(game, 1, "[Mil] Raise troops in region 1")
    play(game, 2, "[Mil] Raise troops in region 1")
    maker(game, 2).ledger("regions", ["3"], "explored", "yes")
    known = (public_view(game.folder.snapshot().judged(number)).closing for number in (1, 2))
    assert [[row.text("grade") for row in ledger.rows_of("resources", "3")] for ledger in known] == [[], ["great"]]


def test_a_battle_is_marked_where_it_was_fought(new_game):
    game = new_game()
    play(game, 1, "[Mil] Attack region 2 with 3 units", closes=False)
    game.forum.post("Bo", turn("[Mil] Defend region 2 with 2 units"))
    game.close(1)
    game.save()
    assert values(game)["2"] == ("Undecided",)
    for _ in range(3):
        for question in game.folder.snapshot().judged(1).questions:
            maker(game).answer(question.code, question.options[0])
        for roll in game.folder.snapshot().judged(1).rolls_owed:
            maker(game).enter_roll(roll.code, dice=dice_range(roll.dice)[1])
    assert [name for name, region in shown(game).view.regions.items() if region.has_battle] == ["2"]


@pytest.mark.parametrize("borders", [["none"], ["none"] * 4, ["2", "1"], ["6", "6", "6", "6", "6", "1"], ["2", "3"]])
def test_a_diagram_has_a_whole_disc_for_every_region(new_game, borders):
    rows = "".join(f"{number},{cell}\n" for number, cell in enumerate(borders, 1))
    view = shown(new_game(f"Region,Borders\n{rows}", plan=None)).view
    areas = np.bincount(diagram_layout(view).shapes.ravel())[1:]
    assert len(areas) == len(view.regions) >= len(borders)
    assert areas.min() > 0.97 * areas.max()


def test_a_game_with_nothing_to_draw_says_why(new_game):
    for game, why in (
        (new_game(sheet=None, plan=None), "no regions to draw yet"),
        (new_game("Region,Explored\n1,no\n"), "No region is explored yet"),
        (new_game(sheet=None, plan=None, rules="fable"), "keep no table of regions"),
    ):
        with pytest.raises(UserError, match=why):
            png(game)


def test_the_commands_draw_colour_and_lift_the_fog(new_game):
    game = new_game()
    drawn = cli("map", "draw", "--by", "Faith", cwd=game.home)
    assert "1 region of which the Regions table says nothing" in drawn.stderr
    assert (game.home / "round 1 faith.png").read_bytes() == png(game, "faith")
    assert cli("map", "draw", "--output", "game.sqlite", cwd=game.home).returncode == 2
    (own := game.home / "map.png").write_bytes(game.folder.database.read(load_map).picture)
    assert "the picture that you brought in" in cli("map", "draw", "--output", own, cwd=game.home).stderr
    assert "is no colour" in cli("map", "colour", "Amber", "reddish", cwd=game.home).stderr
    for words in (("colour", "Ann", "DC143C"), ("explored", "4"), ("explored", "--unlisted")):
        assert cli("map", *words, cwd=game.home).returncode == 0
    assert colours(game)["Amber"] == "#dc143c"
    assert list(values(game)) == ["1", "2", "3", "4", "5"]


def test_the_desk_shows_a_region_and_changes_its_fog_and_the_colours(new_game):
    game = new_game((REALMS + KNOWN + HIDDEN).replace("Birch", HOSTILE.replace("/", "").replace('"', "")))
    play(game, 1, "[Dip] Colonize region 3 - 14")
    tab = Tab(create_app(Desk(game.folder.config.path, clock=game.folder.clock)))
    panel = tab.open("/map?region=3").text("#region")
    assert "Amber Colonize, region 3 ✓ success" in panel
    assert "Owner: none → Amber" in panel
    assert not tab.page.select("main img[onerror]")

    usual = colours(game)
    tab.press("Save the colours", typed={"colour:Amber": "#112233"})
    assert colours(game) == usual | {"Amber": "#112233"}
    tab.press("Use the usual ones")
    assert colours(game) == usual

    assert "A dragon" in tab.open("/map?private=1&region=4").text("#region")
    tab.press("Mark it as explored")
    assert values(game, "resource")["4"] == ("Mithril",)
    tab.press("Put it under fog").press("The players know them all")
    assert list(values(game)) == ["1", "2", "3", "5"]

    saved = tab.client.get(tab.open("/round/1/closer").page.select_one("#map a.primary")["href"])
    assert saved.data == png(game)
    assert "round 1 owner.png" in saved.headers["Content-Disposition"]
