"""The GM's own forum cookies, from cookies.txt beside the config. No message ever quotes that file."""

import re
from pathlib import Path

from thread_reader.errors import UsageError
from thread_reader.files import MEGABYTE, decode, read_bytes

_PAIR = re.compile(r"[\w.$%-]+=[!-:<-~]*", re.ASCII)


def _exported(lines: list[str], host: str) -> list[str]:
    """The tab-separated file that browser add-ons export. It may hold every site's cookies."""
    rows = [line.removeprefix("#HttpOnly_").split("\t") for line in lines]
    return [
        f"{row[5]}={row[6]}"
        for row in rows
        if len(row) == 7
        and (host == row[0].lstrip(".") or (row[1] == "TRUE" and host.endswith(f".{row[0].lstrip('.')}")))
    ]


def cookie_header(path: Path, host: str) -> str | None:
    if not path.exists():
        return None
    lines = [line.strip("\n ") for line in decode(read_bytes(path, 5 * MEGABYTE)).split("\n") if line.strip()]
    if any(line.count("\t") == 6 for line in lines):
        pairs = _exported(lines, host)
    else:
        typed = ";".join(re.sub(r"(?i)^cookie:", "", line) for line in lines if not line.startswith("#"))
        pairs = [pair.strip() for pair in typed.split(";") if pair.strip()]
    if not pairs or not all(_PAIR.fullmatch(pair) for pair in pairs):
        raise UsageError(
            f"{path} holds no usable cookies for {host}; write one name=value on each line, or delete the file."
        )
    return "; ".join(pairs)
