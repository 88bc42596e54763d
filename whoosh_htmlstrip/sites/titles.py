"""Takes the site's name off its pages' titles: "Tides | Marsh Trust" is about tides."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..page.spacing import collapsed

_LEAST_TITLES = 3
_TITLE = re.compile(r"<title[^<>]*>([^<]{1,500})", re.IGNORECASE)
_SIGNS = r"""[^\w\s"'“”‘’()\[\]{}&+#$%?!.,，、。]"""
# Signs after a space, ": ", and those that need no space. A hyphen or a slash in a word is none.
_SEPARATOR = re.compile(rf"(?:\s{_SIGNS}+|[:,]+)\s+|\s?[|｜—·•»«›‹：]+\s?|(?<![\0-\x7f])[-_–]")
_VERSION = re.compile(r"\bv\d[\w.]*|\d+\.\d[\w.]*")


class Headline(NamedTuple):
    title: str
    heading: str
    """Its first `h1`."""
    lang: str | None


def without_version(text: str) -> str:
    return _VERSION.sub("", text)


def written_title_parts(source: str) -> set[str]:
    """What a link may call the page. It is found without parsing, so all pages can be asked."""
    title = collapsed(html.unescape(found[1])) if (found := _TITLE.search(source)) else ""
    return {title, *(without_affix(title, affix) for affix in _affixes_of(title))}


def site_names(headlines: Mapping[str, Headline]) -> dict[str, list[str]]:
    """By path, the ends of the page's title that name the site, each with its separator.

    Where the whole site has no one name, each language or folder may have its own.
    """
    groups: dict[object, list[str]] = defaultdict(list)
    for path, headline in headlines.items():
        folders = path.split("/")[:-1]
        for group in None, ("lang", headline.lang), tuple(folders[:1]), tuple(folders[:2]):
            groups[group].append(path)
    found: dict[str, list[str]] = {}
    for paths in sorted(groups.values(), key=len, reverse=True):
        shared = _shared_affixes({headlines[path] for path in paths})
        for path in paths:
            affixes = [affix for affix in _affixes_of(headlines[path].title) if affix in shared]
            if affixes and path not in found:
                found[path] = sorted(affixes, key=len, reverse=True)
    return found


def without_affix(title: str, *affixes: str) -> str:
    """An affix is written with `*` for the rest of the title, as in `* | Marsh Trust`."""
    for affix in affixes:
        is_suffix = affix.startswith("*")
        rest = title.removesuffix(affix[1:]) if is_suffix else title.removeprefix(affix[:-1])
        title = rest or title
    return title


def _affixes_of(title: str) -> Iterator[str]:
    for separator in _SEPARATOR.finditer(title):
        if separator.start() > 0 and separator.end() < len(title):
            yield f"*{title[separator.start() :]}"
            yield f"{title[: separator.end()]}*"


def _shared_affixes(headlines: set[Headline]) -> set[str]:
    """Those that most titles have. "How to: *" is no name if the headings have it too."""
    titles = {headline.title: headline.heading for headline in headlines}
    counts = Counter(
        affix for title in titles for affix in _affixes_of(title) if titles[title] != title
    )
    return {affix for affix, n in counts.items() if n >= _LEAST_TITLES and n > len(titles) / 2}
