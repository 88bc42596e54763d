import pytest

from whoosh_htmlstrip.sites.titles import Headline, site_names, without_affix

TOPICS = ["Tides", "csv — Reading files", "E-mail", "Boats"]


def stripped(titles, heading=lambda title: ""):
    names = site_names({p: Headline(title, heading(title), None) for p, title in titles.items()})
    return [without_affix(title, *names.get(path, ())) for path, title in titles.items()]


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
