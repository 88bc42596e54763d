"""How pages are analyzed and stored."""

from whoosh.analysis import CharsetFilter, StemmingAnalyzer
from whoosh.fields import ID, STORED, TEXT, Schema
from whoosh.support.charset import accent_map

from whoosh_htmlstrip import HTMLStripAnalyzer

# Chinese and Japanese have no spaces, so each character is a token and a word is a phrase of them.
_CJK = "\u3005\u3041-\u30ff\u3400-\u9fff"
_TOKEN = rf"[{_CJK}]|[^\W{_CJK}]+"


def make_schema(exclude: str | None, include: str | None) -> Schema:
    words = StemmingAnalyzer(_TOKEN, minsize=1) | CharsetFilter(accent_map)
    page = HTMLStripAnalyzer(
        words,
        exclude=exclude,
        include=include,
        boosts={"h1, h2, h3": 3},
        block_gap=100,
        split_inline=True,
    )
    return Schema(
        path=ID(stored=True, unique=True),
        folder=STORED,
        stamp=STORED,
        title=TEXT(analyzer=words, stored=True, field_boost=4, multitoken_query="phrase"),
        body=TEXT(analyzer=page, stored=True, chars=True, multitoken_query="phrase"),
    )
