"""Adds and removes tables, columns and kinds of unit."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from engine.rules.house_rules.aliases import distinctive_words
from engine.rules.house_rules.change import Change, Mistake, id_for, look_up, normalized, plain_name
from engine.rules.pack import UNIT_WORDS, Pack
from engine.rules.table_schema import REALMS, REGIONS, CellError, Column, Table, Value

_TYPES = {"yes or no": "flag"}
# Besides keys, `strict` columns and those of the fog, the columns that a round cannot be worked out without.
_NEEDED = ("owner", "ruler", "specials", "retired", "treasure")


def table_called(key: str, wanted: str, pack: Pack) -> Table:
    named = {t.id: (t.name, t.id, t.name_column.name) for t in pack.tables.values() if not t.removed}
    return pack.tables[look_up(key, "table", wanted, named)]


def column_called(key: str, wanted: str, table: Table) -> Column:
    named = {column.id: (column.name, column.id, *column.aliases) for column in table.value_columns}
    return table.columns[look_up(key, f"column of {table.name}", wanted, named)]


def cell_value(key: str, text: str, column: Column) -> Value:
    """Returns what a GM's text means in a column."""
    try:
        value = column.read(text)
    except CellError as error:
        advice = str(error).removesuffix(", or leave it empty")
        raise Mistake(key, f"{column.name} cannot hold “{text}”; {advice}") from None
    if value is None:
        raise Mistake(key, f"“{text}” stands for a value that is not known; write a value, or “none”")
    return value


def with_table(pack: Pack, table: Table) -> Pack:
    return replace(pack, tables={**pack.tables, table.id: table})


def with_column(pack: Pack, column: str, table: str = REALMS, **changes: Any) -> Pack:
    columns = pack.tables[table].columns
    changed = {**columns, column: replace(columns[column], **changes)}
    return with_table(pack, replace(pack.tables[table], columns=changed))


def with_new_column(pack: Pack, table: Table, column: Column, change: Change, after: Iterable[str] = ()) -> Pack:
    """Returns the pack with a column behind the last of some others, or else at the end."""
    for key, name in ((change.kind, column.name), *(("aliases", alias) for alias in column.aliases)):
        if taken := table.column(name):
            raise Mistake(key, f"“{name}” already means the column {taken.name} of {table.name}; choose another word")
    if column.id in table.columns and not table.columns[column.id].removed:
        raise Mistake(change.kind, f"the rules use the name “{column.name}” themselves; choose another")
    columns = [each for each in table.columns.values() if each.id != column.id]
    columns.insert(max((at + 1 for at, each in enumerate(columns) if each.id in after), default=len(columns)), column)
    return with_table(pack, replace(table, columns={each.id: each for each in columns}))


def without_column(pack: Pack, column: str, table: str = REALMS, starts_as: Value | None = None) -> Pack:
    return with_column(pack, column, table, removed=True, internal=True, starts_as=starts_as)


def with_terms(pack: Pack, kinds: Iterable[str], words: Iterable[str]) -> Pack:
    """Returns the pack with more words for some of the reader's terminals."""
    more = {kind: tuple(dict.fromkeys((*pack.terms.get(kind, ()), *words))) for kind in kinds}
    return replace(pack, terms={**pack.terms, **more})


def _with_first_value(column: Column, change: Change) -> Column:
    text = change.get("starts_as")
    return column if text is None else replace(column, starts_as=cell_value("starts_as", text, column))


def _table_of(change: Change, pack: Pack) -> Table:
    if not change.get("table"):
        raise Mistake(change.kind, f'“{change.subject}” needs its `table`, like "{pack.tables[REALMS].name}"')
    return table_called("table", change.get("table"), pack)


def add_column(pack: Pack, change: Change) -> Pack:
    name, table, options = plain_name(change.kind, change.subject), _table_of(change, pack), change.get("options", ())
    old = next((each for each in table.columns.values() if each.removed and id_for(each.name) == id_for(name)), None)
    if old and (table.id != REALMS or old.id not in pack.renamed):
        return with_column(pack, old.id, table.id, removed=False, internal=False)
    holds = change.get("holds", "text")
    if options and holds != "text":
        raise Mistake("options", f"a column with `options` holds one of them, so `holds` cannot be “{holds}”")
    if change.get("list") == "yes" and holds in ("number", "yes or no"):
        raise Mistake("list", "a `list` holds texts, realms or regions; choose one of those for `holds`")
    low, high = change.get("lowest", 0), change.get("highest", Column.high)
    if (holds != "number" and (low, high) != (0, Column.high)) or low > high:
        raise Mistake(change.kind, "`lowest` and `highest` are for a number, and the first cannot exceed the second")
    column = Column(
        id_for(name),
        name,
        "choice" if options else _TYPES.get(holds, holds),  # type: ignore[arg-type]
        many=change.get("list") == "yes",
        aliases=change.get("aliases", ()),
        words={option: "" if normalized(option) == "none" else option for option in options},
        low=low,
        high=high,
        private=change.get("private") == "yes",
        added=True,
    )
    return with_new_column(pack, table, _with_first_value(column, change), change)


