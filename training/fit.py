"""Fits the weights in `grammar/scoring` to the case book: `python -m training.fit [--tune] [MODEL ...]`."""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from grammar import scoring
from grammar.scoring.doubt import CLOSE
from training.cases import CASE_BOOK, Case, cases_in
from training.examples import Example, examples, model_of
from training.regression import Numbers, Regression
from training.spreads import spreads, tune

_PASSES, _WIDER = 5, 3
# Smaller weights are dropped before the last passes, which keeps the files small.
_LEAST_WEIGHT = 0.06


def _is_plainly_tagged(example: Example) -> bool:
    return "firm" in example.options[0].groups


def _importance(example: Example) -> float:
    """Returns how much an example counts. The cases have far more lists that only look like a turn than play has."""
    of_form = (3 if any(example.answers) else 0.5) if _is_plainly_tagged(example) else 1
    return of_form * (0.4 if example.is_derived else 1)


def _margin(example: Example) -> float:
    """Returns by how much an example should be right. One that is known to be misread need not be."""
    if _is_plainly_tagged(example) and any(example.answers):
        return 3 * CLOSE
    if example.case.is_misread or example.is_derived:
        return -np.inf
    return (3.5 if example.case.is_plain else 1.5) * CLOSE


def regression_of(cases: Sequence[Case]) -> tuple[Regression, Numbers]:
    """Returns the cases' examples, and the margin that each should have."""
    found = [example for case in cases for example in examples(case)]
    return Regression(found, list(map(_importance, found))), np.array(list(map(_margin, found)))


def fitted(regression: Regression, wanted: Numbers, importance: Numbers) -> dict[str, dict[str, float]]:
    """Returns the weights by group and feature."""
    usual = spread = spreads(regression)
    weights = regression.fit(importance, spread, 0 * spread)
    for done in range(1, _PASSES):
        # An example that is still wrong or close counts double in the next pass, so that one new case can mend it.
        importance = np.where(regression.margins(weights) < wanted, 2 * importance, importance)
        if done < _PASSES - 1:
            # This does what leaving features out at random would: a rare but reliable one may then weigh more.
            spread = ((_WIDER * usual) ** -2 + regression.curvatures(weights) / 2) ** -0.5
        if done == _PASSES - 2:
            spread = np.where(abs(weights) < _LEAST_WEIGHT, 1e-6, spread)
        weights = regression.fit(importance, spread, np.where(spread > 1e-6, weights, 0))
    found = defaultdict[str, dict[str, float]](dict)
    for (group, name), weight in sorted(zip(regression.columns, weights.round(2), strict=True)):
        if weight:
            found[group][name] = float(weight)
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="tagged, or a game of plain sentences; all if none is given")
    parser.add_argument("--tune", action="store_true", help="learn the spreads anew first, after a change of features")
    arguments, by_model = parser.parse_args(), defaultdict[str, list[Case]](list)
    for case in cases_in(CASE_BOOK):
        by_model[model_of(case)].append(case)
    tables = {model: regression_of(by_model[model]) for model in arguments.models or by_model}
    if arguments.tune:
        tune([regression for regression, _ in tables.values()])
    for model, (regression, wanted) in tables.items():
        weights = fitted(regression, wanted, regression.importance)
        text = json.dumps(weights, ensure_ascii=False, indent=0, separators=(",", ":"))
        Path(scoring.__file__).with_name(f"{model}.json").write_text(f"{text}\n", "utf-8")
        print(f"{model}: fitted {sum(map(len, weights.values()))} weights to {len(by_model[model])} cases.")


if __name__ == "__main__":
    main()
