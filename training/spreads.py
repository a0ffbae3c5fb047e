"""How far from nought each kind of feature's weights are expected to be, which `python -m training.fit --tune` learns.

A kind that helps on posts that the fit has not seen gets a wider spread, and one that only misleads a narrower one.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from training.regression import FOLDS, Numbers, Regression

_FILE = Path(__file__).with_name("spreads.json")
_USUAL, _PASSES, _STEP = 0.45, 8, 0.25
# A slope of this much or more moves a spread by a whole step.
_STEEP = 10


def _kinds(regression: Regression) -> list[str]:
    """Returns each column's kind of feature. One in the widest group has a spread of its own."""
    return [name.partition(": ")[0] + ", shared" * (group == "any") for group, name in regression.columns]


def spreads(regression: Regression, widths: Mapping[str, float] | None = None) -> Numbers:
    """Returns each column's spread. That of a common feature is a little narrower, as many others overlap it."""
    widths = json.loads(_FILE.read_bytes()) if widths is None else widths
    found: Numbers = np.exp([widths.get(kind, 0) for kind in _kinds(regression)]) * (regression.posts / 10) ** -0.1
    return _USUAL * found


def tune(regressions: Sequence[Regression]) -> None:
    """Moves each kind's spread, pass by pass, the way that lessens the loss on a fold that was left out."""
    widths = Counter[str]()
    for step in range(_PASSES):
        slopes = Counter[str]()
        for regression in regressions:
            spread, importance = spreads(regression, widths), regression.importance
            is_tested = regression.fold == step % FOLDS
            weights = regression.fit(importance * ~is_tested, spread, 0 * spread)
            found = regression.spread_slopes(importance * ~is_tested, importance * is_tested, spread, weights)
            for kind, slope in zip(_kinds(regression), found, strict=True):
                slopes[kind] += slope
        widths.subtract({kind: _STEP * np.tanh(slope / _STEEP) for kind, slope in slopes.items()})
    _FILE.write_text(json.dumps({kind: round(widths[kind], 1) for kind in sorted(widths)}, indent=0) + "\n", "utf-8")
