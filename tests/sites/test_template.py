"""On generated sites, every word of a page's content stays, and its menus go."""

import random

import pytest

from whoosh_htmlstrip import Page, furniture_selector
from whoosh_htmlstrip.page_index.sites.survey import survey
from whoosh_htmlstrip.page_index.store.documents import words_of

MENU_LINKS = "".join(f"<li><a href=/m{n}.html>Menu{n}</a>" for n in range(4))
MENUS = [
    f"<nav><ul>{MENU_LINKS}</ul></nav>",
    f"<div class=top><ul>{MENU_LINKS}</ul></div>",
    f"<header><a href=/>Logo</a><ul>{MENU_LINKS}</ul></header>",
    f"<nav><ul>{MENU_LINKS}<li><label>{{title}}</label><li>{{own_link}}</ul></nav>",
]
FOOTERS = ["", "<footer><p>Copyright by the makers, {own}", "<div id=end>Copyright by the makers"]
WRAPPERS = ["<main>{}</main>", "<article>{}</article>", "<main><article>{}</article></main>"]
WRAPPERS += ["<div class=content>{}</div>", "<div id=page><div class=content>{}</div></div>"]
PAGERS = ["", "<div class=pager><a href=p{before}.html>Item{before}</a> "
          "<a href=p{after}.html>Item{after}</a></div>"]  # fmt: skip

# `own` is on one page, `some` on a third or a half of them, and `every` on all.
ANYWHERE = [
    "<div class=contact><a href='mailto:{own}@shop.example'>{own}</a></div>",
    "<div class=phone>Call <a href=tel:1>{own}</a></div>",
    "<ul class=files><li><a href=/{own}.pdf>{own}</a><li><a href=/{own}.zip>{own}x</a></ul>",
    "<div class=brand><a href=/brands/{some}.html>{some}</a></div>",
    "<div class=maker><a href=https://{own}.example/>{own}</a></div>",
    "<div class=diet>{some}</div>",
    "<div class='badge {some}'>{some}</div>",
    "<aside><p>{own}</p></aside>",
    "<header><p>{own}</p></header>",
    "<div hidden id=s0><p>{own}</p></div>",
    "<div class=tags><a href=/brands/{some}.html>{some}</a> "
    "<a href=/brands/{own}.html>{own}</a></div>",
]
IN_THE_CONTENT = [
    "<div class=description><p>This one is {every}, with taped seams.</p></div>",
    "<p class=note>All of them are {every}.</p>",
    "<ul class=ing><li><a href=/brands/{every}.html>{every}</a><li><a href=/b>{every}b</a>"
    "<li><a href=/c>{every}c</a><li><a href=/brands/{own}.html>{own}</a></ul>",
    "<ul class=same><li><a href=/a>{every}</a><li><a href=/b>{every}b</a><li><a href=/c>c</a></ul>",
    "<table class=spec><tr><th>{every}<td>{some}</table>",
    "<h2>{every}</h2><ul><li><a href=p{before}.html>Item{before}</a><li><a href=p{after}.html>"
    "Item{after}</a></ul>",
]


def generated_site(seed):
    """Return the sources by path, and the words that each product's page must keep and lose."""
    chance = random.Random(seed)
    count, kinds = chance.choice([3, 4, 6, 12]), chance.choice([2, 3])
    menu, footer, wrapper, pager = map(chance.choice, (MENUS, FOOTERS, WRAPPERS, PAGERS))
    inside = chance.sample(ANYWHERE + IN_THE_CONTENT, chance.randrange(1, 5))
    opening = "<h1>{title}</h1><p>The text about {own}.</p>"
    place = 0 if wrapper.startswith("<div") else chance.randrange(2)
    inside.insert(place, chance.choice([opening, f"<div class=lead>{opening}</div>"]))
    above, below = (chance.sample(ANYWHERE, chance.randrange(2)) for _ in range(2))

    sources, to_keep = {}, {}
    for n in range(count):

        def filled(parts, name, n=n):
            return "".join(
                part.format(
                    title=f"Item{n}",
                    own=f"own{name}{place}x{n}",
                    own_link=f"<a href=/{n}.pdf>leaflet{n}</a>",
                    some=f"some{name}{place}x{n % kinds}",
                    every=f"every{place}",
                    before=(n - 1) % count,
                    after=(n + 1) % count,
                )
                for place, part in enumerate(parts)
            )

        before, content, after = filled(above, "a"), filled(inside, "i"), filled(below, "b")
        frame = filled([menu], "m"), filled([footer], "f")
        body = frame[0] + before + wrapper.format(content + filled([pager], "p")) + after + frame[1]
        sources[f"p{n}.html"] = f"<title>Item{n}</title>{body}"
        own_in_frame = {w for w in words(frame[0] + frame[1]) if w.startswith(("own", "leaflet"))}
        to_keep[f"p{n}.html"] = own_in_frame | (words(before + content + after) - {"call"})
    linked = sorted(w for w in set().union(*to_keep.values()) if w.startswith(("some", "every")))
    for name in linked if chance.random() < 0.5 else ():
        listing = "".join(f"<li><a href=/{path}>{path}</a>" for path in to_keep)
        content = wrapper.format(f"<h1>{name}</h1><p>Made by {name}.</p><ul>{listing}</ul>")
        frame = menu.format(title=name, own_link=""), footer.format(own=name)
        sources[f"brands/{name}.html"] = f"<title>{name}</title>{frame[0]}{content}{frame[1]}"
    return sources, to_keep


def words(source, exclude=None):
    return set(words_of(Page(source, exclude=exclude or None).text))


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in (0, 50, 100)], ids=str)
def test_no_word_of_the_content_is_lost_and_the_menu_is(seeds):
    for seed in seeds:
        sources, to_keep = generated_site(seed)
        findings = survey(sources, sources.get, {}, learns=True, folds=False).pages
        for_all = furniture_selector(sources.values())
        for path, wanted in to_keep.items():
            kept = words(sources[path], findings[path].exclude)
            assert (wanted - kept, "menu1" in kept) == (set(), False), (seed, sources[path])
            assert wanted <= words(sources[path], for_all), (seed, for_all, sources[path])
