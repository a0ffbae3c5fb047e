"""Scores the reader on posts that nothing is fitted to: `python -m training.score`.

Given a folder of cases, it scores those, and lists each miss.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import Any

from thread_reader import check_post
from training.cases import HELD_OUT, Case, cases_in

# As warnings, these findings ask the GM about a reading.
_DOUBTS = ("unread-line", "reading-guessed")
_COLUMNS = ("posts", "orders", "right", "wrong", "dropped", "invented", "without a word", "questions")


def misses(case: Case, actions: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yields each order that is "wrong", "dropped" or "invented", with the details."""
    ids = [order.action for order in case.orders], [action["action"] for action in actions]
    for _, start, end, first, last in SequenceMatcher(None, *ids, autojunk=False).get_opcodes():
        for order, read in zip_longest(case.orders[start:end], actions[first:last]):
            if order is None:
                yield "invented", f"{read['action']} | {read['text']}"
            elif read is None:
                yield "dropped", f"{order.action} | {order.quote}"
            elif order.action != read["action"]:
                yield "wrong", f"{read['action']}, not {order.action} | {order.quote}"
            elif differences := order.differences(read):
                yield "wrong", f"{order.action}: {'; '.join(differences)} | {read['text']}"


def tally(case: Case, listing: bool) -> Counter[str]:
    """Returns a post's figures. A drop or an invention is without a word if the GM is asked nothing about the post."""
    report = check_post(case.text, case.pack)
    found = list(misses(case, report["actions"]))
    questions = sum(f["code"] in _DOUBTS and f["severity"] != "info" for f in report["findings"])
    counts = Counter(kind for kind, _ in found)
    for kind, details in found if listing else ():
        print(f"{case.name}: {kind}{'' if questions else ' without a word'}: {details}")
    counts.update(
        {
            "posts": 1,
            "orders": len(case.orders),
            "right": len(case.orders) - counts["wrong"] - counts["dropped"],
            "without a word": 0 if questions else counts["dropped"] + counts["invented"],
            "questions": questions,
        }
    )
    return counts


def main(folder: Path) -> None:
    by_folder: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in cases_in(folder):
        by_folder[case.path.parent.name].update(tally(case, listing=HELD_OUT not in case.path.resolve().parents))
    print(f"{'':20}", *_COLUMNS, sep="  ")
    for name, counts in by_folder.items():
        print(f"{name:20}", *(f"{counts[column]:{len(column)}}" for column in _COLUMNS), sep="  ")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else HELD_OUT)
