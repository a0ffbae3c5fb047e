"""Parses markup with BeautifulSoup, which is slow, for the few places that need all of CSS's selectors."""

import warnings

from bs4 import BeautifulSoup

from grammar.markup.elements import CONTROL


def parse_soup(markup: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        # bs4 second-guesses markup that looks like an address or like XML, as a post may.
        warnings.simplefilter("ignore")
        return BeautifulSoup(CONTROL.sub(" ", markup), "lxml")
