"""Cuts a page into the documents that stand for it in the index."""

import html
import marshal
import posixpath
import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from whoosh.fields import TEXT

from whoosh_htmlstrip.core.analysis.stemming import primary_subtag
from whoosh_htmlstrip.core.analysis.words import UnicodeAnalyzer
from whoosh_htmlstrip.core.page.matching import descendants, select
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.outline import TITLES
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.reading import with_numbers_parted
from whoosh_htmlstrip.core.page.sections import Section, sections_to_index
from whoosh_htmlstrip.core.page.spacing import collapsed
from whoosh_htmlstrip.search_box.operators import SYMBOL

from . import schema, values
from .ornaments import without_ornaments
from .record import Record

Document = dict[str, Any]
Selectors = tuple[str | None, str | None]
"""The selectors that one page includes and excludes, beyond the index's options."""

LARGEST_PAGE_MB = 16
"""In UTF-8. The costliest page of that size, of random Chinese characters, needs under 2 GB."""
_LONGEST_TITLE = 200
_OPENING_LENGTH = 300
"""Characters. A page says in its first sentence or two what it is for."""
_LONGEST_TERM = 200

# "Chapter 4. Tides", "4.2. Tides" and "print(*objects)"
_NUMBER_OR_ARGUMENTS = re.compile(r"^(?:\w+ )?[A-Z\d]+(?:\.\d+)*\.\s|(?<=\w)\(.*")
_FIRST_NAME = re.compile(r"\S[^\s(]*")  # Of "print(*objects)", "print".
_WORDS = UnicodeAnalyzer()


class NewPage(NamedTuple):
    """A new page is kept as it was put, and waits for the commit."""

    path: str
    packed_source: bytes
    size: int
    title: str | None
    lang: str | None
    values: dict[str, Any]
    boost: float
    repeats: tuple[str, ...]
    selectors: Selectors


class PageEntry(NamedTuple):
    """An entry holds the facts about a page.

    Its document stores them as a dict, so the index names no class.
    """

    path: str
    title: str
    lang: str | None
    values: dict[str, Any]
    """The values of the user's fields that are stored."""
    facets: dict[str, list[Any]]
    """By field, the values under which the page is found, counted and sorted."""
    section_count: int
    length: int
    """The number of characters in its text."""
    boost: float = 1.0
    repeats: tuple[str, ...] = ()
    """The paths of the pages whose text it has."""
    selectors: Selectors = (None, None)
    lists: tuple[str, ...] = ()
    """The fields that were given a list."""


def is_too_large(source: str) -> bool:
    most = LARGEST_PAGE_MB * 2**20
    return len(source) > most or len(source.encode(errors="replace")) > most


def packed(source: str) -> bytes:
    return zlib.compress(source.encode(errors="surrogatepass"), 1)


def unpacked(packed_source: bytes) -> str:
    return zlib.decompress(packed_source).decode(errors="surrogatepass")


def read(source: str, options: Options) -> Page:
    """Parse a page as it is indexed: without its ornaments, but with the source's offsets."""
    return Page.with_options(without_ornaments(source), options)


def title_of(page: Page) -> str:
    """Return the title under which a page is indexed.

    It is `Page.title`, even if `include` leaves that out. But `exclude` may be there to keep the
    title private, so the first `h1` then takes its place.
    """
    title, tree, excluded = page.title, page.tree, page.removals.excluded
    if excluded and select(tree, TITLES) & (excluded | descendants(tree, excluded)):
        headings = page.as_shown().select("h1")
        title = next(filter(None, (heading.text for heading in headings)), None)
    return collapsed((title or "").replace("¶", ""))[:_LONGEST_TITLE]


def words_of(text: str) -> list[str]:
    """Return the terms that `UnicodeAnalyzer` finds in a text, one for each position."""
    return [word[0] for word in _WORDS.find_words(text, for_query=True)]


def name_in(heading: str) -> str:
    """Return the name that a heading gives its section, without its number or its arguments."""
    return _NUMBER_OR_ARGUMENTS.sub("", heading)


def address(path: str, anchor: str) -> str:
    """Return the term that stands for a section in all the links to it."""
    file = re.sub(r"(^|/)index\.html?$", "", path)
    return _as_term(f"{posixpath.normpath('/' + file.lstrip('/'))}#{anchor}")


