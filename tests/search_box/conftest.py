import pytest
from whoosh.fields import ID

from tests.support import empty_index
from whoosh_htmlstrip import HTML, HTMLSearcher, SearchBoxParser, snippets


class Site:
    """Documents by name, in one field of an index in memory."""

    def __init__(self, field=None, lang=None, **documents):
        self.lang = lang
        self.index = empty_index(name=ID(stored=True, unique=True), body=field or HTML())
        self.add(**documents)

    def add(self, **documents):
        writer = self.index.writer()
        for name, source in documents.items():
            writer.update_document(name=name, body=source)
        writer.commit(merge=False)
        self.searcher = HTMLSearcher(self.index)

    def ask(self, text, **arguments):
        return self.searcher.ask("body", text, lang=self.lang, **{"limit": None} | arguments)

    def ranked(self, text):
        return " ".join(hit["name"] for hit in self.ask(text))

    def found(self, text):
        return " ".join(sorted(self.ranked(text).split()))

    def marked(self, text):
        return [
            snippet.text[start:end]
            for hit in self.ask(text)
            for snippet in snippets(hit, "body")
            for start, end in snippet.matches
        ]

    def correct(self, text):
        return SearchBoxParser(self.searcher, "body", lang=self.lang).correct(text)


@pytest.fixture
def site():
    return Site
