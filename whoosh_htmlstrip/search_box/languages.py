"""Which of the index's words are forms of a typed word, by the rules of one language.

Stems are compared when a query is asked, not stored. So a prefix or a correction is a real word,
the form that was typed can count for more, and a new release of a stemmer spoils no index.

Two things make that harder than it sounds. Stemming a whole lexicon takes seconds, so only the
terms that begin like the stem are tried. And a stemmer needs the accents that the index has folded
away: "modifie" is a form of "modifier" only as "modifié". So a term's ending is tried with each of
the accents that its language has.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain, combinations, islice, product
from unicodedata import normalize

from whoosh_htmlstrip.core.analysis.stemming import snowball_name, snowball_stem
from whoosh_htmlstrip.core.lazy import lazy

from .term_list import TermList, key_of

_SHORTEST_STEM = 2
_SHORTEST_ROOT = 3
"""What must be left of a word without its clitic."""
_LONGEST_ENDING = 12
"""Turkish and Hungarian pile endings up, but a longer tail is another word."""
_ACCENTED_TAIL, _TYPED_TAIL = 6, 4
"""How many last letters are tried with accents: of a term, and of a word typed without any."""
_MOST_ACCENTINGS = 48
_NO_WORD = re.compile(r"[\d_]")
"""No ending has these, and a manual has many names that need not be stemmed to see that."""


@dataclass(frozen=True)
class Language:
    code: str
    accented: str = ""
    """The letters with accents that its stemmer looks for in endings."""
    clitics: str = ""
    """Small words that join the front of the next one, as the Arabic article does."""
    prefixes: str = ""
    """What its stemmer takes off the front of a word."""
    changing_letters: int = 1
    """How many last letters of a stem may differ in a form: 2 for Dutch "loop" and "lopen"."""
    joins_compounds: bool = False
    digraphs: str = ""
    """What people type for a letter that their keyboard lacks. That folds to the first of each."""

    def forms(self, word: str, terms: TermList) -> list[str]:
        """The terms that share a stem with the word, which is given as it was typed."""
        word = normalize("NFC", word.lower())
        roots = [word, *(root for root in self._roots(word) if self._is_root(root, word, terms))]
        stems = sorted({stem for root in roots for stem in self.stems(root)})
        return [term for stem in stems for term in self._with_stem(stem, word, terms)]

    def stem(self, word: str) -> str:
        """The key of the stem of a word that is written with its accents."""
        return _stem_key(self.code, word)

    def stems(self, word: str) -> set[str]:
        """The keys of what a typed word may stem to."""
        spellings = self._accentings(word, _TYPED_TAIL) if word.isascii() else [word]
        return {stem for stem in map(self.stem, spellings) if len(stem) >= _SHORTEST_STEM}

    def has_stem(self, term: str, stem: str, word: str = "") -> bool:
        """Whether the term stems so. The typed word lends its accents, for vowel harmony."""
        if len(term) > len(stem) + _LONGEST_ENDING or _NO_WORD.search(term, len(stem)):
            return False
        if not term.startswith(stem[:-1] if len(stem) > _SHORTEST_ROOT + 1 else stem):
            return self.stem(term) == stem
        tail = min(len(term) - len(stem) + 2, _ACCENTED_TAIL)
        spellings = dict.fromkeys(_begun_as(word[:end], term) for end in (len(stem), len(word)))
        return any(stem in map(self.stem, self._accentings(each, tail)) for each in spellings)

    def _with_stem(self, stem: str, word: str, terms: TermList) -> Iterator[str]:
        kept = max(len(stem) - self.changing_letters, _SHORTEST_STEM)
        # The word's own start too, since a stemmer may respell it: Serbian's gives Latin letters.
        for start in {stem[:kept], key_of(word)[:kept]}:
            # A prefix may take the place of the first letter, as in Indonesian salin and menyalin.
            prefixed = (p + rest for p in self.prefixes.split() for rest in (start, start[1:]))
            for beginning in start, *prefixed:
                yield from terms.starting_with(beginning, lambda t: self.has_stem(t, stem, word))
            for clitic in self.clitics.split():
                has_root = partial(self._has_stem_after, clitic, stem)
                yield from terms.starting_with(clitic + start, has_root)

    def _has_stem_after(self, clitic: str, stem: str, term: str) -> bool:
        return self.has_stem(term[len(clitic) :], stem)

    def _roots(self, word: str) -> Iterator[str]:
        return (word[len(clitic) :] for clitic in self.clitics.split() if word.startswith(clitic))

    def _is_root(self, root: str, word: str, terms: TermList) -> bool:
        """A first letter may only look like a clitic, so the index must have what it leaves."""
        is_plain = len(word) - len(root) > 1
        return len(root) >= _SHORTEST_ROOT and (is_plain or bool(terms.spelled(key_of(root))))

    def _accentings(self, word: str, tail: int) -> Iterator[str]:
        """The word, and then the word with one accent in its last letters, two, and so on."""
        places = [n for n in range(max(len(word) - tail, 0), len(word)) if word[n] in self._accents]
        choices = chain.from_iterable(combinations(places[::-1], n) for n in range(len(places) + 1))
        accentings = (
            "".join(dict(zip(chosen, letters, strict=True)).get(n, c) for n, c in enumerate(word))
            for chosen in choices
            for letters in product(*(self._accents[word[n]] for n in chosen))
        )
        return islice(accentings, _MOST_ACCENTINGS) if places else iter([word])

    @lazy
    def _accents(self) -> dict[str, str]:
        accents: dict[str, str] = defaultdict(str)
        for letter in self.accented:
            accents[key_of(letter)] += letter
        return dict(accents)


def _begun_as(start: str, term: str) -> str:
    """The term with the accents of `start`, if it begins with those letters."""
    key = key_of(start)
    return start + term[len(key) :] if term.startswith(key) else term


@lru_cache(maxsize=100_000)
def _stem_key(code: str, word: str) -> str:
    # English stands in for a language that Snowball lacks, whose pages often quote it.
    return key_of(snowball_stem(snowball_name(code) or "english", word))


_UMLAUTS = "ae oe ue"
_NORDIC = "aa ae oe"
_LANGUAGES = [
    Language("af", joins_compounds=True),
    Language("ar", clitics="ال وال بال كال فال لل ولل و ب ل ف"),
    Language("ca", "àéèíïóòú"),
    Language("cs", "áéěíůýčšž"),
    Language("da", "åø", joins_compounds=True, digraphs=_NORDIC),
    Language("de", joins_compounds=True, digraphs=_UMLAUTS),
    Language("es", "áéíó"),
    Language("et", "äõöü", joins_compounds=True),
    Language("fi", "äö", joins_compounds=True),
    Language("fr", "éèâîï"),
    Language("ga", "áéíóú", prefixes="h n t m g b d bh"),
    Language("he", clitics="ה ו ב ל מ ש כ וה שה מה וב ול"),
    Language("hu", "áéíóöőúüű", joins_compounds=True),
    Language("id", prefixes="di ke me mem men meng meny pe pem pen peng peny per ber ter"),
    Language("is", joins_compounds=True),
    Language("it", "àèéìò"),
    Language("lt", "ąčęėįšųūž"),
    Language("nl", prefixes="ge", changing_letters=2, joins_compounds=True),
    Language("no", "åø", joins_compounds=True, digraphs=_NORDIC),
    Language("pl", "ąćęłóś"),
    Language("pt", "áâãçéêíõ"),
    Language("ro", "ăâîșț"),
    Language("sr", "čćšž"),
    Language("sv", "äåö", joins_compounds=True, digraphs=_NORDIC),
    Language("tr", "ıüöşçğ"),
]


@cache
def language_of(code: str) -> Language:
    return next((language for language in _LANGUAGES if language.code == code), Language(code))
