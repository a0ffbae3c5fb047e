"""Finds the pages in what a browser saved: single files, complete pages, MHTML, zips and folders."""

import email
import email.policy
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from hashlib import blake2b
from pathlib import Path, PurePath

from dateutil import parser

from thread_reader.errors import UserError
from thread_reader.files import MAX_PAGE, MEGABYTE, decode, read_bytes, too_large

MAX_ARCHIVE = 500 * MEGABYTE
MAX_MHTML = 100 * MEGABYTE
MAX_ARCHIVE_DEPTH = 3
MAX_FILES = 20_000
SUFFIXES = {".html", ".htm", ".xhtml", ".php", ".mht", ".mhtml", ".zip", ".webarchive"}
_RESOURCES = re.compile(
    r"(?i)(?:_files|-Dateien|_fichiers|_archivos|_bestanden|_pliki|_arquivos|-filer)$|^__MACOSX$|^\."
)
_STAMP = re.compile(r"<!-- thread-reader (\{.{0,4000}?\}) -->")
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->|\n url: (\S+)")
_SAVED_DATE = re.compile(r"\n saved date: \w+ (\w+ \d+ \d+ [\d:]+) GMT([+-]\d+)")


@dataclass(frozen=True)
class SavedPage:
    """A saved page. `loaded_at` is the bookmarklet's time, and `saved_at` the file's, which copying can change."""

    name: str
    html: str
    digest: str
    saved_at: datetime
    url: str | None = None
    loaded_at: datetime | None = None


@dataclass(frozen=True)
class Unreadable:
    name: str
    error: UserError


def _stamp(html: str) -> tuple[str | None, datetime | None]:
    """Returns the bookmarklet's address and time. They count only at the file's start, where no post can put them."""
    found = _STAMP.match(html)
    with suppress(ValueError, KeyError, TypeError):
        if found:
            stamp = json.loads(found[1])
            return str(stamp["url"]), datetime.fromisoformat(stamp["loaded_at"]).astimezone(UTC).replace(microsecond=0)
    return None, None


def _from_mhtml(data: bytes) -> tuple[bytes, str | None, datetime | None]:
    message = email.message_from_bytes(data, policy=email.policy.default)
    part = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    payload = part.get_payload(decode=True) if part else None
    if part is None or not isinstance(payload, bytes):
        raise UserError("This web archive holds no page; save it again as “Web page, HTML only”.")
    saved_at = None
    with suppress(ValueError, TypeError):
        saved_at = parsedate_to_datetime(message["Date"]).astimezone(UTC)
    url = message["Snapshot-Content-Location"] or part["Content-Location"]
    return payload, str(url) if url else None, saved_at


def _from_webarchive(data: bytes) -> tuple[bytes, str | None, None]:
    import plistlib

    try:
        main = plistlib.loads(data)["WebMainResource"]
        return bytes(main["WebResourceData"]), main.get("WebResourceURL"), None
    except (ValueError, KeyError, TypeError):
        raise UserError("This Safari archive is damaged; save the page again as “Page Source”.") from None


def saved_page(name: str, data: bytes, file_time: datetime) -> SavedPage:
    url, saved_at, page = None, None, data
    if data.startswith(b"bplist"):
        page, url, saved_at = _from_webarchive(data)
    elif re.search(rb"(?im)^content-type: multipart/related", data[:4000]):
        page, url, saved_at = _from_mhtml(data)
    if len(page) > MAX_PAGE:
        raise too_large("The page", MAX_PAGE)
    html = decode(page, is_page=True)
    if not html.strip():
        raise UserError("No posts were found: this file is empty; let the page finish loading, and save it again.")
    stamped_url, loaded_at = _stamp(html)
    if origin := _SAVED_FROM.search(html[:2000]):
        url = url or origin[1] or origin[2]
    if date := _SAVED_DATE.search(html[:2000]):
        with suppress(ValueError, OverflowError):
            saved_at = parser.parse(f"{date[1]} {date[2]}").astimezone(UTC)
    digest = blake2b(data, digest_size=8).hexdigest()
    return SavedPage(name, html, digest, saved_at or file_time, stamped_url or url, loaded_at)


def is_page_name(path: PurePath) -> bool:
    """Returns whether a file may be a saved page. The pictures and frames that come with a "complete page" are not."""
    is_resource = path.name.startswith(".") or any(map(_RESOURCES.search, path.parts[:-1]))
    return path.suffix.lower() in SUFFIXES and not is_resource


def _limit(name: str) -> int:
    limits = {".zip": MAX_ARCHIVE, ".mht": MAX_MHTML, ".mhtml": MAX_MHTML, ".webarchive": MAX_MHTML}
    return limits.get(PurePath(name).suffix.lower(), MAX_PAGE)


class _Unpacker:
    """Unpacks a file, with one limit of size for a zip and all the zips inside it."""

    def __init__(self) -> None:
        self.bytes_left = MAX_ARCHIVE

    def contents(self, name: str, data: bytes, file_time: datetime, depth: int = 0) -> Iterator[SavedPage | Unreadable]:
        try:
            if data.startswith(b"PK"):
                yield from self._archive(name, data, depth)
            else:
                yield saved_page(name, data, file_time)
        except UserError as error:
            yield Unreadable(name, error)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
            damaged = UserError("This zip is damaged or has a password; unpack it yourself and import the folder.")
            yield Unreadable(name, damaged)

    def _archive(self, name: str, data: bytes, depth: int) -> Iterator[SavedPage | Unreadable]:
        if depth >= MAX_ARCHIVE_DEPTH:
            raise UserError(
                f"Zips are nested more than the limit of {MAX_ARCHIVE_DEPTH} deep; "
                "unpack them yourself and import the folder."
            )
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if is_page_name(PurePath(member.filename))]
            self.bytes_left -= sum(member.file_size for member in members)
            if self.bytes_left < 0 or len(members) > MAX_FILES:
                raise UserError(
                    f"This zip unpacks to more than the limit of {MAX_ARCHIVE // MEGABYTE} "
                    f"MB or {MAX_FILES:,} pages; import it in parts."
                )
            if not members:
                raise UserError("This zip holds no saved pages; check that it is the right file.")
            for member in members:
                inner = f"{name}/{member.filename}"
                if member.file_size > _limit(inner):
                    yield Unreadable(inner, too_large("It", _limit(inner)))
                else:
                    file_time = datetime(*member.date_time).astimezone(UTC)
                    yield from self.contents(inner, archive.read(member), file_time, depth + 1)


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if is_page_name(file.relative_to(path)) and file.is_file())


def pages_in_data(name: str, data: bytes, file_time: datetime) -> Iterator[SavedPage | Unreadable]:
    return _Unpacker().contents(name, data, file_time)


def pages_in(file: Path) -> Iterator[SavedPage | Unreadable]:
    try:
        data = read_bytes(file, _limit(file.name))
        file_time = datetime.fromtimestamp(int(file.stat().st_mtime), UTC)
    except UserError as error:
        yield Unreadable("", error)
    else:
        yield from pages_in_data(str(file), data, file_time)
