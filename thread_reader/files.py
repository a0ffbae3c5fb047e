"""Reads and writes files as people really keep them."""

import codecs
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thread_reader.errors import UserError

MEGABYTE = 1024 * 1024
MAX_PAGE = 20 * MEGABYTE
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"(?i)<meta[^>]{0,200}charset=[\"']?([\w-]+)")


def decode(data: bytes, declared: str | None = None) -> str:
    """Tries UTF-8 first: browsers save it whatever a page declares, and "ISO-8859-1" means windows-1252."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    head = data[:400]
    if encoding is None and head.count(0) > len(head) // 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8", errors="replace" if encoding else "strict")
    except UnicodeDecodeError:
        text = data.decode(_legacy_encoding(data, declared), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _legacy_encoding(data: bytes, declared: str | None) -> str:
    found = _DECLARED.search(data[:4096])
    try:
        name = codecs.lookup(declared or (found[1].decode() if found else "cp1252")).name
        b"a".decode(name, errors="replace")
    except LookupError:
        return "cp1252"
    # One damaged byte must not turn a whole UTF-8 page into mojibake.
    lenient = data.decode("utf-8", errors="ignore")
    if len(lenient) - len(lenient.encode("ascii", errors="ignore")) > len(data) - len(lenient.encode()):
        return "utf-8"
    return "cp1252" if name in ("iso8859-1", "ascii") or name.startswith("utf") else name


def is_plain_text(text: str) -> bool:
    """Not a word processor's file, a PDF or a picture."""
    return not text.startswith(("PK\x03", "%PDF", "{\\rtf")) and "\0" not in text


def read_plain_text(path: Path) -> str:
    """A file that the GM writes by hand."""
    text = decode(read_bytes(path, MEGABYTE))
    if not is_plain_text(text):
        raise UserError(f"{path} is not plain text; save it from Notepad, or from TextEdit as plain text.")
    return text


def too_large(name: object, limit: int) -> UserError:
    return UserError(f"{name} is larger than the limit of {limit // MEGABYTE} MB; check that it is the right file.")


def read_bytes(path: Path, limit: int = MAX_PAGE) -> bytes:
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file in it.")
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise too_large(path, limit)
            return data
    except FileNotFoundError:
        raise UserError(f"There is no file {path}; check its name and folder.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}); close any program that has it open.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place once it is whole. After a fault, the old file is as it was."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)


def write_bytes(path: Path, data: bytes) -> None:
    try:
        with replacing(path) as draft:
            draft.write_bytes(data)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written ({error.strerror}); check the folder, and close any program that has it open."
        ) from None
