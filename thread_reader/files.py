"""Reads and writes files as people really keep them."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thread_reader.errors import UserError

MEGABYTE = 1024 * 1024
MAX_PAGE = 20 * MEGABYTE
# The web means windows-1252 by these names, and a page that can name its encoding in ASCII is not in UTF-16.
_MISLABELS = ("iso-8859-1", "iso8859-1", "latin1", "latin-1", "ascii", "us-ascii", "utf-16")


def decode(data: bytes, charset: str = "utf-8", is_page: bool = False) -> str:
    """Returns the text of a file or a reply, with Unix line ends.

    UTF-8 is tried before `charset` and a page's own label, as browsers save that whatever a page declares.
    """
    from bs4 import dammit

    # The library's guess from the bytes alone takes windows-1252 for windows-1250, and it logs each empty file.
    dammit.chardet_module, logging.getLogger(dammit.__name__).disabled = None, True
    decoded = dammit.UnicodeDammit(
        data,
        user_encodings=["utf-8", charset],
        exclude_encodings=_MISLABELS,
        is_html=True,
        smart_quotes_to="html" if is_page else None,
    )
    return (decoded.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")


def is_plain_text(text: str) -> bool:
    """Returns False for a word processor's file, a PDF or a picture."""
    return not text.startswith(("PK\x03", "%PDF", "{\\rtf")) and "\0" not in text


def read_plain_text(path: Path) -> str:
    """Returns the text of a file that the GM writes by hand, and refuses a word processor's."""
    if not is_plain_text(text := decode(read_bytes(path, MEGABYTE))):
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
    """Yields a draft that takes the file's place once it is whole. After a fault, the old file is as it was."""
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
