"""This module finds the stemmer for each language.

There are two sets of stemmers: Snowball's package, and Whoosh's older port of some of them. Their
stems differ, and stems are stored in indexes. So `SafeStemFilter` keeps to Whoosh's wherever that
works, and takes Snowball's for every other language.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib import import_module

from whoosh.analysis import Filter, Token
from whoosh.lang import has_stemmer, stemmer_for_language, two_letter_code

from ..folding import fold
from ..internals.stemmers import BROKEN, whoosh_stem

# For each language's code: Snowball's name for it, and then its other codes. Packages that know
# these aliases, such as langcodes, are many times our size, and lack Snowball's names.
_LANGUAGES = {
    "ar": "arabic ara",
    "ca": "catalan cat",
    "cs": "czech ces cze",
    "da": "danish dan",
    "de": "german deu ger",
    "el": "greek ell gre",
    "en": "english eng",
    "eo": "esperanto epo",
    "es": "spanish spa",
    "et": "estonian est",
    "eu": "basque eus baq",
    "fa": "persian fas per",
    "fi": "finnish fin",
    "fr": "french fra fre",
    "ga": "irish gle",
    "hi": "hindi hin",
    "hu": "hungarian hun",
    "hy": "armenian hye arm",
    "id": "indonesian ind",
    "it": "italian ita",
    "lt": "lithuanian lit",
    "ne": "nepali nep",
    "nl": "dutch nld dut",
    "no": "norwegian nor nb nob nn nno",
    "pl": "polish pol",
    "pt": "portuguese por",
    "ro": "romanian ron rum",
    "ru": "russian rus",
    "sr": "serbian srp",
    "st": "sesotho sot",
    "sv": "swedish swe",
    "ta": "tamil tam",
    "tr": "turkish tur",
    "uk": "ukrainian ukr",
    "yi": "yiddish yid",
}
_CODES = {alias: code for code, aliases in _LANGUAGES.items() for alias in aliases.split()}

_LONGEST_WORD = 100  # Some stemmers take quadratic time, and no language has a longer word.
_TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")


def language_code(lang: str | None) -> str:
    """Return the short code of a language, given its tag or its name. For None it is "".

    >>> [language_code(lang) for lang in ("de-AT", "german", "deu", "nb", "zh_Hant", None)]
    ['de', 'de', 'de', 'no', 'zh', '']
    """
    primary = primary_subtag(lang)
    return _CODES.get(primary) or two_letter_code(primary) or primary


def primary_subtag(lang: str | None) -> str:
    """Return the first part of a language's tag, such as "pt" of "pt_BR"."""
    return re.split("[-_]", (lang or "").strip())[0].lower()


def snowball_name(code: str) -> str | None:
    """Return Snowball's name for the language with this code, if it has a stemmer for it."""
    return _LANGUAGES[code].split()[0] if code in _LANGUAGES else None


@lru_cache(maxsize=50_000)
def snowball_stem(name: str, word: str) -> str:
    """Return the stem of a word in lower case, which should have its accents. Any text has a stem.

    >>> snowball_stem("french", "modifié")
    'modifi'
    """
    if len(word) > _LONGEST_WORD:
        return word
    # By its module, since `snowballstemmer.stemmer` would take any PyStemmer that is installed.
    module = import_module(f"snowballstemmer.{name}_stemmer")
    # A stemmer holds the word that it works on, so threads can't share one. A new one is cheap.
    stemmer = getattr(module, f"{name.title()}Stemmer")()
    return str(stemmer.stemWord(word)) or word


class SafeStemFilter(Filter):  # type: ignore[misc]
    """This filter stems as `StemFilter` does, in every Snowball language, and never raises.

    After `UnicodeAnalyzer` it stems a word with its accents, and in a document without them too.
    """

    __module__ = "whoosh_htmlstrip"

    is_morph = True

    snowball: str | None = None
    """The name of its stemmer, if that is Snowball's. An index of release 1.1 has none."""

    def __init__(self, lang: str) -> None:
        code = language_code(lang)
        if name := _snowball_for(code):
            self.lang, self.snowball = code, name
        else:
            self.lang = lang if has_stemmer(lang) else code
            stemmer_for_language(self.lang)  # An unknown language fails here, not in the writer.

    def __call__(self, tokens: Iterable[Token]) -> Iterator[Token]:
        word_span, word_stems = None, ["", ""]
        for token in tokens:
            plain_stem = self._stem(token.text)
            stem = self._stem_as_written(token) or plain_stem
            span = getattr(token, "startchar", None), getattr(token, "endchar", None)
            if getattr(token, "is_variant", False) and span == word_span and stem in word_stems:
                continue  # "елка", the variant of "ёлка", would count that word twice.
            word_span, word_stems = span, [stem, plain_stem]
            token.text = stem
            yield token
            if stem != plain_stem and token.mode != "query":  # For those who type no accents.
                token.text, token.is_variant = plain_stem, True
                yield token

    def _stem(self, word: str) -> str:
        return snowball_stem(self.snowball, word) if self.snowball else whoosh_stem(self.lang, word)

    def _stem_as_written(self, token: Token) -> str | None:
        """Stem the word with the accents that folding took, since a stemmer's rules need them."""
        written = getattr(token, "original", "")
        if self.snowball == "turkish":
            written = written.translate(_TURKISH_CAPITALS)
        if written.isascii() or fold(written)[0].text.lower() != token.text:
            return None
        return fold(self._stem(unicodedata.normalize("NFC", written).lower()))[0].text


def stem_filter_for(lang: str | None) -> SafeStemFilter | None:
    """Return the filter for a language such as "en-US", or None if it has no stemmer."""
    code, primary = language_code(lang), primary_subtag(lang)
    if has_stemmer(code) or _snowball_for(code):
        return SafeStemFilter(primary)  # As given, to equal the filter in an older index.
    return None


def _snowball_for(code: str) -> str | None:
    """Return the name of Snowball's stemmer, if Whoosh has none that works for the language."""
    return None if has_stemmer(code) and code not in BROKEN else snowball_name(code)
