"""Which pages a query matches, and where in them its words are.

Whoosh would match one document at a time. Here AND and NOT hold for a page, whose words are in many
documents, so each phrase is looked up once and the operators work on sets of pages.
"""

import re
from dataclasses import dataclass, field
from itertools import compress, pairwise
from string import punctuation

from whoosh.analysis import STOP_WORDS

from whoosh_htmlstrip import strip_html

from . import syntax, vocabulary
from .phrases import Counts, Phrase, count
from .reader import SiteReader
from .schema import WORDS, words_of
from .vocabulary import Form, Forms

LONGEST_QUERY = 200
MOST_COMPLETIONS = 8000
NEAR = 2
_MOST_SECTIONS_CHECKED = 50
_BETWEEN_PUNCTUATION = re.compile(rf"[^{re.escape(punctuation)}]+[+#*]*")


class BadQuery(Exception):
    """The message is for the person who typed it."""


@dataclass
class Match:
    pages: set[int] = field(default_factory=set)
    wanted: dict[Phrase, float] = field(default_factory=dict)
    """What was asked for, with its boost."""
    common: set[Phrase] = field(default_factory=set)
    """Words such as "the", which a page need not have."""
    pairs: set[Phrase] = field(default_factory=set)
    """Neighbours in the query, as they would be in a sentence."""
    spellings: set[Phrase] = field(default_factory=set)
    """Names with their signs, such as __init__."""
    has_name: bool = False
    """Such as os.path or work_mem."""
    symbols: set[Phrase] = field(default_factory=set)
    """Such as --force. A page that has only the word matches too."""
    short_symbols: dict[Phrase, str] = field(default_factory=dict)
    """Such as -v and %s, whose letters alone mean nothing."""
    unknown: list[str] = field(default_factory=list)
    """Words that the site lacks."""


