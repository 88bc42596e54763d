"""Search Japanese pages, with ruby and in Shift_JIS, by n-grams and by Janome's words.

`HTML()` needs none of this to find a word. It shows how to bring a tokenizer of your own.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from uuid import uuid4

import janome.tokenizer
from w3lib.encoding import html_to_unicode
from whoosh.analysis import LowercaseFilter, NgramTokenizer, Token, Tokenizer
from whoosh.fields import STORED, TEXT, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.index import Index

from whoosh_htmlstrip import (
    HTMLSearcher,
    HTMLStripCharFilter,
    MappingCharFilter,
    PatternReplaceCharFilter,
)

PAGES = Path(__file__).with_name("pages_ja")

JAPANESE = "[\u3001-\u30ff\u4e00-\u9fff]"
CHAR_FILTERS = (
    HTMLStripCharFilter()
    | PatternReplaceCharFilter(rf"(?<={JAPANESE})\r?\n[ \t]*(?={JAPANESE})", "")
    | MappingCharFilter({chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)})
)

# The dictionary stays off the tokenizer, which Whoosh pickles into the index.
load_janome = cache(janome.tokenizer.Tokenizer)


class JanomeTokenizer(Tokenizer):
    """Gives each word in its dictionary form, so that 歩く finds 歩きます."""

    def __call__(self, value: str, positions=False, chars=False, **arguments) -> Iterator[Token]:
        token, end = Token(positions, chars, **arguments), 0
        for position, word in enumerate(load_janome().tokenize(value)):
            start = value.index(word.surface, end)
            end = start + len(word.surface)
            if not word.part_of_speech.startswith("記号"):
                token.text = word.base_form
                token.pos, token.startchar, token.endchar = position, start, end
                yield token


def build_index() -> Index:
    tokenizers = {"ngrams": NgramTokenizer(2), "janome": JanomeTokenizer()}
    fields = {
        name: TEXT(
            analyzer=CHAR_FILTERS | tokenizer | LowercaseFilter(),
            stored=True,
            chars=True,
            multitoken_query="phrase",
        )
        for name, tokenizer in tokenizers.items()
    }
    # In-memory indexes of one name share a scratch folder, even across processes.
    index = RamStorage().create_index(Schema(name=STORED, **fields), indexname=uuid4().hex)
    with index.writer() as writer:
        for path in sorted(PAGES.glob("*.html")):
            _, source = html_to_unicode(None, path.read_bytes())
            writer.add_document(name=path.name, ngrams=source, janome=source)
    return index


def main(queries: list[str]) -> None:
    with HTMLSearcher(build_index()) as searcher:
        for query in queries:
            for field in "ngrams", "janome":
                results = searcher.find(field, query)
                print(f"{query} by {field}: {len(results)} found")
                for hit in results:
                    print(f"  {hit['name']}: {hit.highlights(field, top=1)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", default=["灯台", "歩く", "wifi"])
    main(parser.parse_args().queries)
