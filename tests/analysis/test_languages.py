"""`HTML(lang=…)` in every language, and the index that release 1.1 wrote of `SENTENCES`."""

import pickle
import zipfile

import pytest
import whoosh
from whoosh.fields import Schema
from whoosh.index import open_dir
from whoosh.lang import NoStemmer

from tests.analysis.languages import SENTENCES
from tests.support import ROOT, finds, hit_for, marked_words, words
from whoosh_htmlstrip import HTML, HTMLSearcher, SafeStemFilter, UnicodeAnalyzer, mark_hit

SAME_STEMMER = "da de en es fi fr hu it nl no pt ru sv"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    with zipfile.ZipFile(ROOT / "tests/fixtures/languages-1.1.zip") as archive:
        archive.extractall(folder)
    return str(folder)


def assert_each_word_is_found_and_marked(index, lang):
    with HTMLSearcher(index) as searcher:
        for word in SENTENCES[lang].split():
            (hit,) = searcher.find(f"in_{lang}", word)
            assert marked_words(mark_hit(hit, f"in_{lang}")) == [word]
        assert searcher.find(f"in_{lang}", f'"{SENTENCES[lang]}"')


@pytest.mark.parametrize("lang", SENTENCES)
def test_an_index_of_1_1_keeps_its_terms(folder, lang):
    if lang == "ar" and whoosh.__version__ != (2, 7, 4):
        pytest.skip("2.7.4 wrote the index, and the forks have mended the Arabic stemmer")
    index, name = open_dir(folder), f"in_{lang}"
    with index.reader() as reader:
        stored = {
            term: (reader.postings(name, term).weight(), reader.postings(name, term).value())
            for term in reader.lexicon(name)
        }
    now = {term: rest for term, _, *rest in index.schema[name].index(SENTENCES[lang])}
    assert {term: tuple(now[term]) for term in stored} == stored
    respelled = {"ar": "123 المدرسه", "fa": "دانشجويان كتابها", "uk": "пять"}.get(lang, "")
    assert {term.decode() for term in now.keys() - stored.keys()} == set(respelled.split())
    assert_each_word_is_found_and_marked(index, lang)


@pytest.mark.parametrize("lang", SAME_STEMMER.split())
def test_todays_schema_reads_an_index_of_1_1(folder, lang):
    schema = Schema(**{f"in_{lang}": HTML(lang=lang)})
    assert schema[f"in_{lang}"].analyzer == open_dir(folder).schema[f"in_{lang}"].analyzer
    assert_each_word_is_found_and_marked(open_dir(folder, schema=schema), lang)


@pytest.mark.parametrize("lang", SENTENCES)
def test_every_language_is_stemmed_and_each_word_is_found(lang):
    field, sentence = pickle.loads(pickle.dumps(HTML(lang=lang))), SENTENCES[lang]
    assert list(field.process_text(sentence)) != list(HTML().process_text(sentence))
    for word in sentence.split():
        assert marked_words(mark_hit(hit_for(sentence, word, field), "body")) == [word]


@pytest.mark.parametrize(
    ("lang", "written", "query"),
    [
        ("ar", "الكتاب", "كتاب"),
        ("ar", "مدرسة", "مدرسه"),
        ("ar-EG", "يكتبون", "يكتب"),
        ("nb-NO", "bilene", "bil"),
        ("nn", "bilane", "bil"),
        ("ro", "abilitate", "abilități"),
        ("ro", "abilităţi", "abilități"),
        ("polish", "książkami", "książka"),
        ("tr", "KİTAPLARI", "kitap"),
        ("tr", "KAPILARINI", "kapıları"),
        ("uk", "книгами", "книга"),
        ("ru", "ёлками", "елка"),
    ],
)
def test_another_form_is_found(lang, written, query):
    assert finds(HTML(lang=lang), written, query)


@pytest.mark.parametrize(
    ("written", "query"),
    [("ёлка", "елка"), ("ёлка", "ёлка"), ("١٢٣", "123"), ("١٢٣", "١٢٣"), ("کتابی", "كتابي")],
)
@pytest.mark.parametrize("chars", [False, True])
def test_a_word_is_found_as_people_type_it(written, query, chars):
    hit = hit_for(f"<p>a {written} b", f'"a {query} b"', HTML(chars=chars))
    assert marked_words(mark_hit(hit, "body")) == ["a", written, "b"]


def test_a_query_keeps_its_spelling_and_a_stem_counts_once():
    assert words(UnicodeAnalyzer(), "ёлка ١٢", mode="query") == ["ёлка", "١٢"]
    assert words(HTML(lang="ru").analyzer, "ёлка ёлка") == ["елк", "елк"]


def test_the_filter_takes_whooshs_names_and_refuses_others():
    assert vars(SafeStemFilter("en_porter")) == {"lang": "en_porter"}
    assert vars(HTML(lang="German").analyzer.analyzer[1]) == {"lang": "german"}
    with pytest.raises(NoStemmer):
        SafeStemFilter("zh")
