"""How pages are analyzed and stored."""

from typing import NamedTuple

from whoosh.analysis import CharsetFilter, StemmingAnalyzer
from whoosh.fields import ID, STORED, TEXT, Schema
from whoosh.reading import IndexReader
from whoosh.support.charset import accent_map

from whoosh_htmlstrip import HTMLStripAnalyzer

# Chinese and Japanese have no spaces, so each character is a token and a word is a phrase of them.
_CJK = "\u3005\u3041-\u30ff\u3400-\u9fff"
_TOKEN = rf"[{_CJK}]|[^\W{_CJK}]+"


class Site(NamedTuple):
    """What was indexed. Every page stores it, so that it changes in the same commit."""

    folder: str
    exclude: str = ""
    include: str = ""

    @classmethod
    def of(cls, reader: IndexReader) -> "Site | None":
        return next((cls(*page["site"]) for page in reader.all_stored_fields()), None)


def make_schema(site: Site) -> Schema:
    words = StemmingAnalyzer(_TOKEN, minsize=1) | CharsetFilter(accent_map)
    page = HTMLStripAnalyzer(
        words,
        # The title has a field of its own.
        exclude=f"title, {site.exclude}" if site.exclude else "title",
        include=site.include or None,
        boosts={"h1, h2, h3": 3},
        block_gap=100,
        split_inline=True,
    )
    return Schema(
        path=ID(stored=True, unique=True),
        site=STORED,
        version=STORED,
        title=TEXT(analyzer=words, stored=True, field_boost=4, multitoken_query="phrase"),
        body=TEXT(analyzer=page, stored=True, chars=True, multitoken_query="phrase"),
    )
