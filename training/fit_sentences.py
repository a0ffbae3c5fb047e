"""Fits a game's weights to the case book: `python -m training.fit_sentences GAME`."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from grammar import scoring
from grammar.scoring.doubt import CLOSE
from training.cases import CASE_BOOK, cases_in
from training.regression import Example, Regression
from training.sentence_examples import sentence_examples

_SPREAD = 0.6
_PASSES = 5
_LEAST_WEIGHT = 0.02


def fitted(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """Returns the weights by group and feature."""
    regression = Regression(examples)
    spread = _SPREAD * np.minimum(1, (regression.posts / 10) ** -0.25)
    importance, weights = np.where(regression.has_order, 2.0, 1.0), np.zeros(len(spread))
    is_wanted = np.array([not example.case.is_misread for example in examples])
    for _ in range(_PASSES):
        # A choice that is still wrong or close counts double in the next pass, so that one new case can mend it.
        weights = regression.fit(importance, spread, weights)
        importance = np.where(is_wanted & (regression.margins(weights) < 2 * CLOSE), 2 * importance, importance)
    found = defaultdict[str, dict[str, float]](dict)
    for (group, name), weight in sorted(zip(regression.columns, weights, strict=True)):
        if abs(weight) >= _LEAST_WEIGHT:
            found[group][name] = round(float(weight), 2)
    return found


def main(game: str) -> None:
    examples = [example for case in cases_in(CASE_BOOK) if case.pack == game for example in sentence_examples(case)]
    weights = fitted(examples)
    text = json.dumps(weights, ensure_ascii=False, indent=0, separators=(",", ":"))
    Path(scoring.__file__).with_name(f"{game}.json").write_text(f"{text}\n", "utf-8")
    print(f"Fitted {sum(map(len, weights.values()))} weights to {len(examples)} choices.")


if __name__ == "__main__":
    main(sys.argv[1])
