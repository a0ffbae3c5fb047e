from fractions import Fraction

import pytest

from engine.catalogue import exact, figure
from engine.pack import load_pack
from grammar.amounts import total
from grammar.sentences import sentences
from thread_reader.forums.markup import as_html, body_of


def cut(text):
    return list(sentences(body_of(as_html(text)), load_pack("fable").vocabulary))


@pytest.mark.parametrize(
    ("text", "wealth"),
    [
        ("2.5 gold", "5/2"),
        ("0,25 gold", "1/4"),
        ("1½ gold", "3/2"),
        ("1/4 gold", "1/4"),
        ("4,000gold", "4000"),
        ("turn 7 Wealth: two", "2"),
    ],
)
def test_an_amount_is_exact_however_it_is_written(text, wealth):
    assert total(cut(text)[0].amounts) == {"wealth": Fraction(wealth)}


@pytest.mark.parametrize("cell", ["3", "0.25", "1/3"])
def test_a_sum_in_a_cell_is_written_back_as_it_was(cell):
    assert figure(exact(cell)) == cell


@pytest.mark.parametrize("text", ["Check (DC 26): 1d20 + 16 - 1 ⇒ (13) + 16 - 1 = 28 Success!", "d20+15 (13) = 28"])
def test_a_typed_d20_gives_its_face_and_its_total(text):
    (roll,) = cut(text)[0].rolls
    assert (roll.dice, roll.faces, roll.modifier, roll.total) == ("1d20", (13,), 15, 28)


def test_a_heading_gives_its_mood_to_the_lines_below_it_up_to_a_gap():
    text = "Price list:\nFarm 1 wealth\n\nFor month 4 I suggest--\nA mine\n\nBuild a farm. Or a mine?"
    assert [s.mood for s in cut(text)] == ["list", "list", "proposal", "proposal", None, "question"]
