"""Which of one field's terms a typed word may stand for, and what each counts for.

Each method is one kind of likeness: another spelling, another form, a word inside another, a
beginning, a near miss. All ask the index's own terms, so they need no re-indexing and can't offer
a word that isn't there. `forms.py` chooses among them.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.internals.tokenizing import terms_in

from .corpus import Corpus
from .languages import Language
from .numbers import VERSION, has_digit, number_spellings, without_separators
from .term_list import TermList, edit_distance, key_of
from .written import WrittenText

_SHORTEST_STEMMED = 3
_SHORTEST_INSIDE = 4
"""Shorter words lie inside very many others by chance."""
_SHORTEST_COMPOUND = 8
"""Of one whose first part, its head, is no word of the index. Shorter words end alike by chance."""
_NO_HEADS = {"ent", "for", "her", "meg", "ont", "ver", "zer"}
"""These are prefixes: "Ver-sicherung" is no kind of "Sicherung"."""
_SHORTEST_STEM_WITH_A_TYPO = 5
_MOST_NAMES_READ = 12
"""Only stored text shows a name's capitals, so each name costs a document."""
_MOST_COMPOUNDS = 50
_MOST_COMPARED = 200
"""To find the commonest of some terms, only so many are counted, the shortest first."""
_LONGEST_ENDING = 7
"""What a stemmer may have taken off a term: "ization"."""
_MOST_STEMS_READ = 10
_UMLAUTS_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_HUMP = re.compile(r"[^\W_](?:(?<=[A-Z])[A-Z]+(?![a-z])|(?<=\d)\d*|[^\WA-Z\d_]*)")


class Correction(NamedTuple):
    """They sort with the best first."""

    distance: int
    has_other_letters: bool
    """False if the letters are only out of order, which is the surest sign of a typo."""
    rarity: float
    spelling: str


def humps_of(name: str) -> list[str]:
    """The parts of a camelCase name.

    >>> humps_of("parseHTTPHeader2")
    ['parse', 'HTTP', 'Header', '2']
    """
    return _HUMP.findall(name)


