from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thread_reader.forums.addresses import address, page_url, post_url, thread_number

BASE = "https://board.example.org/talk/"
HOME = f"{BASE}showthread.php?71-Lakes"
SESSION = "s=" + "0f" * 16
# Each list holds the spellings of one place.
PLACES = [
    [
        "showthread.php?p=9#post9",
        f"{BASE}showthread.php?{SESSION}&amp;p=9&viewfull=1#post9",
        f"{BASE}showsinglepost.php?p=9&postcount=4",
        f"{BASE}threads/71-New-name?p=9",
        "/threads/post-2024-war.71/post-9",
        "/index.php?goto/post&id=9",
        f"{BASE}index.php?/topic/71-a/&do=findComment&comment=9",
        f"{BASE}lakes/71-title-post9.html#post9",
        "#post9",
        "/redirect.php?url=https%3A%2F%2Fboard.example.org%2Fshowthread.php%3Fp%3D9",
    ],
    ["showthread.php?p=10"],
    ["showthread.php?p=9#post10"],
    [HOME, "showthread.php?t=71", "/threads/post-2024-war.71/", "threads/71-Old/page1", "index.php?showtopic=71"],
    [f"{HOME}/page2", "showthread.php?t=71&page=2", "/topic/71-a/page/2/"],
    [
        "member.php?12-Ann",
        f"{BASE}member.php?{SESSION}&u=12",
        "/members/12-anne",
        "/members/2nd-ann.12/",
        f"{BASE}index.php?/profile/12-ann/&do=hovercard",
        "index.php?app=core&module=members&controller=profile&id=12",
    ],
    ["member.php?13-Ann"],
    ["mailto:ann@example.org", "/cdn-cgi/l/email-protection#1a2b", f"{BASE}cdn-cgi/l/email-protection"],
    [
        "https://docs.example.com/d/AAA/edit?b=2&a=1",
        "http://www.Docs.example.com:80/d/AAA/edit/?a=1&b=2&utm_source=forum&fbclid=x#",
        "//docs.example.com/d/%41AA/edit?a=1&amp;b=2&usp=sharing&gclid=4",
        "/proxy.php?link=https%3A%2F%2Fdocs.example.com%2Fd%2FAAA%2Fedit%3Fa%3D1%26b%3D2&hash=abc",
        "https://www.google.com/url?sa=t&q=https%3A%2F%2Fdocs.example.com%2Fd%2FAAA%2Fedit%3Fa%3D1%26b%3D2&usg=1",
        "https://href.li/?https://docs.example.com/d/AAA/edit?a=1&b=2",
        "/goto/link-confirmation?url=aHR0cHM6Ly9kb2NzLmV4YW1wbGUuY29tL2QvQUFBL2VkaXQ%2FYT0xJmI9Mg%3D%3D&s=1",
    ],
    ["https://docs.example.com/d/BBB/edit?a=1&b=2"],
    ["https://docs.example.net/d/AAA/edit?a=1&b=2"],
    ["https://docs.example.com/d/AAA/edit?a=2&b=2"],
    ["https://docs.example.com/d/AAA/edit?a=1&b=2#gid=7"],
    ["https://docs.example.com/my_files/a.png", "/out?url=https://docs.example.com/my_files/a.png&hash=12"],
    ["https://docs.example.com/my_files/b.png"],
    ["https://docs.example.com/search?s=one"],
    ["https://docs.example.com/search?s=two"],
    ["https://news.example.com/2024-plans.html"],
    ["https://news.example.com/2024-review.html"],
    ["rules.php", "/talk/rules.php", f"{BASE}rules.php?{SESSION}", "http://www.board.example.org/talk/rules.php"],
    ["attachment.php?attachmentid=5&d=1", f"{BASE}attachment.php?{SESSION}&attachmentid=5&d=2"],
    ["/talk/forums/games.4/", f"{BASE}forums/old-games.4/"],
]


@pytest.mark.parametrize("spellings", PLACES, ids=lambda spellings: spellings[0][-30:])
def test_every_spelling_of_a_place_has_one_key(spellings):
    keys = {href: address(href, HOME).key for href in spellings}
    assert len(set(keys.values())) == 1 and None not in keys.values(), keys


def test_different_places_have_different_keys():
    for (one, *_), (other, *_) in combinations(PLACES, 2):
        assert address(one, HOME).key != address(other, HOME).key


def test_members_and_mail_have_named_keys():
    assert [address(href).key for href in ("member.php?12-Ann", "mailto:a@example.org")] == ["member 12", "mail"]


@pytest.mark.parametrize("href", ["./Lakes_files/map.png", "cid:frame-1@mhtml.blink", "file:///C:/a.png", "", "#"])
def test_a_link_that_saving_replaced_has_no_key(href):
    assert address(href, HOME).key is None


@given(st.lists(st.sampled_from([*"[]:/?&#=%.-7a", "http", "aHR0c", "go", "threads/", "//"])).map("".join))
def test_any_text_can_be_taken_for_a_link(href):
    address(href, HOME)


@pytest.mark.parametrize(
    ("url", "second", "link"),
    [
        ("threads/71-Salt/page4", "threads/71-Salt/page2", "threads/71-Salt?p=9#post9"),
        ("index.php?threads/a.71/", "index.php?threads/a.71/page-2", "index.php?threads/a.71/post-9"),
        ("games/71-salt-4.html", "games/71-salt-2.html", "games/71-salt-post9.html#post9"),
        ("f3/salt-71/index4.html", "f3/salt-71/index2.html", "f3/salt-71/index4.html"),
        (
            "index.php?id=71&controller=topic&app=forums&module=forums&page=4",
            "index.php?app=forums&module=forums&controller=topic&id=71&page=2",
            "index.php?app=forums&module=forums&controller=topic&id=71&do=findComment&comment=9",
        ),
    ],
)
def test_other_forms_of_a_threads_address(url, second, link):
    url = BASE + url
    assert (thread_number(url), page_url(url, 2), post_url(url, "9")) == ("71", BASE + second, BASE + link)
