"""What the index holds: for each page a document, followed by one for each of its sections."""

from typing import NamedTuple

from whoosh.columns import VarBytesColumn
from whoosh.fields import COLUMN, ID, KEYWORD, STORED, TEXT, Schema

from whoosh_htmlstrip import HTML, UnicodeAnalyzer

AUTO = "auto"
MAIN_CONTENT = "main, [role=main]"

# Words are not stemmed here, but gathered by stem when a query asks: see vocabulary.py.
WORDS = UnicodeAnalyzer()
# A link's words tell of another page, so a table of contents ranks low.
BODY_BOOSTS = {"a[href]": 0.3}

SCHEMA = Schema(
    # Pages.
    path=ID(stored=True),
    stemmer=ID,
    title=TEXT(analyzer=WORDS, stored=True),
    links=KEYWORD,
    lang=STORED,
    site=STORED,
    selectors=STORED,
    version=STORED,
    # Whoosh can write wrong offsets for a column that the last documents lack.
    source=COLUMN(VarBytesColumn(allow_offsets=False)),
    # Sections.
    body=HTML(chars=False, boosts=BODY_BOOSTS),
    heading=TEXT(analyzer=WORDS, stored=True),
    anchor=TEXT(analyzer=WORDS, stored=True),
    terms=KEYWORD,
    symbols=KEYWORD,
    origins=STORED,
)


def words_of(text: str) -> list[str]:
    return [token.text for token in WORDS(text, mode="query")]


class Site(NamedTuple):
    """What was indexed. Every page stores it, so that it changes in the same commit."""

    folder: str
    exclude: str = ""
    include: str = AUTO

    @property
    def selectors(self) -> dict[str, str | None]:
        include = MAIN_CONTENT if self.include == AUTO else self.include
        return {"exclude": self.exclude or None, "include": include or None}