def linked_path(path: str, file: str) -> str:
    """Return where a link to `file` leads from the page at `path`, from the site's root."""
    return posixpath.join("/", posixpath.dirname(path), file)


def plain_tag(lang: str) -> str:
    """Return one spelling of a language's tag, for the index and for `where`."""
    return lang.lower().replace("_", "-")


def is_countable(field: Any) -> bool:
    """Return whether results can be counted by the values of a user's field."""
    return not isinstance(field, TEXT)


def documents_for(new: NewPage, record: Record) -> Iterator[Document]:
    """Yield the document of a page, and then one for each of its sections."""
    page = read(unpacked(new.packed_source), record.options.adding(*new.selectors))
    # The page's document counts the sections, so theirs must wait. Marshalled, they are small.
    waiting, length, opening = [], 0, []
    terms = _defined_terms(page.as_indexed())
    term = next(terms, None)
    for section in sections_to_index(page):
        names = []
        while term and term[0] < section.source_span[1]:
            names.append(term[1])
            term = next(terms, None)
        waiting.append(marshal.dumps(_section_document(section, names)))
        if length < _OPENING_LENGTH:
            opening.append(section.text[:_OPENING_LENGTH])
        length += len(section.text)
    yield _page_document(new, page, len(waiting), length, " ".join(opening), record)
    yield from map(marshal.loads, waiting)


def _section_document(section: Section, terms: list[str]) -> Document:
    return {
        schema.BODY: section.html,
        schema.HEADING: section.heading and with_numbers_parted(name_in(section.heading)),
        f"_stored_{schema.HEADING}": section.heading,
        schema.ANCHOR: section.anchor,
        schema.TERMS: " ".join(terms) or None,
        schema.SYMBOLS: " ".join(SYMBOL.findall(section.text)) or None,
        schema.SPAN: section.source_span,
        schema.ORIGINS: section.origins,
    }


def _page_document(
    new: NewPage, page: Page, section_count: int, length: int, opening: str, record: Record
) -> Document:
    title = title_of(page) if new.title is None else new.title
    lang, fields = new.lang or page.lang, record.fields
    facets = {name: values.facets_of(fields[name], value) for name, value in new.values.items()}
    entry = PageEntry(
        path=new.path,
        title=title or new.path,
        lang=lang,
        values={name: value for name, value in new.values.items() if fields[name].stored},
        facets=facets | {schema.LANG: [primary_subtag(lang)] if lang else []},
        section_count=section_count,
        length=length,
        boost=new.boost,
        repeats=new.repeats,
        selectors=new.selectors,
        lists=tuple(name for name in new.values if isinstance(new.values[name], values.SEVERAL)),
    )
    tags = {lang, plain_tag(lang), primary_subtag(lang)} if lang else set()
    return {
        **{name: values.for_whoosh(fields[name], value) for name, value in new.values.items()},
        schema.PATH: new.path,
        schema.ENTRY: entry._asdict(),
        schema.BODY: html.escape(with_numbers_parted(entry.title), quote=False),
        schema.LANG: " ".join(map(_as_term, tags)) or None,
        schema.OPENING: with_numbers_parted(opening[:_OPENING_LENGTH]),
        schema.LINKS: " ".join(_links_to_sections(new.path, page)),
        schema.SOURCE: new.packed_source,
    }


def _links_to_sections(path: str, page: Page) -> Iterator[str]:
    for href in {link.attrs["href"] for link in page.select('a[href*="#"]:not([href^="#"])')}:
        file, _, anchor = unquote(href).partition("#")
        if ":" not in file:
            yield address(linked_path(path, file), anchor)


def _defined_terms(page: Page) -> Iterator[tuple[int, str]]:
    """Yield the offset and the term of the name that opens each table row and definition.

    In `<tr><td>work_mem<td>Sets the memory…` it is `work.mem`: one term, however it is typed.
    """
    for element in page.tree.members(select(page.tree, "tr, dt, dfn")):
        start, end = page.text_span(*page.tree.span(element))
        if first := _FIRST_NAME.search(page.text, start, min(start + _LONGEST_TERM, end)):
            yield page.source_span(start, end)[0], ".".join(words_of(first[0]))


def _as_term(text: str) -> str:
    """Replace white space, at which `KEYWORD` splits, and surrogates, which it can't encode."""
    return re.sub("[\\s\ud800-\udfff]", "+", text)
