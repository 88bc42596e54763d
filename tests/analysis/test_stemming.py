import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pkgutil import iter_modules

import pytest
import snowballstemmer
from hypothesis import given
from hypothesis import strategies as st

from tests.support import run_python
from whoosh_htmlstrip.core.analysis.stemming import (
    _LANGUAGES,
    language_code,
    snowball_name,
    snowball_stem,
)

NAMES = [snowball_name(code) for code in _LANGUAGES]


@pytest.mark.parametrize(
    ("code", "langs"),
    [
        ("de", ["de", "de-AT", "DE_at", " de ", "german", "German", "deu", "ger", "deutsch"]),
        ("no", ["no", "nb", "nn", "nb-NO", "nob"]),
        ("uk", ["uk", "ukrainian", "ukr"]),
        ("zh", ["zh-Hant-TW"]),
        ("", [None, ""]),
    ],
)
def test_a_language_has_one_code(code, langs):
    assert {language_code(lang) for lang in langs} == {code}


def test_every_language_of_snowball_has_a_name():
    modules = [module.name for module in iter_modules(snowballstemmer.__path__)]
    stemmers = {name.removesuffix("_stemmer") for name in modules if name.endswith("_stemmer")}
    assert stemmers - {"porter", "dutch_porter", "earlymodernenglish"} == set(NAMES)
    assert snowball_name("zh") is snowball_name("") is None


def test_stems():
    assert snowball_stem("english", "libraries") == "librari"
    assert snowball_stem("ukrainian", "книгами") == snowball_stem("ukrainian", "книга") != "книга"
    assert snowball_stem("english", "\ud800cats") == "\ud800cat"
    assert snowball_stem("english", "ab" * 48 + "cats") == "ab" * 48 + "cat"
    assert snowball_stem("english", "ab" * 48 + "scats") == "ab" * 48 + "scats"


@given(st.text(st.characters(max_codepoint=0xC00) | st.sampled_from("aeinst"), min_size=1))
def test_any_text_has_the_stem_that_the_stemmer_in_python_gives(word):
    for name in NAMES:
        in_python = getattr(
            import_module(f"snowballstemmer.{name}_stemmer"), f"{name.title()}Stemmer"
        )
        assert snowball_stem(name, word) == (in_python().stemWord(word) or word)


def test_threads_can_stem_at_once():
    words = [f"книг{'а' * (n % 7)}{'б' * (n // 7)}ами" for n in range(300)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            stems = list(pool.map(snowball_stem.__wrapped__, ["ukrainian"] * 300, words))
    finally:
        sys.setswitchinterval(interval)
    assert stems == [snowball_stem("ukrainian", word) for word in words]


def test_an_installed_pystemmer_is_not_used(tmp_path):
    (tmp_path / "Stemmer.py").write_text("algorithms = lambda: ['turkish']\nStemmer = None")
    program = f"""import sys; sys.path.insert(0, {str(tmp_path)!r})
from whoosh_htmlstrip import HTML
print(*HTML(lang="tr").process_text("kitaplar"))"""
    assert run_python("-c", program) == "kitap\n"
