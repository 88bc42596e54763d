"""Finds the pages that repeat others: old versions, copies, joins and lists of teasers.

A page is known by a fingerprint of each sentence. An index from fingerprint to pages says who
shares what, so no page is compared with every other. Shared text alone never makes a copy, since
two products may have one description: a folder, a link or its size must say which is the original.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from ..page.page import Page
from .versions import lineages, split_version

_SENTENCE_END = re.compile(r"[.!?。！？…](?:(?<=[^.!?])|(?<!\d.)(?: |$))")
"""Not the dot of "4.2. Tides", or a table of contents would quote each chapter."""
_SHORTEST_SENTENCE = 12
_FINGERPRINTED = 32
"""The last characters of a sentence. Its first may have run together with a heading or a date."""
_OPENING = 4
"""A teaser has one of its page's first so many sentences."""
_COMMONPLACE = 30
"""A sentence that more pages have tells nothing about any two of them."""
_MANY_PARTS = 10
_HALF, _MOST = 0.5, 0.7
_ADDRESS = re.compile(r"(?P<host>(?:[a-zA-Z]+:)?//[^/?#]*)?(?P<path>[^?#]*)")


class Gist(NamedTuple):
    title: str
    sentences: dict[int, int]
    """By its fingerprint, the length of each."""
    canonical: str | None

    @staticmethod
    def of(page: Page, title: str) -> "Gist":
        pieces = _SENTENCE_END.split(" ".join(page.text.split()))
        written = (text for text in pieces if len(text) >= _SHORTEST_SENTENCE)
        sentences = {hash(text[-_FINGERPRINTED:].strip()): len(text) for text in written}
        links = page.select("link[rel~=canonical][href]") if "canonical" in page.source else []
        return Gist(title, sentences, links[0].attrs["href"] if links else None)

    def share_in(self, sentences: Container[int]) -> float:
        """How much of its text is among these."""
        shared = sum(length for key, length in self.sentences.items() if key in sentences)
        return shared / (sum(self.sentences.values()) or 1)


def copies_among(gists: Mapping[str, Gist]) -> dict[str, str]:
    """By the path of each old version or declared copy, the page that stands for it."""
    originals = {}
    for lineage in lineages(gists):
        for newer, older in pairwise(lineage):
            # Folders such as 1.1/ and 1.2/ may also be a book's sections.
            is_same_title = gists[older].title == gists[newer].title != ""
            if is_same_title or gists[older].share_in(gists[newer].sentences) >= _HALF:
                originals[older] = newer
    for path, gist in gists.items():
        target = gist.canonical and path_meant(gist.canonical, path, gists)
        if not target or target == path or path in originals or originals.get(target) == path:
            continue
        if gist.share_in(gists[target].sentences) >= _MOST:
            originals[path] = target
    return originals


def collections_among(
    gists: Mapping[str, Gist], page_at: Callable[[str], Page]
) -> dict[str, list[str]]:
    """By each page that is mostly made of others, whole or as teasers, those others."""
    found = {}
    for path, others in _sharing_most(gists):
        page = page_at(path)
        headings = [heading.text for heading in page.select("h1, h2, h3, h4, h5, h6")]
        parts = _joined(gists[path], others, "\n".join(headings), gists)
        if not _make_up(gists[path], parts, gists):
            parts = _teased(path, page, others, set(headings), gists)
        if _make_up(gists[path], parts, gists):
            found[path] = sorted(parts)
    # Two lists quote the same posts, and a page may link to the one that prints it.
    real = {p for p in found if _make_up(gists[p], set(found[p]) - found.keys(), gists)}
    return {path: [part for part in found[path] if part not in real] for path in real}


def _sharing_most(gists: Mapping[str, Gist]) -> Iterator[tuple[str, Counter[str]]]:
    """Each page whose text is mostly in others of its version, and how many sentences each has."""
    having: dict[object, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    versions = {path: having[split_version(path)[1]] for path in gists}
    for path, in_version in versions.items():
        for key in gists[path].sentences:
            in_version[key].append(path)
    for path, in_version in versions.items():
        shared = {key for key in gists[path].sentences if len(in_version[key]) > 1}
        if gists[path].share_in(shared) >= _HALF:
            telling = (in_version[key] for key in shared if len(in_version[key]) <= _COMMONPLACE)
            if others := Counter(other for paths in telling for other in paths if other != path):
                yield path, others


def _make_up(whole: Gist, parts: Iterable[str], gists: Mapping[str, Gist]) -> bool:
    return whole.share_in({key for part in parts for key in gists[part].sentences}) >= _HALF


def _joined(
    whole: Gist, others: Counter[str], headings: str, gists: Mapping[str, Gist]
) -> list[str]:
    """The far smaller pages that it holds. A few might only share its options or its warnings, so
    those must stand under their own titles."""
    parts = [
        path
        for path, shared in others.items()
        if len(gists[path].sentences) <= min(2 * shared, _MOST * len(whole.sentences))
        and gists[path].share_in(whole.sentences) >= _MOST
    ]
    titles = {gists[path].title for path in parts}
    are_titled = sum(title in headings for title in titles - {""}) > max(1, len(titles) / 2)
    are_many = sum(len(gists[path].sentences) > 2 for path in parts) >= _MANY_PARTS <= len(titles)
    return parts if are_titled or are_many else []


def _teased(
    path: str, page: Page, others: Container[str], headings: set[str], gists: Mapping[str, Gist]
) -> list[str]:
    """The pages whose text it quotes under their title, with a link.

    A post links to its tag's list too. But only the list has the other's title as a heading, or
    quotes several pages.
    """
    own, text = gists[path].sentences.keys(), " ".join(page.text.split())
    targets = {path_meant(href, path, gists) or "" for href in page.tree.values("href")}
    quoted = [
        target
        for target in targets
        if target in others
        and gists[path].title != gists[target].title in text
        and not own.isdisjoint(islice(gists[target].sentences, _OPENING))
    ]
    if headed := [target for target in quoted if gists[target].title in headings]:
        return headed
    # The lists of a post's several tags all open with the same sentences of it.
    openings = Counter(
        key for target in quoted for key in islice(gists[target].sentences, _OPENING)
    )
    own_openings = {key for key, count in openings.items() if count == 1}
    return quoted if len(quoted) > 1 and gists[path].share_in(own_openings) >= _HALF else []


def path_meant(href: str, path: str, paths: Container[str]) -> str | None:
    """The page that a link on this page leads to. We don't know where the site is published, so a
    link from the root may begin with folders that aren't ours."""
    address = _ADDRESS.match(href.strip())
    if not address or not address[0]:
        return None
    file = unquote(address["path"])
    is_from_root = address["host"] or file.startswith("/")
    folder = "/" if is_from_root else f"/{posixpath.dirname(path)}"
    parts = posixpath.normpath(posixpath.join(folder, file)).strip("/").split("/")
    for first in range(len(parts) if is_from_root else 1):
        name = "/".join(parts[first:])
        for guess in name, posixpath.join(name, "index.html"), f"{name}.html":
            if guess in paths:
                return guess
    return None
