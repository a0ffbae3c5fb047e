"""What holds of edit evidence in all five games, tried on seeded draws from the rule book's cases."""

import os
import re

import pytest

from tests.support.replays import PACKS, Replay, drawn, edits_for_the_gm, other_lines, posts_of, results, with_post
from thread_reader.forums.markup import as_html

SEEDS = range(int(os.environ.get("DRAWS", "12")))
STORY = (
    '<br><br>Our thanks to <a href="member.php?77-Penny">@Penny</a> and her damned geese :smallsmile: '
    "Write to herald@reedmarch.example, or see "
    '<a href="https://wiki.example/lore?id=4">the annals</a> at the café — gladly.'
)
HIDDEN_LINK = "[Only registered and activated users can see links. Click Here To Register]"
RENDERINGS = {
    "a member is renamed": lambda html: html.replace("Penny", "Pennywhistle"),
    "a smiley becomes a picture": lambda html: re.sub(r":small\w+:", '<img src="smile.gif">', html),
    "a word is censored": lambda html: html.replace("damned", "******"),
    "an order's word is censored": lambda html: re.sub(r"(?<![\w/=<])[a-z]{5,}\b(?![^<]*>)", "*****", html, count=1),
    "an address is masked": lambda html: html.replace(
        "herald@reedmarch.example", '<a href="/cdn-cgi/l/email-protection">[email&#160;protected]</a>'
    ),
    "a link is tracked": lambda html: html.replace("?id=4", "?id=4&amp;utm_source=forum"),
    "links are hidden from guests": lambda html: re.sub(r"<a href=\"http.*?</a>", HIDDEN_LINK, html),
    "line breaks are lost": lambda html: html.replace("<br>", ""),
    "line breaks become spaces": lambda html: html.replace("<br>", " "),
    "lines become paragraphs": lambda html: (
        "".join(f"<p>{line}</p>" for line in html.split("<br>") if line) if "<details" not in html else html
    ),
    "the page is given colours": lambda html: f'<span style="color: #eee">{html}</span>',
    "the character set is mistaken": lambda html: html.encode().decode("cp1252", "replace"),
    "quotes are curled": lambda html: html.replace("&#x27;", "’").replace(" - ", " – "),
}


def with_story(_, html):
    return html + STORY


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pack", PACKS)
def test_rendering_an_untouched_post_again_changes_no_verdict(pack, seed):
    dice, case = drawn(pack, seed)
    play = Replay(case, with_story)
    before = results(play.round(case.rounds[0]))
    for _ in range(3):
        names = dice.sample(sorted(RENDERINGS), dice.choice((1, 1, 2, 3)))
        originals = {version.post: version.text.markup for copy in play.earlier_copies[:1] for version in copy.versions}

        def rendered(version, names=names, originals=originals):
            html = originals.get(version.post, version.text.markup)
            for name in names if version.author != "Gm" else ():
                html = RENDERINGS[name](html)
            return html

        play.see_again(rendered, dice.choice(("guest", "member", "unknown")), dice.choice(("import", "poll")))
        judged = play.judge()
        assert (edits_for_the_gm(judged), results(judged)) == ([], before), (case.title, names)


def changed(lines, dice, pack):
    """Returns a post's lines with one small change."""
    lines, at = list(lines), dice.randrange(len(lines))
    others = other_lines(pack)
    words = lines[at].split(" ")
    match dice.choice(("figure", "figure", "word", "drop a word", "add", "drop", "strike", "quote", "move", "spoiler")):
        case "figure":
            figures = list(re.finditer(r"\d+", lines[at]))
            if figure := figures and dice.choice(figures):
                other = max(1, int(figure[0]) + dice.choice((-7, -2, -1, 1, 2, 7)))
                lines[at] = f"{lines[at][: figure.start()]}{other}{lines[at][figure.end() :]}"
        case "word":
            words[dice.randrange(len(words))] = dice.choice(dice.choice(others).split())
            lines[at] = " ".join(words)
        case "drop a word":
            del words[dice.randrange(len(words))]
            lines[at] = " ".join(words)
        case "add":
            lines.insert(dice.randint(0, len(lines)), dice.choice(others))
        case "drop":
            del lines[at]
        case "strike":
            lines[at] = f"[s]{lines[at]}[/s]"
        case "quote":
            lines[at] = f"[quote]{lines[at]}[/quote]"
        case "move":
            lines.insert(dice.randint(0, len(lines) - 1), lines.pop(at))
        case "spoiler":
            lines[at] = f"[spoiler=Last round]{lines[at]}[/spoiler]"
    return lines


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pack", PACKS)
def test_a_late_change_that_alters_any_result_reaches_the_gm(pack, seed):
    # In a few cases of the rule book, no change to a post alters a result.
    assert any(late_changes_that_reach_the_gm(*drawn(pack, f"{seed} {draw}"), pack) for draw in range(3))


def late_changes_that_reach_the_gm(dice, case, pack):
    """Returns how many changes that alter a result it tried, of which each must reach the GM."""
    blocks = [block for block in case.rounds[0] if block[0] != "gm"]
    before, altering = results(Replay(case).round(blocks)), 0
    for _ in range(20):
        index = dice.choice(posts_of(blocks))
        lines = changed(blocks[index][2], dice, pack)
        if results(Replay(case).round(with_post(blocks, index, lines))) == before:
            continue
        late = Replay(case)
        late.round(blocks)
        post = late.posts["actions"][1 + posts_of(blocks).index(index)].post
        late.see_again(
            lambda version, post=post, lines=lines: as_html("\n".join(lines)) if version.post == post else None,
            viewer=dice.choice(("guest", "guest", "member")),
            marked=dice.random() < 0.5,
        )
        assert edits_for_the_gm(late.judge()), (case.title, blocks[index][2], lines)
        if (altering := altering + 1) == 3:
            break
    return altering