class Matcher:
    def __init__(self, reader: SiteReader, text: str) -> None:
        if not text.strip():
            raise BadQuery("Type a word or two to search for.")
        if len(text) > LONGEST_QUERY:
            raise BadQuery(f"That query is too long. The limit is {LONGEST_QUERY} characters.")
        self.reader = reader
        self.match = Match()
        self._counts: dict[tuple[str, Phrase], Counts] = {}
        self._forms: dict[tuple[str, bool, bool], Forms] = {}
        self._completions = 0
        pages = self._pages(syntax.parse(text, self._is_wording), 1)
        if pages is None:
            raise BadQuery("That query has no words to search for.")
        self.match.pages = pages

    def counts(self, field: str, phrase: Phrase) -> Counts:
        if (field, phrase) not in self._counts:
            counts = count(self.reader, field, phrase)
            if field == "anchor":  # A reader can't see it, so it only adds to what the text says.
                seen = self.counts("body", Phrase(phrase.words[-1:]))
                counts = {section: counts[section] for section in counts.keys() & seen.keys()}
            self._counts[field, phrase] = counts
        return self._counts[field, phrase]

    def _pages(self, node: syntax.Node, boost: float | None) -> set[int] | None:
        """None for a node without words. `boost` is None for one that is not wanted."""
        boost = boost and boost * node.boost
        if isinstance(node, syntax.Words):
            return self._pages_with_words(node, boost)
        parts = self._without_common_words(node, boost) if node.operator == "AND" else node.parts
        excluded = {"NOT": 0, "ANDNOT": 1}.get(node.operator)
        found = [
            self._pages(part, None if number == excluded else boost)
            for number, part in enumerate(parts)
        ]
        if excluded is not None and found[excluded] is not None:
            found[excluded] = set(self.reader.pages) - found[excluded]
        sets = [pages for pages in found if pages is not None]
        if not sets:
            return None
        if node.operator == "ANDMAYBE":
            return sets[0]
        return set.union(*sets) if node.operator == "OR" else set.intersection(*sets)

    def _without_common_words(self, group: syntax.Group, boost: float | None) -> list[syntax.Node]:
        tokens = [
            words_of(part.text) if isinstance(part, syntax.Words) and not part.quoted else []
            for part in group.parts
        ]
        is_common = [len(words) == 1 and words[0] in STOP_WORDS for words in tokens]
        if boost is not None:
            for left, right in pairwise(tokens):
                if left and right:
                    self.match.pairs.add(self._phrase([left[-1], right[0]], slop=NEAR))
        needed = [part for part, common in zip(group.parts, is_common, strict=True) if not common]
        if not any(map(_asks_for_words, needed)):
            return list(group.parts)
        if boost is not None:
            self.match.common.update(map(self._phrase, compress(tokens, is_common)))
        return needed

    def _pages_with_words(self, words: syntax.Words, boost: float | None) -> set[int] | None:
        if not (tokens := words_of(words.text)):
            return None
        is_prefix = not words.quoted and bool(re.search(r"[^\s*]\*+$", words.text))
        if len(tokens) > 1 and tokens[-2][1:] == tokens[-1] and not tokens[-1].isascii():
            is_prefix = False  # In a script without spaces, any beginning is found anyway.
        may_be_half = not words.quoted and boost is not None
        phrase = self._phrase(tokens, words.slop, is_prefix, may_be_half)
        pages = {
            self.reader.page_of[document]
            for field in ("body", "title", "anchor")
            for document in self.counts(field, phrase)
        }
        if len(tokens[0]) < 3 and (sections := self.reader.postings("symbols", words.text)):
            pages = {self.reader.page_of[section] for section in sections}
            if boost is not None:
                self.match.short_symbols[phrase] = words.text
        pieces = _BETWEEN_PUNCTUATION.findall(words.text)
        if not pages and not words.quoted and len(pieces) > 1:  # Pasted code: path/to/file.
            return self._pages(syntax.Group("AND", tuple(map(syntax.Words, pieces))), boost)
        if boost is not None:
            self.match.wanted[phrase] = boost
            self.match.unknown += [t for t in tokens if not pages and not self._forms_of(t)]
            self._note_signs(words.text, tokens)
        return pages

    def _note_signs(self, text: str, tokens: list[str]) -> None:
        whole = {token.text for token in WORDS(text, mode="index")} - set(tokens)
        self.match.spellings.update(Phrase.exactly(name) for name in whole if "_" in name)
        self.match.symbols.update(map(Phrase.exactly, syntax.SYMBOL.findall(text)))
        self.match.has_name |= bool(re.search(r"\w[._]\w", text))

    def _phrase(
        self, tokens: list[str], slop: int = 1, is_prefix: bool = False, may_be_half: bool = False
    ) -> Phrase:
        *first, last = tokens
        words = [*map(self._forms_of, first), self._forms_of(last, is_prefix, may_be_half)]
        # A form that the text lacks may be in an anchor, or in a file that has changed.
        known = (
            forms if Form(token) in forms else (Form(token), *forms)
            for token, forms in zip(tokens, words, strict=True)
        )
        return Phrase(tuple(known), slop)

    def _forms_of(self, word: str, is_prefix: bool = False, may_be_half: bool = False) -> Forms:
        key = word, is_prefix, may_be_half
        if key not in self._forms:
            if not (is_prefix or may_be_half):
                forms = vocabulary.forms(self.reader, word)
            elif is_prefix or not (forms := self._forms_of(word)):
                forms = vocabulary.completions(self.reader, word)
                self._completions += len(forms)
                if self._completions > MOST_COMPLETIONS and len(word) < 3:
                    raise BadQuery("Too many words begin like that. Type more letters.")
            self._forms[key] = forms
        return self._forms[key]

    def _is_wording(self, run: str) -> bool:
        """Whether the site has these words, capitals and all: "cat or dog" is not cat OR dog."""
        phrase = Phrase.exactly(*words_of(run))
        if len(phrase.words) < len(run.split()):
            return False
        sections = list(self.counts("body", phrase))
        if sections and run.isupper() and " NOT " in run:
            return True
        texts = (
            " ".join(strip_html(self.reader.stored(section)["body"]).text.split())
            for section in sections[:_MOST_SECTIONS_CHECKED]
        )
        return any(run in text for text in texts)


def _asks_for_words(node: syntax.Node) -> bool:
    if isinstance(node, syntax.Words):
        return bool(words_of(node.text))
    return node.operator != "NOT" and any(map(_asks_for_words, node.parts))
