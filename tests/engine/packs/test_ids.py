"""A pack's code and its pack.toml name the same things."""

import ast
from dataclasses import replace

import pytest

from engine.pack_loading import load_pack, pack_names
from engine.rules.pack_ids import Id, PackError, check_ids
from tests.support.paths import ROOT

# By method: the kind of name that it takes, and in which of its arguments.
LOOK_UPS = {
    "chosen": ("choice", slice(1)),
    "has_cue": ("cue", slice(None)),
    "add_news": ("news", slice(1)),
    **dict.fromkeys(("row", "rows", "rows_of", "sorted_rows", "where"), ("table", slice(1))),
    **dict.fromkeys(("number", "text", "flag", "items", "has_item", "is_one_of"), ("column", slice(1))),
    **dict.fromkeys(("set", "adjust", "add_item", "remove_item"), ("column", slice(1, 2))),
}


class Attribute(Id):
    INDUSTRY = "industry"


def names_looked_up(source):
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and getattr(call.func, "attr", None) in LOOK_UPS:
            kind, where = LOOK_UPS[call.func.attr]
            literals = (arg.value for arg in call.args[where] if isinstance(arg, ast.Constant))
            # An order has methods of the same names, for the grammar's terminals and figures.
            if ast.unparse(call.func).endswith("order.number"):
                continue
            yield from ((kind, name) for name in literals if isinstance(name, str) and not name.isupper())


def undefined(source, pack):
    columns = {column for table in pack.tables.values() for column in table.columns}
    defined = {"choice": pack.choices, "cue": pack.orders, "news": pack.news, "table": pack.tables, "column": columns}
    return [(kind, name) for kind, name in names_looked_up(source) if name not in defined[kind]]


def test_an_attribute_that_is_renamed_in_the_toml_alone_is_refused():
    pack = load_pack("mw-alpha")
    attributes = {name.replace("industry", "economy"): words for name, words in pack.attributes.items()}
    with pytest.raises(PackError) as refusal:
        check_ids(replace(pack, attributes=attributes), {"attributes": Attribute})
    assert "its code uses “industry”, which is not among its attributes" in str(refusal.value)
    assert "[actions.buyout] uses “industry”" in str(refusal.value)


def test_a_handler_for_no_action_is_refused():
    with pytest.raises(PackError, match="“buy-out”, which is not among its actions"):
        check_ids(load_pack("mw-alpha"), {"actions": ["buyout", "buy-out"]})


def test_an_id_gives_the_same_roll_code_as_its_string():
    assert repr(("resist", Attribute.INDUSTRY)) == repr(("resist", "industry"))


def test_a_misspelt_column_is_found():
    assert undefined('row.number("treasure") + row.number("tresure")', load_pack("mw-alpha")) == [("column", "tresure")]


@pytest.mark.parametrize("name", pack_names())
def test_the_rules_look_up_only_what_the_pack_defines(name):
    pack = load_pack(name)
    folder = ROOT.joinpath(*pack.package.split("."))
    rules = (path for path in folder.rglob("*.py") if path.parent.name != "reading")
    assert {path.name: found for path in rules if (found := undefined(path.read_text("utf-8"), pack))} == {}
