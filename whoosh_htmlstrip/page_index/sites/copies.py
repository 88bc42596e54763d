"""Finds the pages that repeat others: old versions, declared copies, and collections.

Pages are compared by their shingles, which are short runs of words. The containment of one page in
another is the share of its shingles that the other has too, and it must be over a half. Shared text
alone never makes a copy, since two products may have one description: a folder, a link or a heading
must also say which page is the original.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import filterfalse, islice, pairwise

from whoosh_htmlstrip.core.page.page import Page

from .hrefs import base_of, target_of
from .summary import PageSummary
from .versions import UNVERSIONED, lineages, split_version

_SAMPLE_SIZE = 300
"""Boilerplate is looked for in at most so many pages."""
_COMMONPLACE = 15
"""A shingle that more pages have tells nothing about any two of them."""
_OPENING, _SHORTEST_QUOTATION = 100, 5
"""A page quotes another if it has five of the other's first hundred shingles."""
_MANY_PARTS = 10
"""A page that has fewer others whole may only share its options or its warnings with them."""

_Pages = Mapping[str, PageSummary]


def copies_among(pages: _Pages) -> dict[str, str]:
    """Return, by the path of each old version or declared copy, the page that stands for it."""
    frequencies, sample_size = _frequencies(pages)
    originals: dict[str, str] = {}
    for path, original in _claims(pages):
        if path in originals or originals.get(original) == path:
            continue
        # On a small site, boilerplate is what most pages have, and not only these two.
        these = len({split_version(path)[0], split_version(original)[0]})
        limit = max(these, min(sample_size / 2, _COMMONPLACE))
        shingles, others = pages[path].shingles, pages[original].shingles
        telling = {shingle for shingle in shingles if frequencies[shingle] <= limit}
        if _is_mostly_in(telling, others) or (shingles and shingles == others):
            originals[path] = original
    return originals


def collections_among(pages: _Pages, page_at: Callable[[str], Page]) -> dict[str, list[str]]:
    """Return, by the path of each page that is mostly made of others, the paths of those others.

    A collection has its parts whole, as `print.html` does, or as teasers, as a list of posts does.
    """
    frequencies, _ = _frequencies(pages)
    boilerplate = {shingle for shingle, count in frequencies.items() if count > _COMMONPLACE}
    openings = {
        path: array("q", islice(filterfalse(boilerplate.__contains__, page.shingles), _OPENING))
        for path, page in pages.items()
    }

    def text_of(path: str) -> set[int]:
        return set(pages[path].shingles) - boilerplate

    def is_made_of(path: str, parts: Iterable[str]) -> bool:
        return _is_mostly_in(text_of(path), (s for part in parts for s in pages[part].shingles))

    def parts_of(path: str, quoted: set[str]) -> set[str]:
        """Return the quoted pages of which this page is a collection, if it is one.

        A short post has the text of its tag's list, and links to it too. So the parts must be
        known by their titles as headings, or by their number.
        """
        page, text = page_at(path), text_of(path)
        own_names = {pages[path].title, pages[path].heading, ""}
        names = {other: {pages[other].title, pages[other].heading} - own_names for other in quoted}
        shown, linked = " ".join(page.text.split()), _linked_from(path, page, pages)
        teased = {other for other in quoted & linked if any(n in shown for n in names[other])}
        whole = {other for other in quoted if _is_small_part(text_of(other), text)}
        headings = {heading.text for heading in page.select("h1, h2, h3, h4, h5, h6")}
        headed = {part for part in teased | whole if headings & names[part]}
        if (headed & teased or len(headed) > 1) and is_made_of(path, headed):
            return headed | whole
        if _is_table_of_contents(page):
            return set()
        if len(whole) >= _MANY_PARTS and is_made_of(path, whole):
            parts = whole
        elif _is_mostly_in(text, (s for t in teased for s in openings[t])):
            parts = teased
        else:
            return set()
        # Where one page has most of the text, either of the two may be the original.
        return set() if any(_is_mostly_in(text, pages[p].shingles) for p in parts) else parts

    found = {
        path: parts
        for path, quoted in _quotations(pages, openings)
        if is_made_of(path, quoted) and (parts := parts_of(path, quoted))
    }
    # Two lists quote the same posts, and neither is the other's original.
    real = {path for path, parts in found.items() if is_made_of(path, parts - found.keys())}
    return {path: sorted(found[path] - real) for path in real}


def _is_mostly_in(shingles: set[int], others: Iterable[int]) -> bool:
    """Say whether the containment of the shingles in the others is over a half."""
    return len(shingles.intersection(others)) > len(shingles) / 2


def _is_small_part(part: set[int], whole: set[int]) -> bool:
    return _is_mostly_in(part, whole) and len(part) < len(whole)


def _is_table_of_contents(page: Page) -> bool:
    """Say whether most of a page's text is the labels of links. A paragraph in a link is none."""

    def words_in(selector: str) -> int:
        return sum(len(element.text.split()) for element in page.select(selector))

    return words_in("a[href]") - words_in("a[href] :is(p, div)") > len(page.text.split()) / 2


def _frequencies(pages: _Pages) -> tuple[Counter[int], int]:
    """Count the pages that have each shingle, in a sample. Return the sample's size too.

    All the versions of a page count as one.
    """
    every, frequencies = sorted(lineages(pages)), Counter[int]()
    sample = every[:: len(every) // _SAMPLE_SIZE + 1]
    for lineage in sample:
        frequencies.update({shingle for path in lineage for shingle in pages[path].shingles})
    return frequencies, len(sample)


def _claims(pages: _Pages) -> Iterator[tuple[str, str]]:
    """Pair each page with its possible originals: its next, newest and canonical version."""
    for lineage in lineages(pages):
        for newer, older in pairwise(lineage):
            yield older, newer
            yield older, lineage[0]
    for path, page in pages.items():
        if page.canonical and page.canonical.path != path:
            yield path, page.canonical.path


def _quotations(
    pages: _Pages, openings: Mapping[str, Iterable[int]]
) -> Iterator[tuple[str, set[str]]]:
    """Yield each page with the pages whose opening it quotes.

    An inverted index of the openings spares comparing every page with every other. A page in a
    version's folder quotes only pages of that version.
    """
    indexes: dict[object, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, opening in openings.items():
        for version in {split_version(path)[1], UNVERSIONED}:
            for shingle in opening:
                indexes[version][shingle].append(path)
    for path, page in pages.items():
        unversioned, version = split_version(path)
        index = indexes[version]
        postings = (index[shingle] for shingle in page.shingles if shingle in index)
        counts = Counter(
            other for paths in postings if len(paths) <= _COMMONPLACE for other in paths
        )
        quoted = (other for other, count in counts.items() if count >= _SHORTEST_QUOTATION)
        yield path, {other for other in quoted if split_version(other)[0] != unversioned}


def _linked_from(path: str, page: Page, pages: _Pages) -> set[str]:
    """Return the paths of the site's pages to which a page links."""
    base = base_of(page)
    targets = (target_of(href, path, pages, base) for href in page.tree.values("href"))
    return {target.path for target in targets if target}