class Vocabulary:
    """The words of one field. A `word` is text as it was typed, and a `term` is the index's."""

    def __init__(self, corpus: Corpus, fieldname: str, languages: Sequence[Language]) -> None:
        self.corpus, self.fieldname = corpus, fieldname
        self.field = corpus.searcher.schema[fieldname]
        self.terms = TermList(corpus, fieldname)
        self.written = WrittenText(corpus, fieldname)
        self.is_stemmed = bool(self.field.analyzer.has_morph())
        self.joins_compounds = any(language.joins_compounds for language in languages)
        self._languages = languages

    def terms_of(self, text: str) -> list[str]:
        return terms_in(self.field, text, "query")

    def terms_spelled(self, word: str) -> list[str]:
        stems = self.terms_of(word) if self.is_stemmed else [word]
        return [term for stem in stems for term in self.terms.spelled(key_of(stem))]

    def spellings(self, word: str, term: str) -> list[str]:
        """The terms that differ only in accents, digraphs, a keyboard's letters or separators."""
        # The word itself too: a field may have taken up a stemmer since it was indexed.
        words = {word, word.lower().translate(_UMLAUTS_WRITTEN_OUT)}
        for language in self._languages:
            pattern = "|".join(language.digraphs.split()) or "(?!)"
            words.add(re.sub(pattern, lambda pair: pair[0][0], word.lower()))
        keys = {key_of(term), *map(key_of, words), *number_spellings(key_of(word))}
        if self.is_stemmed:
            keys.update(key_of(stem) for other in words for stem in self.terms_of(other)[:1])
        return [other for key in sorted(keys) for other in self.terms.spelled(key)]

    def inflections(self, word: str) -> dict[str, set[str]]:
        """The terms with the same stem, each with the languages in which it has it."""
        found = defaultdict(set)
        if len(word) >= _SHORTEST_STEMMED and not has_digit(word):
            for language in () if self.is_stemmed else self._languages:
                for term in language.forms(word, self.terms):
                    found[term].add(language.code)
        return found

    def compounds(self, word: str, term: str) -> dict[str, set[str]]:
        """The terms that end in a form of the word, each with the languages that join so."""
        found = defaultdict(set)
        for language in self._languages:
            if language.joins_compounds and not has_digit(word):
                stems = [key_of(term)] if self.is_stemmed else sorted(language.stems(word))
                terms = (t for stem in stems for t in self._ending_in(key_of(word), stem, language))
                for compound in self.commonest(terms, _MOST_COMPOUNDS):
                    found[compound].add(language.code)
        return found

    def _ending_in(self, key: str, stem: str, language: Language) -> Iterator[str]:
        is_as_written = self.is_stemmed or key.startswith(stem)
        start = stem if is_as_written else stem[: -language.changing_letters]

        def ends_so(term: str) -> bool:
            head, _, rest = key_of(term).rpartition(start)
            tail = start + rest
            return self._is_head(head, key) and (
                tail == stem or (not self.is_stemmed and language.has_stem(tail, stem))
            )

        if len(start) >= _SHORTEST_STEMMED:
            yield from self.terms.containing(start, ends_so)

    def _is_head(self, head: str, key: str) -> bool:
        """Whether this may be the first part of a compound that ends in the typed word."""
        if len(head) < _SHORTEST_STEMMED or head in _NO_HEADS or "_" in head:
            return False
        is_long = len(key) >= _SHORTEST_INSIDE and len(head + key) >= _SHORTEST_COMPOUND
        return is_long or bool(self.terms.spelled(head))

    def names_holding(self, word: str, term: str, known: Container[str]) -> Iterator[str]:
        """The camelCase names of which the word is a part, but for those that are known."""
        key = key_of(word)
        if len(key) < _SHORTEST_INSIDE - (not self.terms.spelled(key)) or not key.isascii():
            return
        inside = key_of(term)[:-1] if self.is_stemmed else key
        others = self.terms.containing(
            inside, lambda other: other not in known and other.isascii() and other.isalnum()
        )
        for name in self.commonest(others, _MOST_NAMES_READ):
            spellings = self.written.capitalizations(name)
            if any(_has_as_humps(spelling, key) for spelling in spellings):
                yield name

    def completions(self, start: str) -> Iterator[str]:
        """The terms of the words that begin so, the shortest first."""
        key = key_of(start)
        if self.is_stemmed:  # "pagina" goes beyond "pagin", the stem of "pagination".
            for stem in dict.fromkeys(self._stems_within(key, limit=0)):
                spellings = self.written.spellings(stem)
                if any(key_of(word).startswith(key) for word in spellings) or (
                    not self.field.stored and len(stem) > len(key) / 2
                ):
                    yield stem
        # A whole name such as work_mem is left out, since its first part is a term too.
        yield from self.terms.starting_with(key, lambda term: "_" not in term[len(key) :])

    def later_versions(self, word: str) -> Iterator[str]:
        """Yield the versions that begin with this one, such as "3.7.1" for `3.7`."""
        if version := VERSION.fullmatch(key_of(word)):
            for start in version[1], f"v{version[1]}":
                yield from self.terms.starting_with(f"{start}.", _is_no_thousands)

    def groups_beginning(self, code: str, with_dots: bool) -> Iterator[str]:
        """Yield the terms that may be the first group of a code, given without its separators.

        :param with_dots: also those such as "555.123.4567", in which dots part several groups.
        """

        def has_groups_of_code(term: str) -> bool:
            return term.count(".") > 1 and code.startswith(key_of(term).replace(".", ""))

        for length in range(len(code), 0, -1):
            yield from self.terms.spelled(code[:length])
            if with_dots:
                yield from self.terms.starting_with(f"{code[:length]}.", has_groups_of_code)

    def wildcard_matches(self, pattern: str) -> Iterator[str]:
        """Yield the terms that fit a word with stars in it, the shortest first."""
        key = key_of(pattern)
        fits = re.compile(fnmatch.translate(key)).match  # It never backtracks far.
        yield from self.terms.containing(max(key.split("*"), key=len), lambda t: fits(key_of(t)))

    def near(self, word: str, limit: int) -> dict[str, Correction]:
        """The terms of the words that are at most `limit` edits away."""
        key = key_of(word)
        if not self.is_stemmed:
            spellings = {term: [term] for term in self.terms.near(key, limit)}
        else:
            stem = key_of("".join(self.terms_of(word)) or key)
            stems = {*self.terms.near(stem, limit), *self._stems_within(key, limit)}
            spellings = {
                # Where the text isn't stored, the typed ending is our best guess.
                term: self.written.spellings(term) or [term + key[len(stem) :]]
                for term in self.commonest(sorted(stems), _MOST_STEMS_READ, key=len)
            }
        found = {}
        for term, words in spellings.items():
            distance, spelling = min((edit_distance(key, key_of(w), limit), w) for w in words)
            if distance <= limit and (count := self.terms.count(term)):
                found[term] = Correction(
                    distance, sorted(key) != sorted(key_of(spelling)), 1 / count, spelling
                )
        return found

    def has_anagram(self, word: str) -> bool:
        """Whether swapping two neighbouring letters gives a word."""
        swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1))
        return any(map(self.terms_spelled, swaps))

    def correction(self, word: str, limit: int) -> Correction | None:
        """The nearest other word, and of those the commonest, as the documents write it."""
        within = (self.near(word, distance).items() for distance in range(1, limit + 1))
        nearest = ({term: c for term, c in found if c.distance} for found in within)
        near = next(filter(None, nearest), None) or (self._near_forms(word) if limit == 1 else {})
        if not near:
            return None
        term = min(near, key=near.__getitem__)
        wanted = key_of(near[term].spelling)
        spellings = [w for w in self.written.spellings(term) if key_of(w) == wanted]
        # A capital may only be that of a sentence.
        best = min(spellings, key=lambda w: not w.islower(), default=near[term].spelling)
        return near[term]._replace(spelling=best)

    def _near_forms(self, word: str) -> dict[str, Correction]:
        """Words that are two edits away, one of them only in the ending: pasword and passwords."""
        stem = self._languages[0].stem
        if len(typed := stem(word.lower())) < _SHORTEST_STEM_WITH_A_TYPO:
            return {}
        near = self.near(word, 2).items()
        return {t: c for t, c in near if edit_distance(typed, stem(c.spelling.lower()), 1) <= 1}

    def commonest(self, terms: Iterable[str], count: int, key: Any = None) -> list[str]:
        some = sorted(set(islice(terms, _MOST_COMPARED)))
        return sorted(some, key=key or self.terms.count)[::-1][:count]

    def _stems_within(self, key: str, limit: int) -> Iterator[str]:
        """The terms that are, give or take so many edits, the word without its last letters."""
        shortest = max(len(key) - _LONGEST_ENDING, _SHORTEST_STEMMED + 2 * limit)
        for length in range(shortest, len(key) + 1):
            start = key[:length]
            yield from self.terms.near(start, limit) if limit else self.terms.spelled(start)
        if not limit and key.endswith("y"):  # English stems end in "i" instead.
            yield from self.terms.spelled(key[:-1] + "i")


def _is_no_thousands(term: str) -> bool:
    """1.250.000 is a million and a quarter, and no release of 1.250."""
    return bool(VERSION.fullmatch(term)) and without_separators(term) not in number_spellings(term)


def _has_as_humps(name: str, key: str) -> bool:
    humps = [hump.lower() for hump in humps_of(name)]
    runs = ("".join(humps[a:b]) for b in range(len(humps) + 1) for a in range(b))
    return len(humps) > 1 and key in runs
