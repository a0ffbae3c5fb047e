"""An allowance or a resistance holds only for the target that it names, and a line that may be one is asked about."""

import pytest

from tests.engine.rules.test_described_actions import play_case

ROUND = """
house
  add_table = "Beacons"
  row_name = "Beacon"
  ---
  add_column = "Warden"
  table = "Beacons"
  holds = "realm"
  ---
  add_action = "Kindle"
  belongs_to = "Faith"
  aimed_at = "Beacons"
  target_number = 12
  resisted_by = "Warden"
before beacons
  Beacon      | Warden
  Heron Point | Birch
  Tall Pyre   | Birch
before regions
  Region | Name     | Clergy
  3      | Ironvale | Birch
  4      | Peatmoor | Birch
post Ann
  [Faith] Kindle Heron Point - 13
  [Diplomacy] Sway the Clergy in region 4 - 13
post Bo
  [Industry] Hoard treasure
  Non-actions:
  {line}
"""
ROLL, ASKED, SWAY = "Birch against Amber, Kindle (Heron Point)", "Does that allow or resist", "against Amber, Sway"


def ending(verdicts, *owed):
    return f"verdicts\n  Ann: {verdicts}\nowed\n" + "".join(f"  {each}\n" for each in owed)


@pytest.mark.parametrize(
    ("line", "then"),
    [
        ("Allow Amber to kindle Heron Point", ending("success, pending", SWAY)),
        ("Allow Amber to kindle Tall Pyre", ending("pending, pending", ROLL, SWAY)),
        ("Resist Kindle on Tall Pyre - 14", ending("pending, pending", ROLL, SWAY)),
        ("Resist any attempt on Tall Pyre: 14", ending("pending, pending", ROLL, SWAY)),
        ("Resist any attempt on Heron Point: 14", ending("failure, pending", SWAY)),
        ("Allow Amber to sway Ironvale", ending("pending, pending", ROLL, SWAY)),
        ("Allow Amber to sway Peatmoor", ending("pending, success", ROLL)),
        ("Defend Heron Point against Amber - 13", ending("failure, pending", SWAY)),
        ("Defend Tall Pyre: 13", ending("pending, pending", ROLL, SWAY)),
        ("We let Amber kindle Heron Point", ending("success, pending", SWAY)),
        ("As agreed, we let Amber have Heron Point back and won't resist.", ending("success, pending", SWAY)),
        ("Allow Amber to raid Heron Point", ending("pending, pending", ASKED, SWAY)),
        ("Let Amber try for Heron Point", ending("pending, pending", ASKED, SWAY)),
        ("Allow Amber to kindle the southern one", ending("pending, pending", ASKED, SWAY)),
        ("Allow Amber to kindle Heron Point if it pays", ending("pending, pending", ASKED, SWAY)),
        ("Allow Amber to kindle Tall Pyre, not Heron Point", ending("pending, pending", ASKED, SWAY)),
        ("Heron Point is Amber's for the asking\ngm\n  answer Does that = allows", ending("success, pending", SWAY)),
        ("Bar Heron Point - 14\ngm\n  answer Does that = resists with 14", ending("failure, pending", SWAY)),
        ("Bar Heron Point - 14\ngm\n  answer Does that = neither", ending("pending, pending", ROLL, SWAY)),
    ],
)
def test_a_holders_line_counts_only_for_its_target(tmp_path, line, then):
    play_case(tmp_path, line, ROUND.format(line=line) + then)


def test_the_closer_names_the_row_and_a_great_success(tmp_path):
    keys = 'target_number = 12\n  great_success = 13\n  success_text = "{realm} lights {target}."'
    played = ROUND.format(line="Resist Kindle on Heron Point - 9").replace("target_number = 12", keys)
    told = "closer\n  Amber lights Heron Point, despite the resistance of Birch. It is a great success.\n"
    play_case(tmp_path, "great", f"{played}{told}owed\n  {SWAY}\n")
