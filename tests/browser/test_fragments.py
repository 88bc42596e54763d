"""Browsers follow our links to the words that they were made for."""

import pytest

from tests.browser.driving import GAP
from whoosh_htmlstrip import Page

# The words between the bars stand after a gap, and all that could mislead a browser before it.
CASES = {
    "a repeat": ("<p>Low tide, high tide", "<p>Spring |tide|, high tide"),
    "case and accents": ("<p>The CAFÉ", "<p>A |cafe|"),
    "part of an earlier word": ("<p>Concatenate", "<p>A |cat|"),
    "part of a word": ("<p>As usual", "<p>It is un|usual|"),
    "a dotted name": ("<p>The path", "<p>Use os.|path|.join"),
    "a cell": (
        "<table><tr><td>Car<td>Yes</table>",
        "<table><tr><td>Boat<td>|Yes|</table>",
    ),
    "a repeated passage": ("<p>Cars<p>Fee<p>Five<p>Cash", "<p>Boats<p>Fee<p>|Five|<p>Cash"),
    "what we exclude": ("<nav>Tides</nav>", "<h2>|Tides|</h2>"),
    "a placeholder": ("<input placeholder=Search>", "<p>We |search| the marsh"),
    "an input's value": ("<input value=Tide><input type=submit value=Go>", "<p>The |tide| turns"),
    "a button's value": ("<input type=submit value=Search>", "<p>We |search| the marsh"),
    "a list box": ("<select size=2><option>Tide</select>", "<p>The |tide| turns"),
    "entities": ("<p>R&amp;D", "<p>|R&amp;D, caf&eacute; &ndash; e-mail&nbsp;100%|"),
    "a soft hyphen": ("<p>Light", "<p>|Light&shy;house|"),
    "inline tags": ("<p>unusual tide", "<p>An |un<b>usual</b>\n <a href=x>tide</a>|"),
    "blocks": ("<p>Boots", "<ul><li>|Boots<li>Map<br>and <img alt=a> compass|</ul>"),
    "code": ("<pre>if x:\n  y</pre>", "<pre>z\n|if x:\n    y  = 1|</pre>"),
    "a permalink": (
        "<p>Pay",
        "<h2>Fees<a style='visibility: hidden'>¶</a></h2><p>|Pay|<p>Cash",
    ),
    "Japanese": ("<p>岬の灯台は白い。", "<p>はい、東京の|灯台|は高いです。"),
    "inside a Japanese word": ("<p>京都です。", "<p>東|京都|庁に行く。"),
    "ruby": ("<p>岬。", "<p>|<ruby>灯台<rt>とうだい</rt></ruby>の光|。"),
    "Arabic": ("<p dir=rtl>هذه مَنارة قديمة", "<p dir=rtl>رأيت |منارة| عالية، في البحر"),
    "Hebrew": ("<p dir=rtl>מגדלור ישן", "<p dir=rtl>ראיתי |מגדלור <b>ישן</b>| בים"),
}


@pytest.fixture
def follow(tab):
    """Open a link into some source, and wait until the element with this id is on the screen."""

    def open_link(source, fragment, wanted):
        kind = "text/html; charset=utf-8"
        tab.route("**/*", lambda route: route.fulfill(body=source, content_type=kind))
        tab.goto(f"http://localhost/{fragment}")
        tab.wait_for_function(
            """id => {
                const top = document.getElementById(id).getBoundingClientRect().top;
                return scrollY > 0 && Math.abs(top) < innerHeight;
            }""",
            arg=wanted,
            timeout=10_000,
        )

    return open_link


@pytest.mark.parametrize("case", CASES)
def test_a_link_scrolls_to_its_words(case, follow):
    earlier, later = CASES[case]
    marked = f"<!doctype html><h1 id=top>Guide</h1>{earlier}{GAP}<div id=here>{later}</div>{GAP}"
    before, wanted, after = marked.split("|")
    page = Page(before + wanted + after, exclude="nav")
    follow(page.source, page.fragment(len(before), len(before + wanted)), "here")


def test_the_anchor_serves_once_the_words_have_changed(follow):
    source = f"<!doctype html>{GAP}<h2 id='fees: é'>Fees</h2><p>Five pounds{GAP}"
    (passage,) = Page(source).passages()
    follow(source.replace("pounds", "euros"), passage.fragment, "fees: é")
