import pytest

from whoosh_htmlstrip.page_index.sites.survey import survey

TOPICS = ["Tides", "csv — Reading files", "E-mail", "Boats"]


def stripped(titles, heading=lambda title: ""):
    sources = {p: f"<title>{title}</title><h1>{heading(title)}</h1>" for p, title in titles.items()}
    pages = survey(sources, sources.get, {}, learns=False, folds=False).pages
    return [pages[path].title for path in titles]


@pytest.mark.parametrize(
    "pattern",
    [
        "{} | Marsh",
        "Marsh: {}",
        "{} - The Marsh - Docs",
        "Marsh :: {}",
        "{}｜干潟",
        "A » {} · B",
        "{} ~ M",
        "{} (GNU Marsh (version 7.3.0))",
    ],
)
def test_the_sites_name_goes(pattern):
    assert stripped({topic: pattern.format(topic) for topic in TOPICS}) == TOPICS


def test_each_version_may_have_its_own_name():
    titles = {f"{n}/{topic}": f"{topic} — Marsh {n}" for n in ("1.0", "2.0") for topic in TOPICS}
    assert stripped(titles) == TOPICS * 2


def test_what_few_titles_or_the_headings_too_have_stays():
    titles = {topic: f"How to: {topic}" for topic in TOPICS}
    assert stripped(titles, heading=lambda title: title) == list(titles.values())
    titles |= {str(n): f"Page {n}" for n in range(5)}
    assert stripped(titles) == list(titles.values())


@pytest.mark.parametrize("pattern", ["{} - {}", "{} ({})"])
@pytest.mark.parametrize("path", ["{}-{}.html", "{1}/{0}.html"])
def test_a_word_that_tells_pages_apart_stays(pattern, path):
    cakes = [*((name, "Vegan") for name in ("Bun", "Tart", "Pie", "Flan")), ("Roll", "Nuts")]
    titles = {path.format(*cake): pattern.format(*cake) for cake in cakes}
    named = {path: f"{title} | Bakery" for path, title in titles.items()}
    assert stripped(titles) == stripped(named) == list(titles.values())


def test_a_number_that_differs_within_a_folder_stays():
    titles = {f"{n}{topic}": f"{topic} | Unit {n}" for n in ("1.1", "1.2") for topic in TOPICS}
    assert stripped(titles) == list(titles.values())


def test_the_front_page_need_not_have_the_name():
    titles = {"index.html": "Home"} | {topic: f"{topic} | Marsh" for topic in TOPICS}
    assert stripped(titles) == ["Home", *TOPICS]
