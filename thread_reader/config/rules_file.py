"""One house-rules file as text: its changes, and the line on which each key stands."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from engine.remedies import GmMessage, Remedy, for_desk
from engine.rules.house_rules.change import CHANGE_KINDS, KEYS, Change, Mistake, id_for, read_change
from thread_reader.config.lenient_toml import TomlError, load_toml
from thread_reader.errors import UsageError, UserError
from thread_reader.files import read_plain_text

MAX_CHANGES = 500
_HEADING = re.compile(r"""(?i)\s*\[\[\s*["']?changes?["']?\s*\]\]""")
_KEY = re.compile(r"""\s*["']?([\w -]+?)["']?\s*[=.]|\s*\[+\s*([\w-]+)""")
_CURLY_VALUE = re.compile(r"""(?:[^#"']*=)?[ \t\[]*[“”„‘’]""")
_CURLY_QUOTE = re.compile(r"[“”„]|(?<![^\W\d_])[‘’]|[‘’](?![^\W\d_]| [^\W\d_])")


def problem_in(place: str, problem: str) -> Remedy:
    """Words a problem in a settings file. The desk leaves the place out, since it shows forms and not the file."""
    at_desk = for_desk(problem)
    return Remedy(f"In {place}: {problem}", at_desk[0].upper() + at_desk[1:])


class RulesError(UsageError):
    """A mistake in a house-rules file. `problem` is the mistake and its remedy, without the place."""

    def __init__(self, path: Path, text: str, line: int | None, problem: str) -> None:
        self.problem = problem if problem[-1] in ".?" else GmMessage(problem, ".")
        if line:
            shown = text.split("\n")[line - 1].strip()[:120]
            super().__init__(f"In {path}, line {line}: {self.problem}\n  {line} | {shown}")
        else:
            super().__init__(problem_in(str(path), str(self.problem)))


@dataclass(frozen=True)
class WrittenChange:
    """A change and its `lines` in the file. They count from 1, and are empty if it has no heading of its own."""

    change: Change
    lines: range

    @property
    def key(self) -> str:
        """Returns a name for the change that stays the same when other changes come and go."""
        return sha256(repr(self.change).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class RulesFile:
    path: Path
    text: str
    extends: str = ""
    written: tuple[WrittenChange, ...] = ()

    def error(self, key: str | None, problem: str, lines: range | None = None) -> RulesError:
        """Returns an error that points at the line of a key, or else at the first of `lines`."""
        texts = self.text.split("\n")
        keyed = ((n, _KEY.match(texts[n - 1][:100])) for n in (range(1, len(texts) + 1) if lines is None else lines))
        line = next((n for n, found in keyed if found and id_for(found[1] or found[2]) == key), None)
        return RulesError(self.path, self.text, line or (lines[0] if lines else None), problem)


def read_text(path: Path) -> str:
    try:
        return read_plain_text(path)
    except UserError as error:
        raise UsageError(error.message) from None


def _syntax_advice(message: str, line: str) -> str:
    if "overwrite" in message or "twice" in message or "immutable" in message:
        return "this key is given twice; start each change with a line [[change]], with double brackets"
    if "\\" in line:
        return "a \\ cannot be read; write / instead"
    if line.count('"') % 2:
        return "a quotation mark is missing; put one at each end of the words"
    if line.lstrip().startswith("["):
        return "this heading cannot be read; write [[change]]"
    if "=" not in line:
        return "this line cannot be read; write it as key = value, or start it with # to make it a comment"
    if " " in line.partition("=")[0].strip():
        return "a key has no spaces; write _ between its words, like from_round"
    return 'this value cannot be read; put words between quotation marks, and lists in brackets: ["one", "two"]'


def _repair_line(line: str) -> str:
    """Straightens a word processor's quotation marks round a value. Apostrophes stay, as in a closer's sentence."""
    return _CURLY_QUOTE.sub('"', line) if _CURLY_VALUE.match(line) else line


def _parse(path: Path, text: str) -> tuple[str, dict[str, Any]]:
    """Returns the text, with a word processor's quotation marks and spaces put right, and its data."""
    try:
        return load_toml(re.sub("[\u200b\ufeff\x1a]", "", re.sub("[\u00a0\u202f]", " ", text)), _repair_line)
    except RecursionError:
        raise UsageError(f"{path} has too many brackets within brackets; check that it is the right file.") from None
    except TomlError as error:
        line, lines = error.line, error.lines_so_far
        if "Unclosed array" in str(error):
            line = max((n for n, each in enumerate(lines, 1) if re.search(r"= *\[", each)), default=line)
        raise RulesError(path, error.text, line, _syntax_advice(str(error), lines[line - 1])) from None


def _change_lines(text: str, count: int) -> list[range]:
    lines = text.split("\n")
    starts = [number for number, line in enumerate(lines, 1) if _HEADING.match(line)]
    return list(map(range, starts, (*starts[1:], len(lines) + 1))) if len(starts) == count else [range(0)] * count


def parse_rules_file(path: Path, text: str) -> RulesFile:
    # Headings in two spellings would be two lists, and the order of their changes would be lost.
    text = "\n".join(_HEADING.sub("[[change]]", line, 1) if _HEADING.match(line) else line for line in text.split("\n"))
    text, data = _parse(path, text)
    source, data = RulesFile(path, text), {id_for(key): value for key, value in data.items()}
    for key in (key for key in data if key not in ("extends", "change")):
        stray = (key in CHANGE_KINDS or key in KEYS) and not isinstance(data[key], dict | list)
        advice = "put a line [[change]] above it" if stray else "the file holds only `extends` and [[change]] blocks"
        raise source.error(key, f"`{key}` cannot stand here; {advice}")
    extends, entries = data.get("extends"), data.get("change", [])
    if not isinstance(extends, str) or not extends.strip():
        raise source.error("extends", 'the file must name its rules; start it with a line like extends = "mw-alpha"')
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise source.error("change", "write [[change]], with double brackets")
    if len(entries) > MAX_CHANGES:
        raise RulesError(path, text, None, f"it has more than {MAX_CHANGES} changes; merge those on one action")
    written = []
    for entry, lines in zip(entries, _change_lines(text, len(entries)), strict=True):
        try:
            written.append(WrittenChange(read_change(entry), lines))
        except Mistake as mistake:
            raise source.error(mistake.key, mistake.message, lines) from None
    return RulesFile(path, text, extends.strip(), tuple(written))
