"""Fits `grammar/tagged/weights.toml` to the case book by logistic regression: `python -m training.fit`."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from grammar.tagged import classify
from grammar.tagged.doubt import CLOSE
from training.cases import CASE_BOOK, cases_in
from training.examples import Example, examples

WEIGHTS = Path(classify.__file__).with_name("weights.toml")
# A feature of fewer posts than this would only learn those posts by heart.
_FEWEST_POSTS = 2
_INVERSE_PENALTY = 1.0
# By form and answer. The case book has far more lists that only look like a turn than real play has.
_IMPORTANCE = {("firm", True): 6, ("firm", False): 0.3, ("tagged", True): 3, ("headed", True): 3, ("order", True): 3}
_PASSES = 6
_LEAST_WEIGHT = 0.05


def _needs_more_weight(line: Example, score: float) -> bool:
    """Whether a line scores wrong or close. A plainly tagged action is wanted with room to spare."""
    margin = 3 * CLOSE if (line.form, line.is_action) == ("firm", True) else CLOSE
    return (score if line.is_action else -score) < margin and not line.case.is_misread


def fitted(lines: Sequence[Example]) -> dict[str, float]:
    posts = Counter(
        feature for _, feature in {(line.case.path, feature) for line in lines for feature in line.features}
    )
    rows = [{feature: 1 for feature in line.features if posts[feature] >= _FEWEST_POSTS} for line in lines]
    columns = DictVectorizer()
    table, answers = columns.fit_transform(rows), [line.is_action for line in lines]
    model = LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, max_iter=2000)
    importance = [_IMPORTANCE.get((line.form, line.is_action), 1) for line in lines]
    for _ in range(_PASSES):
        # A line that is still wrong or close counts double in the next pass, so that one new case can mend it.
        scores = model.fit(table, answers, importance).decision_function(table)
        again = map(_needs_more_weight, lines, scores)
        importance = [2 * old if is_missed else old for old, is_missed in zip(importance, again, strict=True)]
    weights = zip(columns.feature_names_, model.coef_[0], strict=True)
    return {feature: round(float(weight), 2) for feature, weight in weights if abs(weight) >= _LEAST_WEIGHT}


def main() -> None:
    lines = [line for case in cases_in(CASE_BOOK) for line in examples(case)]
    weights = fitted(lines)
    rows = (f"{json.dumps(feature, ensure_ascii=False)} = {weight}\n" for feature, weight in weights.items())
    WEIGHTS.write_text(
        "# Written by `python -m training.fit`. To change a weight, add a case.\n" + "".join(rows), "utf-8"
    )
    print(f"Fitted {len(weights)} weights to {len(lines)} lines and clauses.")


if __name__ == "__main__":
    main()
