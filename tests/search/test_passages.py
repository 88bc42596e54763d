"""Each passage can answer something."""

import pickle

CONTENTS = "".join(f"<li><a href=p{n}.html>Herons, part {n}</a>" for n in range(4))


def texts(pages, text, **options):
    return [passage.text for passage in pages.passages(text, **options)]


def test_a_bare_heading_gives_way_to_what_follows(pages, put):
    put(
        a="<h1>Herons</h1><h2>Food</h2><h3>Eels</h3><p>At dawn.<h3>Voles</h3><p>In frost.",
        b="<h1>Herons</h1>",
    )
    assert texts(pages, "herons") == ["Eels\nAt dawn."]


def test_tables_of_contents_are_passed_over_however_many(pages, put):
    put(**{f"c{n}": f"<h1>Herons</h1><ul>{CONTENTS}</ul>" for n in range(14)})
    put(a="<p>See <a href=a>one</a>, <a href=b>two</a> or <a href=c>three</a> herons on the wall.")
    assert texts(pages, "herons", top=1) == ["See one, two or three herons on the wall."]


def test_a_text_is_given_once(pages, put):
    put(
        a="<h2>Food</h2><p>Herons eat eels.",
        b="<h2>2. Food</h2><p>Herons\n eat eels.",
        c="Herons fly.",
    )
    assert len(texts(pages, "herons")) == 2


def test_a_page_that_matches_by_its_title_gives_its_opening(pages, put):
    put(a="<title>Herons</title><h1>About</h1><h2>Food</h2><p>Eels.<h2>Nests</h2><p>Trees.")
    (passage,) = pages.passages("herons")
    assert passage.text == "Food\nEels."
    assert pickle.loads(pickle.dumps(passage)) == passage


def test_an_opening_may_follow_a_heading_of_each_rank(pages, put):
    headings = "".join(f"<h{rank}>Part {rank}</h{rank}>" for rank in range(1, 7))
    put(a=f"<title>Zebra</title>{headings}<p>It has stripes.")
    assert [passage.text for passage in pages.passages("zebra")] == ["Part 6\nIt has stripes."]
