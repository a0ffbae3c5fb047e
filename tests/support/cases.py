"""The case book, loaded once: it has thousands of files."""

from training.cases import CASE_BOOK, cases_in

CASES = cases_in(CASE_BOOK)
