"""A small game with whole tables and one unexplored region, for the tests of what players are given."""

from tests.support.sheets import bring
from thread_reader.closing.finalizing import finalize
from thread_reader.site.drafts import DraftChecker
from thread_reader.site.pages import Site

WORLD = """\
Player,Realm,Aliases,Title,Dip,Mil,Ind,Fai,Int,Capital,State faith,Treasure,Units,Technologies,Specials used,Identity
Ann,Amber,AMB,none,4,6,5,3,2,1,Ember Choir,3,4,Pottery,none,none
Bo,Birch,BIR,none,5,3,3,2,8,3,Tide Song,0,2,Masonry,Diplomacy 5,Convert

Regions
Region,Name,Owner,Kind,Resource,Posts,TP 1,TP 2,Holy site,Unrest,Borders,Natives,GM notes
1,Ambry,AMB,populated,Salt,2,AMB,open,Ember Choir,stable,"2, 3 river, 4 mountain{beyond}",0,{note}
2,Moss,none,wilderness,Furs,1,open,,open,stable,1,0,
3,Birchwood,BIR,populated,Iron,2,BIR,open,Tide Song,unrest,"1 river, 10",0,
4,Crag,none,populated,Tin,1,open,,open,stable,1 mountain,2,
10,Far Fen,none,populated,Peat,1,open,,open,stable,3,1,
{hidden}
Organizations
Organization,Headquarters
Guild of Tallies,{seat}
"""
HIDDEN = '77,Gloomhold,none,unexplored,Starmetal,1,open,,open,stable,"1, 78",5,zzdragon\n'


def bring_world(table, hidden=HIDDEN, beyond=", 77", note="", seat="77"):
    bring(table, WORLD.format(hidden=hidden, beyond=beyond, note=note, seat=seat))


def play_round(table, number, **posts):
    table.open(number)
    for player, lines in posts.items():
        table.forum.post(player, "\n".join(lines))
    table.close(number)
    table.save()


def finalized(table, number):
    finalize(table.folder, number, None, confirmed=True)


def site_of(table):
    return Site(table.folder, table.folder.snapshot())


def checker_of(table):
    return DraftChecker(table.folder.snapshot())