def remove_column(pack: Pack, change: Change) -> Pack:
    table = _table_of(change, pack)
    column = column_called(change.kind, change.subject, table)
    if table.id == REALMS and column.id in (*pack.attributes, *pack.units):
        what = "an attribute" if column.id in pack.attributes else "a kind of unit"
        raise Mistake(change.kind, f"{column.name} is {what}; remove it as such")
    if not column.added and (column.strict or column.id in (*_NEEDED, *table.hidden_while, *table.in_plain_sight)):
        raise Mistake(change.kind, f"the rules cannot do without {column.name}; leave its cells empty instead")
    pack = with_table(pack, replace(table, found=[each for each in table.found if each != column.id]))
    return without_column(pack, column.id, table.id)


def add_table(pack: Pack, change: Change) -> Pack:
    name = plain_name(change.kind, change.subject)
    old = next((each for each in pack.tables.values() if id_for(name) in (each.id, id_for(each.name))), None)
    if old and not old.removed:
        raise Mistake(change.kind, f"there is a table {old.name} already; add columns to it, or choose another name")
    if old:
        columns = {key: replace(c, internal=c.removed or not c.name) for key, c in old.columns.items()}
        return with_table(pack, replace(old, columns=columns, removed=False))
    if not (row := change.get("row_name")):
        raise Mistake(change.kind, f'{name} needs a `row_name`, the heading of its first column, like "Guild"')
    key = Column(id_for(row), row, names=id_for(name), added=True)
    return with_table(pack, Table(id_for(name), name, {key.id: key}, private=change.get("private") == "yes"))


def remove_table(pack: Pack, change: Change) -> Pack:
    table = table_called(change.kind, change.subject, pack)
    if table.id in (REALMS, REGIONS):
        raise Mistake(change.kind, f"the rules cannot do without {table.name}; leave it empty instead")
    columns = {**table.columns, **{column.id: replace(column, internal=True) for column in table.value_columns}}
    return with_table(pack, replace(table, columns=columns, removed=True))


def _refuse_fixed_units(pack: Pack, change: Change) -> None:
    if not pack.units:
        raise Mistake(change.kind, f"the kinds of unit in {pack.name} are fixed; remove this change")


def add_unit(pack: Pack, change: Change) -> Pack:
    _refuse_fixed_units(pack, change)
    word = normalized(plain_name(change.kind, change.subject)).removesuffix(" units").removesuffix(" unit")
    words, key = (word, *map(normalized, change.get("aliases", ()))), f"{word}_units"
    if key in pack.units and pack.tables[REALMS].columns[key].removed:
        return with_column(pack, key, removed=False, internal=False)
    for each in words:
        is_taken = any(each in pack.terms.get(UNIT_WORDS + unit, ()) for unit in pack.units if unit != key)
        if " " in each or is_taken or each in ("land", "unit", "units") or not distinctive_words(each, pack):
            raise Mistake(change.kind, f"“{each}” will not do for a kind of unit; write one word that is its alone")
    column = Column(key, f"{word.capitalize()} units", "number", aliases=words, high=999)
    pack = with_new_column(pack, pack.tables[REALMS], _with_first_value(column, change), change, after=pack.units)
    pack = with_terms(pack, (UNIT_WORDS + key, "QUALITY", "LAND"), words)
    rule = pack.actions["recruit-unit"]
    cue = f"recruit|raise|train|muster|levy|build|hire {'|'.join(words)}"
    actions = {**pack.actions, rule.id: replace(rule, hints=(*rule.hints, cue))}
    return replace(pack, units=tuple(dict.fromkeys((*pack.units, key))), actions=actions)


def remove_unit(pack: Pack, change: Change) -> Pack:
    _refuse_fixed_units(pack, change)
    columns = (pack.tables[REALMS].columns[unit] for unit in pack.units)
    named = {c.id: (c.name, c.name.removesuffix(" units"), *c.aliases) for c in columns if not c.removed}
    unit = look_up(change.kind, "kind of unit", change.subject, named)
    if unit == pack.units[0]:
        raise Mistake(change.kind, "the rules cannot do without land units; remove this change")
    return without_column(pack, unit, starts_as=0)
