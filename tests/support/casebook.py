"""The case book: each post in tests/data/cases stands beside a .reading file that says how it should be read.

The folders group the posts by layout. To write a post's present reading, for you to correct:

    python -m tests.support.casebook tests/data/cases/tagged-lines/my-post.txt
"""

import sys
from pathlib import Path

from tests.support.paths import DATA
from thread_reader import check_post

CASES = DATA / "cases"
FIELDS = {"region": "region", "slot": "slot", "total": "claimed_total", "result": "claimed_result"}


def posts():
    return sorted(path for path in CASES.glob("*/*") if path.suffix != ".reading")


def describe(text, like=()):
    """A line for the scores and one for each action, with only the fields that the lines of `like` name."""
    got = check_post(text)
    scores = [f"scores {' '.join(f'{name}={score}' for name, score in sorted(got['scores'].items()))}"]
    lines = scores if any(line.startswith("scores") for line in like) or (got["scores"] and not like) else []
    wanted = [line for line in like if not line.startswith(("scores", "none"))]
    for index, action in enumerate(got["actions"]):
        names = [name for name in FIELDS if index >= len(wanted) or f" {name}=" in wanted[index]]
        fields = (f"{name}={'-' if action[FIELDS[name]] is None else action[FIELDS[name]]}" for name in names)
        lines.append(" ".join((str(action["attribute"]), action["action"], *fields)))
    return lines if got["actions"] else [*lines, "none"]


if __name__ == "__main__":
    for post in map(Path, sys.argv[1:]):
        post.with_suffix(".reading").write_text("\n".join(describe(post.read_text("utf-8"))) + "\n", "utf-8")
