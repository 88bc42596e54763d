"""Takes the site's name off its pages' titles: "Tides | Marsh Trust" is about tides."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from .summary import PageSummary

_LEAST_TITLES = 3
_NEARLY_ALL = 0.9
_FRONT_PAGE = re.compile(r"(?:.*/)?index\.\w+")
_SIGNS = r"""[^\w\s"'“”‘’()\[\]{}&+#$%?!.,，、。]"""
# Signs after a space, ": ", and those that need no space. A hyphen or a slash in a word is none.
_SEPARATOR = re.compile(rf"(?:\s{_SIGNS}+|[:,]+)\s+|\s?[|｜—·•»«›‹：]+\s?|(?<![\0-\x7f])[-_–]")
_VERSION = re.compile(r"\bv\d[\w.]*|\d+\.\d[\w.]*")


def without_version(text: str) -> str:
    return _VERSION.sub("", text)


def site_names(pages: Mapping[str, PageSummary]) -> dict[str, set[str]]:
    """Return, by path, the ends of the page's title that name the site, each with its separator.

    A name tells no pages apart, so nearly every title of the site, or of one language, must have
    it. Only its version number may differ, and only from one folder to another.
    """
    languages, folders = defaultdict(list), defaultdict(list)
    for path, page in pages.items():
        languages[page.lang].append(path)
        for depth in range(1, path.count("/") + 1):
            folders[tuple(path.split("/")[:depth])].append(path)
    sites = [list(pages), *languages.values()]
    but_for_version = _shared_affixes(sites, pages, without_version)
    to_the_letter = _shared_affixes([*sites, *folders.values()], pages, str)
    return {path: but_for_version[path] & to_the_letter[path] for path in pages}


def longest_first(affixes: Iterable[str]) -> list[str]:
    return sorted(affixes, key=lambda affix: (-len(affix), affix))


def without_affix(title: str, *affixes: str) -> str:
    """Take affixes off a title. An affix has `*` for the rest, as in `* | Marsh Trust`."""
    for affix in affixes:
        is_suffix = affix.startswith("*")
        rest = title.removesuffix(affix[1:]) if is_suffix else title.removeprefix(affix[:-1])
        title = rest or title
    return title


def _affixes_of(title: str) -> Iterator[str]:
    """Yield the ends of a title that a separator or a pair of brackets sets off."""
    for separator in _SEPARATOR.finditer(title):
        if separator.start() > 0 and separator.end() < len(title):
            yield f"*{title[separator.start() :]}"
            yield f"{title[: separator.end()]}*"
    for bracket in re.finditer(r" \(", title):
        end = title[bracket.start() :]
        if end.endswith(")") and end.count("(") == end.count(")"):
            yield f"*{end}"


def _shared_affixes(
    groups: Iterable[list[str]], pages: Mapping[str, PageSummary], key: Callable[[str], str]
) -> dict[str, set[str]]:
    """Return, by path, the affixes that nearly all titles of one of its groups have, by `key`."""
    shared = defaultdict[str, set[str]](set)
    for paths in groups:
        titles = {pages[path].title: pages[path].heading for path in paths}
        # "How to: *" is no name if the headings have it too.
        affixes = (_affixes_of(title) for title, heading in titles.items() if heading != title)
        counts = Counter(affix for each in affixes for affix in set(map(key, each)))
        # A front page is often called by the name alone, or "Home".
        fronts = {pages[path].title for path in paths if _FRONT_PAGE.fullmatch(path)}
        unnamed_fronts = sum(not any(_affixes_of(title)) for title in fronts)
        least = max(_LEAST_TITLES, _NEARLY_ALL * (len(titles) - unnamed_fronts))
        for path in paths:
            shared[path].update(
                affix for affix in _affixes_of(pages[path].title) if counts[key(affix)] >= least
            )
    return shared
