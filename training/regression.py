"""Fits weights by logistic regression, in which a choice's options compete with each other and with "no order"."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, hstack
from scipy.sparse.linalg import LinearOperator, cg

from training.examples import Example

Numbers = NDArray[np.float64]
FOLDS = 4
_STEPS = 50
# A feature of fewer posts than this would only learn those posts by heart.
_FEWEST_POSTS = 2


class Regression:
    """The examples as a table, with a row for each option and a column for each group's feature."""

    def __init__(self, examples: Sequence[Example], importance: Sequence[float]) -> None:
        options = [option for example in examples for option in example.options]
        sizes = [len(example.options) for example in examples]
        self.starts, self.example = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(sizes)), sizes)
        self.answers = np.array([answer for example in examples for answer in example.answers])
        self.has_order = np.add.reduceat(self.answers, self.starts) > 0
        self.importance = np.array(importance, np.float64)
        names, posts = defaultdict[str, int](count().__next__), defaultdict[str, int](count().__next__)
        rows = [sorted(names[name] for name in sorted(option.names)) for option in options]
        ends = np.cumsum([0, *map(len, rows)])
        plain = csr_matrix((np.ones(ends[-1], np.float32), np.concatenate(rows), ends))
        post = np.array([posts[example.case.name] for example in examples])[self.example]
        by_post = csr_matrix((np.ones(len(post), np.float32), (post, range(len(post)))))
        spelt, blocks, counts = list(names), [], []
        self.columns: list[tuple[str, str]] = []
        for group in sorted({group for option in options for group in option.groups}):
            inside = np.flatnonzero([group in option.groups for option in options])
            block = csr_matrix((np.ones(len(inside), np.float32), (inside, inside)), (len(post),) * 2) @ plain
            seen = (by_post @ block).getnnz(axis=0)
            kept = np.flatnonzero(seen >= _FEWEST_POSTS)
            blocks.append(block[:, kept])
            counts.append(seen[kept])
            self.columns += ((group, spelt[n]) for n in kept)
        self.fold = post[self.starts] % FOLDS
        self.table, self.posts = hstack(blocks, "csr"), np.concatenate(counts)

    def _chances(self, weights: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Returns each option's chance, the same among the right answers alone, and each example's loss."""
        odds = np.exp((self.table @ weights.astype(np.float32)).clip(-50, 50).astype(np.float64))
        every = np.add.reduceat(odds, self.starts) + 1
        right = np.add.reduceat(odds * self.answers, self.starts) + ~self.has_order
        return odds / every[self.example], odds * self.answers / right[self.example], np.log(every / right)

    def _by_column(self, importance: Numbers, of_options: Numbers) -> Numbers:
        sums: Numbers = (importance[self.example] * of_options).astype(np.float32) @ self.table
        return sums

    def fit(self, importance: Numbers, spread: Numbers, start: Numbers) -> Numbers:
        """Returns the weights. `spread` is how far from nought each is expected to be."""

        def loss(scaled: Numbers) -> tuple[float, Numbers]:
            chances, wanted, losses = self._chances(scaled * spread)
            slope = self._by_column(importance, chances - wanted) * spread + scaled
            return float(importance @ losses + scaled @ scaled / 2), slope

        weights: Numbers = minimize(loss, start / spread, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
        return weights * spread

    def curvatures(self, weights: Numbers) -> Numbers:
        """Returns for each column how unsure the weights are of the options that have its feature, summed."""
        chances, _, _ = self._chances(weights)
        return self._by_column(self.importance, chances * (1 - chances))

    def spread_slopes(self, fitted: Numbers, tested: Numbers, spread: Numbers, weights: Numbers) -> Numbers:
        """Returns how the loss on the `tested` examples grows with the logarithm of each spread, once refitted."""
        chances, wanted, _ = self._chances(weights)

        def curvature(step: Numbers) -> Numbers:
            moved = self.table @ (step * spread).astype(np.float32)
            mean = np.add.reduceat(chances * moved, self.starts)[self.example]
            return self._by_column(fitted, chances * (moved - mean)) * spread + step

        slope = self._by_column(tested, chances - wanted) * spread
        solved: Numbers = cg(LinearOperator((len(spread),) * 2, curvature), slope, maxiter=_STEPS // 2)[0]
        return 2 * solved * weights / spread

    def margins(self, weights: Numbers) -> Numbers:
        """Returns by how much each example's best right answer beats its best wrong one."""
        scores = self.table @ weights
        right = np.maximum.reduceat(np.where(self.answers, scores, -np.inf), self.starts)
        wrong = np.maximum.reduceat(np.where(self.answers, -np.inf, scores), self.starts)
        margins: Numbers = np.where(self.has_order, right - np.maximum(wrong, 0), -wrong)
        return margins
