"""Which pages a query matches, and where in them its words are.

Whoosh would match one document at a time. Here AND and NOT hold for a page, whose words are in many
documents, so each phrase is looked up once and the operators work on sets of pages.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from whoosh.analysis import STOP_WORDS
from whoosh.formats import Positions

from whoosh_htmlstrip import strip_html

from . import syntax, vocabulary
from .reader import Postings, SiteReader
from .schema import WORDS, words_of
from .vocabulary import Form, Forms

LONGEST_QUERY = 200
MOST_COMPLETIONS = 8000
NEAR = 2
_MOST_SECTIONS_CHECKED = 50
_decode_positions = Positions().decode_positions

Counts = dict[int, float]
"""How often a phrase is in each document, by weight."""


class BadQuery(Exception):
    """The message is for the person who typed it."""


@dataclass(frozen=True)
class Phrase:
    """One word or more, each in any of its forms."""

    words: tuple[Forms, ...]
    slop: int = 1


@dataclass
class Match:
    pages: set[int] = field(default_factory=set)
    wanted: dict[Phrase, float] = field(default_factory=dict)
    """What was asked for, with its boost."""
    common: list[Phrase] = field(default_factory=list)
    """Words such as "the", which a page need not have."""
    pairs: list[Phrase] = field(default_factory=list)
    """Neighbours in the query, as they would be in a sentence."""
    spellings: list[Phrase] = field(default_factory=list)
    """Names with their signs, such as __init__."""
    has_name: bool = False
    """Such as os.path or work_mem."""
    symbols: list[str] = field(default_factory=list)
    """Such as --force. A page that has only the word matches too."""
    short_symbols: dict[Phrase, str] = field(default_factory=dict)
    """Such as -v and %s, whose letters alone mean nothing."""
    unknown: list[str] = field(default_factory=list)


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
            counts = _count(self.reader, field, phrase)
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
                    self.match.pairs.append(self._phrase([left[-1], right[0]], slop=NEAR))
        needed = [part for part, common in zip(group.parts, is_common, strict=True) if not common]
        if not any(map(_asks_for_words, needed)):
            return list(group.parts)
        if boost is not None:
            self.match.common += [
                self._phrase(words)
                for words, common in zip(tokens, is_common, strict=True)
                if common
            ]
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
        pieces = re.findall(r"[^\x00-/:-@\[-`{-\x7f]+[+#*]*", words.text)
        if not pages and not words.quoted and len(pieces) > 1:  # Pasted code: path/to/file.
            return self._pages(syntax.Group("AND", tuple(map(syntax.Words, pieces))), boost)
        if boost is not None:
            self.match.wanted[phrase] = boost
            self.match.unknown += [t for t in tokens if not pages and not self._forms_of(t)]
            self.match.has_name |= bool(re.search(r"\w[._]\w", words.text))
            self.match.symbols += syntax.SYMBOL.findall(words.text)
            names = {token.text for token in WORDS(words.text, mode="index")} - set(tokens)
            self.match.spellings += [
                Phrase(((Form(name),),)) for name in sorted(names) if "_" in name
            ]
        return pages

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
        phrase = Phrase(tuple((Form(word),) for word in words_of(run)))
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


def _count(reader: SiteReader, field: str, phrase: Phrase) -> Counts:
    if field == "terms" and len(phrase.words) > 1:  # There a name is one word.
        phrase = Phrase(((Form(".".join(forms[0].word for forms in phrase.words)),),))
    words = [[(_postings(reader, field, f), f.weight) for f in forms] for forms in phrase.words]
    counts: Counts = {}
    if len(words) == 1:
        for postings, share in words[0]:
            for document, (weight, _) in postings.items():
                counts[document] = counts.get(document, 0) + weight * share
        return counts
    having = (set().union(*(postings for postings, _ in word)) for word in words)
    for document in set.intersection(*having):
        ends = _positions(words[0], document)
        for word in words[1:]:
            if not (ends := _following(ends, _positions(word, document), phrase.slop)):
                break
        else:
            counts[document] = sum(ends.values())
    return counts


def _postings(reader: SiteReader, field: str, form: Form) -> Postings:
    postings = reader.postings(field, form.word)
    if not form.stemmer or len(reader.stemmers) == 1:
        return postings
    return {
        document: posting
        for document, posting in postings.items()
        if reader.stemmer_of[reader.page_of[document]] == form.stemmer
    }


def _positions(word: list[tuple[Postings, float]], document: int) -> dict[int, float]:
    """Where the word's forms are in the document, and what each weighs there."""
    found = {}
    for postings, share in word:
        if document in postings:
            weight, encoded = postings[document]
            positions = _decode_positions(encoded)
            found |= dict.fromkeys(positions, share * weight / len(positions))
    return found


def _following(ends: dict[int, float], word: dict[int, float], slop: int) -> dict[int, float]:
    """The places of `word` at most `slop` after one of `ends`, each with the lesser weight."""
    followed, last = {}, None
    for position in sorted(ends.keys() | word.keys()):
        if position in word and last is not None and position - last <= slop:
            followed[position] = min(ends[last], word[position])
        if position in ends:
            last = position
    return followed
