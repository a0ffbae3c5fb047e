"""What a note advises, and what a ruling on it still covers."""

import json
from dataclasses import replace

from engine.findings import Finding, unmet
from engine.pack_loading import load_pack
from engine.rulings import Ruling
from engine.setup import Setup
from engine.turns.apply_rulings import finding_anchor
from reports.context import Context
from reports.formats.render import as_json, fragments
from reports.players.notes import notes_report
from reports.public import public_view
from tests.support.rulebook import BOOK, Case, Play, noted, still_owed

WORLD = (BOOK / "mw-alpha" / "three-realms.world").read_text("utf-8")


def played(text, **pack_changes):
    case = Case("mw-alpha", "", WORLD + text)
    play = Play(case)
    play.pack = replace(play.pack, **pack_changes)
    return play, play.round(case.rounds[0])


def test_a_packs_advice_reaches_notes_on_non_actions_and_yields_to_a_findings_own():
    text = "post Ann\n  1. [Diplomacy] Stabilize region 3 - 14\n  Non-actions:\n  Disband 9 units\n"
    notes = noted(played(text, advice={"needs-unmet": "Ask the steward."})[1])
    assert any("it has 3. Ask the steward." in note for note in notes)
    assert any("belongs to Birch. Choose one of your regions" in note for note in notes)


def test_a_waiver_stored_with_one_message_outlasts_what_the_tables_hold():
    play, judged = played("post Ann\n  1. [Diplomacy] Stabilize region 3 - 14\n")
    turn = judged.turns[0]
    anchor = finding_anchor(Finding("needs-unmet", "error", "", (1,)), turn.turn)
    stored = unmet("Stabilize", "the region is the realm's own")
    play.rulings.append(Ruling(1, 1, "waive", "Gm", "", "Ann", anchor, "needs-unmet", stored))
    waived = [f.set_aside for f in play.judge().turns[0].findings if f.code == "needs-unmet"]
    assert waived == [False, True]


def test_side_rolls_take_the_games_own_dice():
    settings = replace(Play(Case("mw-alpha", "", "")).pack.settings, dice="3d6")
    text = "before regions\n  Region | Base\n  2 | Lantern Court\n"
    text += "post Ann\n  1. [Military] Destroy the base in region 2 - 15\n"
    assert ["3d6" in roll for roll in still_owed(played(text, settings=settings)[1])] == [True]


def test_what_the_gm_only_narrates_is_not_shown_as_undecided():
    judged = played("post Ann\n  1. [Intrigue] Investigate the comet - 15\n  2. [Military] Hoard treasure\n")[1]
    assert [action.told_in_closer for action in public_view(judged).turns[0].actions] == [True, False]


def test_a_rulers_die_is_not_taken_for_an_action_whose_roll_has_a_loose_label():
    dice = "dice Ann\n  Heir Int (1d4)[2]\n  murder (2d6+6)[13]\n"
    link = "[url=https://forums.example.org/showthread.php?p=2#post2]13[/url]"
    judged = played(f"{dice}post Ann\n  1. [Intrigue] Investigate the queen's murder ({link})\n")[1]
    assert judged.turns[0].actions[0].roll.total == 13


def test_a_stored_note_words_a_narrated_action_as_the_live_one_does():
    view = public_view(played("post Ann\n  1. [Intrigue] Investigate the comet - 15\n")[1])
    stored = json.loads(as_json(notes_report(view, Context("", Setup(load_pack("mw-alpha")), str))))
    assert "the GM tells what comes of it" in "".join(
        text for _, text in fragments("notes", stored, "text", stored=True)
    )
