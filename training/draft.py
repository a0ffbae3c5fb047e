"""Writes a new case's `.reading` file from how its post is read today, for you to correct.

python -m training.draft tests/data/cases/tagged-lines/my-post.txt [PACK]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from engine.packs import DEFAULT_PACK
from thread_reader import check_post
from training.cases import FIELDS


def reading_lines(text: str, pack: str) -> Iterator[str]:
    report = check_post(text, pack)
    if pack != DEFAULT_PACK:
        yield f"rules {pack}"
    if report["scores"]:
        yield " ".join(("scores", *(f"{name}={score}" for name, score in sorted(report["scores"].items()))))
    for action in report["actions"]:
        fields = (f"{name}={'-' if action[key] is None else action[key]}" for name, key in FIELDS.items())
        quote = (action["clause"] or action["text"]).split()[:8]
        yield " ".join((action["attribute"] or "-", action["action"], *fields, "|", *quote))


def main(post: str, pack: str = DEFAULT_PACK) -> None:
    lines = reading_lines(Path(post).read_text("utf-8"), pack)
    Path(post).with_suffix(".reading").write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
