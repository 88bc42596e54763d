"""Finds the inflections of a typed word among the index's terms, by the rules of one language.

Stems are compared when a query is asked, not stored. So a prefix or a correction is a real word,
the form that was typed can count for more, and a new release of a stemmer spoils no index.

Two things make that harder than it sounds. Stemming a whole lexicon takes seconds, so only the
terms that begin like the stem are tried. And a stemmer needs the accents that the index has folded
away: "modifie" is a form of "modifier" only as "modifié". So a term's ending is tried with each of
the accents that its language has.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import combinations, groupby, islice, product
from unicodedata import normalize

from whoosh_htmlstrip.core.analysis.stemming import snowball_name, snowball_stem
from whoosh_htmlstrip.core.lazy import lazy

from .searched_field import SearchedField, Terms
from .term_list import key_of

_SHORTEST_STEM = 2
_SHORTEST_ROOT = 3
"""So many letters must be left of a word without its clitic."""
_LONGEST_ENDING = 12
"""Turkish and Hungarian pile endings up, but a longer tail is another word."""
_ACCENTED_TAIL, _TYPED_TAIL = 6, 4
"""So many last letters are tried with accents: of a term, and of a word typed without any."""
_MOST_ACCENTINGS = 48
_NO_WORD = re.compile(r"[\d_]")
"""No ending has these, and a manual has many names that need not be stemmed to see that."""


@dataclass(frozen=True)
class Language:
    """A language has the rules that its stemmer doesn't tell."""

    code: str
    accented: str = ""
    """The stemmer looks for these accented letters in endings."""
    clitics: str = ""
    """These small words join the front of the next one, as the Arabic article does."""
    prefixes: str = ""
    """The stemmer takes these off the front of a word."""
    changing_letters: int = 1
    """So many last letters of a stem may differ in a form: 2 for Dutch "loop" and "lopen"."""
    changing_finals: str = ""
    """If any are given, only a stem that ends in one of these letters may differ in a form."""
    joins_compounds: bool = False
    digraphs: str = "(?!)"
    """This pattern finds the pairs that people type for a letter that their keyboard lacks."""

    def inflections(self, word: str, field: SearchedField) -> list[str]:
        """Return the field's terms that share a stem with a typed word."""
        word = normalize("NFC", word.lower())
        stems = self.stems(word)
        for clitic in filter(word.startswith, self.clitics.split()):
            root = word.removeprefix(clitic)
            # A first letter may only look like a clitic, so the index must have what it leaves.
            if len(root) >= _SHORTEST_ROOT and (len(clitic) > 1 or field.with_key(key_of(root))):
                stems |= self.stems(root)
        return [term for stem in sorted(stems) for term in self._with_stem(stem, word, field)]

    def without_digraphs(self, word: str) -> str:
        """Return a word with each digraph folded, so that "gebuehr" gives the key of "Gebühr"."""
        return re.sub(self.digraphs, lambda digraph: digraph[0][0], word)

    def stem(self, word: str) -> str:
        """Return the key of the stem of a word that is written with its accents."""
        return _stem_key(self.code, word)

    def stems(self, word: str) -> set[str]:
        """Return the keys of the stems that a typed word may have, with any accents."""
        spellings = self._accentings(word, _TYPED_TAIL) if word.isascii() else [word]
        return {stem for stem in map(self.stem, spellings) if len(stem) >= _SHORTEST_STEM}

    def has_stem(self, term: str, stem: str, word: str = "") -> bool:
        """Tell whether a term has the stem. The typed word lends its accents, for vowel harmony."""
        if len(term) > len(stem) + _LONGEST_ENDING or _NO_WORD.search(term, len(stem)):
            return False
        if not term.startswith(stem[:-1] if len(stem) > _SHORTEST_ROOT + 1 else stem):
            return self.stem(term) == stem
        tail = min(len(term) - len(stem) + 2, _ACCENTED_TAIL)
        spellings = dict.fromkeys(_begun_as(word[:end], term) for end in (len(stem), len(word)))
        return any(stem in map(self.stem, self._accentings(each, tail)) for each in spellings)

    def _with_stem(self, stem: str, word: str, field: SearchedField) -> Terms:
        def is_inflection(clitic: str, term: str) -> bool:
            return self.has_stem(term[len(clitic) :], stem, "" if clitic else word)

        kept = max(len(stem) - self.changing_letters, _SHORTEST_STEM)
        if self.changing_finals and stem[-1] not in self.changing_finals:
            kept = len(stem)
        # The word's own start too, since a stemmer may respell it: Serbian's gives Latin letters.
        for start in {stem[:kept], key_of(word)[:kept]}:
            for clitic in "", *self.clitics.split():
                yield from field.starting_with(clitic + start, partial(is_inflection, clitic))
            # A prefix may take the place of the first letter, as in Indonesian salin and menyalin.
            for prefix, rest in product(self.prefixes.split(), [start, start[1:]]):
                yield from field.starting_with(prefix + rest, partial(is_inflection, ""))

    def _accentings(self, word: str, tail: int) -> Iterable[str]:
        """Give the word, and then the word with one accent in its last letters, two, and so on."""
        if not self.accented:
            return [word]
        offsets = reversed(range(max(len(word) - tail, 0), len(word)))
        # Each letter that may have an accent gives a list of (offset, accented letter).
        letters = [
            [(n, accented) for accented in self._accents[word[n]]]
            for n in offsets
            if word[n] in self._accents
        ]
        accentings = (
            "".join(accents.get(n, letter) for n, letter in enumerate(word))
            for count in range(len(letters) + 1)
            for chosen in combinations(letters, count)
            for accents in map(dict, product(*chosen))
        )
        return islice(accentings, _MOST_ACCENTINGS)

    @lazy
    def _accents(self) -> dict[str, list[str]]:
        """The accented letters are listed here by the letter that they fold to."""
        by_key = groupby(sorted(self.accented, key=key_of), key_of)
        return {key: list(letters) for key, letters in by_key}


def _begun_as(start: str, term: str) -> str:
    """Return the term with the accents of `start`, if it begins with those letters."""
    key = key_of(start)
    return start + term[len(key) :] if term.startswith(key) else term


@lru_cache(maxsize=100_000)
def _stem_key(code: str, word: str) -> str:
    # English stands in for a language that Snowball lacks, whose pages often quote it.
    return key_of(snowball_stem(snowball_name(code) or "english", word))


_UMLAUTS = "ae|oe|ue"
_NORDIC = "aa|ae|oe"
_LANGUAGES = [
    Language("af", joins_compounds=True),
    Language("ar", clitics="ال وال بال كال فال لل ولل و ب ل ف"),
    Language("ca", "àéèíïóòú"),
    Language("cs", "áéěíůýčšž"),
    Language("da", "åø", joins_compounds=True, digraphs=_NORDIC),
    Language("de", joins_compounds=True, digraphs=_UMLAUTS),
    Language("en", changing_finals="eily"),  # As in "hoping", "happy", "possibility" and "skies".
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
    """Return the rules of a language. One that isn't listed has only its stemmer."""
    return next((language for language in _LANGUAGES if language.code == code), Language(code))
