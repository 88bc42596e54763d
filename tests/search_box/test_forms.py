"""What a typed word stands for: its forms, spellings, parts, completions and corrections."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh.support.levenshtein import damerau_levenshtein

from tests.support import index_of
from whoosh_htmlstrip import HTML, SearchBoxParser
from whoosh_htmlstrip.search_box import budget, languages, term_list


@pytest.mark.parametrize(
    ("lang", "typed", "written", "unrelated"),
    [
        ("en", "berries", "berry", "beret"),
        ("en", "use", "using", "us"),
        ("en", "happiness", "happy", "happen"),
        ("en", "hope", "hoping", "hop"),
        ("en", "possible", "possibility", "possess"),
        ("en", "sky", "skies", "skit"),
        ("en", "wills", "willing", "will"),
        ("de", "Haus", "Häuser", "Hauch"),
        ("de", "Gebuehren", "Gebühr", "Gebäude"),
        ("de", "Müller", "Mueller", "Maler"),
        ("da", "Aarhus", "Århus", "Arbus"),
        ("fr", "modifier", "modifiées", "modique"),
        ("fr", "cheval", "chevaux", "cheveu"),
        ("es", "informacion", "informaciones", "infierno"),
        ("pt", "informacoes", "informação", "inferno"),
        ("it", "parlare", "parlerò", "parlamentare"),
        ("hu", "ház", "házából", "hazug"),
        ("hu", "könyvtől", "könyvről", "könnyű"),
        ("nl", "loop", "lopen", "loods"),
        ("nl", "lopen", "gelopen", "geloof"),
        ("nb", "bok", "bokens", "bokse"),
        ("fi", "talo", "talossa", "talvi"),
        ("tr", "göz", "gözlerinden", "gözlem"),
        ("tr", "kitap", "kitabı", "kitle"),
        ("tr", "düğüm", "düğümü", "düğme"),
        ("id", "salin", "menyalin", "menyala"),
        ("ro", "folosit", "folosiți", "folie"),
        ("pl", "książka", "książkę", "książę"),
        ("sr", "књига", "књиге", "кнез"),
        ("ru", "маяк", "маяками", "маятник"),
        ("ru", "отчёт", "отчета", "отчим"),
        ("el", "θάλασσα", "θάλασσες", "θάλαμος"),
        ("ar", "الكتاب", "والكتاب", "الكتان"),
        ("ar", "بكتاب", "كتاب", "تاب"),
        ("ar", "مدرسه", "المدرسة", "مدرج"),
        ("he", "ספר", "הספר", "ספה"),
        ("id", "baca", "membaca", "bacang"),
        ("ja", "light", "lights", "lighter"),
        ("ja", "かーねる", "カーネル", "チャンネル"),
        ("ja", "ねこ", "ネコ", "ネズミ"),
        ("ja", "サーバー", "サーバ", "メンバー"),
        ("ko", "책을", "책", "물을"),
        ("ko", "포도", "포도", "포장"),
        ("ko", "서울에서", "서울", "부산에서"),
        ("th", "ห้องสมุดใหม่", "ห้องสมุด", "สมัย"),
        ("en", "email", "e-mail", "mail"),
        ("en", "e-mail", "emails", "mail"),
        ("en", "email", "e-mails", "mails"),
        ("en", "websites", "web site", "site"),
        ("en", "uptodate", "up-to-date", "update"),
        ("en", "nasa", "N.A.S.A.", "N.S.A."),
        ("de", "Emailadresse", "E-Mail-Adresse", "Adresse"),
        ("en", "10 GB", "10GB", "20GB"),
        ("en", "1 000", "1000", "100"),
        ("en", "sha256", "SHA-256", "256"),
        ("en", "cant", "can’t", "can"),
        ("en", "heron's", "heron", "egret's"),
        ("en", "log in", "login", "logic"),
        ("en", "data base", "database", "dated"),
        ("en", "1000000", "1,000,000", "1,000"),
        ("en", "1,000", "1000", "100"),
        ("en", "10", "10", "1.0"),
        ("en", "1.0", "1.0", "10"),
        ("en", "getUserName", "get_user_name", "user"),
        ("en", "apart", "apart", "a part"),
        ("en", "heron", "heron", "her on"),
        ("en", "backoff", "ExponentialBackoffPolicy", "feedbackoffice"),
        ("en", "http", "parseHTTPHeader", "lighttpd"),
        ("en", "url", "getUrl", "curly"),
        ("de", "Versicherungen", "Reiseversicherung", "Sicherung"),
        ("de", "Sicherung", "Datensicherungen", "Versicherung"),
        ("de", "Bahn", "Autobahn", "Bahnhof"),
        ("nl", "verzekering", "reisverzekeringen", "verzending"),
        ("sv", "försäkring", "reseförsäkringen", "försäljning"),
        ("sv", "försäkring", "hemförsäkringen", "hemförlovad"),
    ],
)
def test_another_way_to_write_a_word_is_found_and_marked(site, lang, typed, written, unrelated):
    made = site(lang=lang, a=f"<p>{written}", b=f"<p>{unrelated}")
    assert made.found(typed + " ") == "a"
    assert "".join(filter(str.isalnum, "".join(made.marked(typed + " ")))) == "".join(
        filter(str.isalnum, written)
    )


def test_a_short_word_ends_a_compound_only_after_a_word_of_the_index(site):
    assert site(lang="de", a="Haustür", b="Haus", c="Architektur").found("Tür ") == "a"


def test_two_numbers_are_joined_only_as_thousands(site):
    assert site(a="12", b="1 and 2").found("1 2") == "b"


def test_english_joins_no_compounds(site):
    assert site(a="lighthouse", b="house").found("house ") == "b"


def test_a_compound_that_the_index_lacks_is_found_by_its_parts(site):
    made = site(lang="de", a="Die Versicherung bei Rücktritt", b="Ein Rücktritt")
    assert made.found("Rücktrittsversicherung") == "a"


@pytest.mark.parametrize(
    ("text", "better", "worse"),
    [
        ("herons ", "herons", "heron"),
        ("email ", "email", "e-mail"),
        ("отчёт ", "отчёт", "отчета"),
        ("backoff ", "backoff", "BackoffPolicy"),
        ("hero", "hero", "heron"),
        ("add_flag", "add_flag mud", "add flag"),
        ("low tide", "mud low tide", "tide mud low"),
        ("reset my password?", "mud reset your own password", "password mud mud mud reset"),
        ("mud egret tide", "egret", "mud mud mud"),
        ("egret tide^3 ?", "tide", "egret"),
        ("mud ANDMAYBE egret", "mud egret", "mud"),
        ("备份数据库", "备份数据库", "数据库备份"),
        ("数据库 地址", "数据库地址", "数据和地址"),
    ],
)
def test_the_likelier_document_is_first(site, text, better, worse):
    made = site(lang="ru" if "ё" in text else None, a=worse, b=better, c="mud", d="mud")
    assert [name for name in made.ranked(text).split() if name in "ab"] == ["b", "a"]


def test_a_words_forms_count_as_one_word(site):
    made = site(a="walk walks walked walking", b="walk marsh mud mud", c="marsh mud mud mud")
    assert made.ranked("walk marsh?") == "b a c"


def test_a_rare_form_counts_alike_in_every_segment(site):
    made = site(**{f"common{n}": "heron" for n in range(9)}, old="herons")
    made.add(new="herons")
    scores = {hit["name"]: hit.score for hit in made.ask("heron ")}
    assert scores["new"] == pytest.approx(scores["old"])
    assert scores["new"] < scores["common0"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("navig", "a"),
        ("naviga ", ""),
        ("naviga?", ""),
        ("navig* ", "a"),
        ("naviga star", "a b"),
        ("star navig", "a"),
        ("n", ""),
        ("n*", "a"),
        ("os.pa", "c"),
        ("os.p", "c"),
        ("max_de", "c"),
        ("20", ""),
        ("the*", "b c"),
        ("theo", "b"),
        ("star the", "a b"),
    ],
)
def test_the_last_word_may_be_half_of_one(site, text, found):
    made = site(a="Navigation by star", b="Star theory", c="The os.path of MAX_DEPTH in 2048")
    assert made.found(text) == found


def test_a_common_word_stays_before_its_completions(site):
    cats = {f"cat{n}": "A cat sat on the mat all day" for n in range(3)}
    made = site(shop="<h1>Catalog</h1>catalog catalog", **cats)
    assert made.ranked("cat") == "cat0 cat1 cat2 shop"


def test_the_prefixes_of_one_text_share_a_limit(site, monkeypatch):
    monkeypatch.setattr(budget, "_LEAST", 10 * budget.TERM)
    made = site(**{word: word for word in ["aa", "ab", "ac", "ad", "ba", "bb", "ca"]})
    assert made.found("a* OR b* OR c*") == "aa ab ac ba"


@pytest.mark.parametrize(
    ("text", "corrected"),
    [
        ("pasword", "password"),
        ("Reset  my pasword!", "Reset  my password!"),
        ("passwrod AND (rset)", "password AND (reset)"),
        ("psaswrod", "password"),
        ("Gebuhern", "Gebühren"),
        ("postgersql", "PostgreSQL"),
        ("os.ptah", "os.path"),
        ("tyde", "tide"),
        ("tyda", None),
        ("sha265", "sha256"),
        ("2049", None),
        ("password", None),
        ("passwords", None),
        ("passw", None),
        ("zebra", None),
        ('"pasword"', None),
        ("reset -pasword", None),
        ("pasword AND tide", None),
        ("how do I reset the season?", None),
        ("season", "reason"),
        ("when is the tdie?", "when is the tide?"),
        ("when is the tile?", None),
        ("how do I find my oassword?", None),
        ("how do I use oostgresql?", "how do I use PostgreSQL?"),
    ],
)
def test_a_correction(site, text, corrected):
    made = site(
        a="Password lost? Reset your <b>password</b>, or reset it for a reason.",
        b="Die Geb&uuml;hren for PostgreSQL",
        c="The tide, os.path, sha256 and 2048",
        d="The tide and a tyre",
    )
    assert made.correct(text) == corrected
    if corrected:
        assert made.ranked(text) == made.ranked(corrected) != ""


@pytest.mark.parametrize("field", [HTML(), HTML(lang="en")])
def test_a_typo_is_mended_to_the_form_that_the_index_has(site, field):
    made = site(field, a="Reset passwords, or pastries")
    assert made.correct("how do I reset my pasword?") == "how do I reset my passwords?"
    assert made.correct("how do I reset my pasties?") == "how do I reset my pastries?"
    assert made.correct("how do I reset my pastures?") is None


@pytest.mark.parametrize(("typo", "written"), [("ёлкп", "ёлка"), ("ایمبل", "ایمیل")])
def test_a_correction_has_the_documents_own_letters(site, typo, written):
    assert site(a=f"<p>{written}").correct(typo) == written


def test_a_deleted_documents_words_are_not_offered(site):
    made = site(a="bittern", b="heron")
    made.add(a="egret")
    assert (made.correct("bitern"), made.found("bitte"), made.found("NOT heron")) == (None, "", "a")


def test_a_deleted_word_is_passed_over_while_its_segment_lives(site):
    made = site(a="bittern", b="bitters", c="heron")
    with made.index.writer() as writer:
        writer.delete_by_term("name", "a")
        writer.merge = False
    made.searcher = made.index.searcher()
    assert made.correct("bitterm ") == "bitters "


def test_a_corrected_word_is_not_completed(site):
    assert site(a="hero", b="heron").found("hreo") == "a"


def test_a_typo_that_the_index_has_once_finds_the_word_too(site):
    made = site(typo="expresion", near="impression", **dict.fromkeys("abcde", "expression"))
    assert made.ranked("expresion") == "typo a b c d e"
    assert (made.correct("expresion"), made.found("expression")) == (None, "a b c d e")


def test_a_tilde_asks_for_near_words(site):
    made = site(a="colour", b="color", c="collar", d="HEAD~1", e="heap")
    assert [made.found(text) for text in ("color~", "color~2", "HEAD~1")] == ["a b", "a b c", "d"]


def test_only_so_many_words_of_a_text_are_fuzzy(site, monkeypatch):
    monkeypatch.setattr(budget, "_LEAST", 6 * budget.NEAR_SEARCH)
    assert site(a="heron", b="egret", c="curlew").found("heron~ egrit~ curl~2") == "a b"


def test_a_querys_clauses_read_each_term_once(site, monkeypatch):
    made = site(a="low tide")
    query, read = SearchBoxParser(made.searcher, "body").parse("low tide low tide"), []
    reader = made.searcher.reader()
    real = reader.postings
    monkeypatch.setattr(reader, "postings", lambda *term: read.append(term) or real(*term))
    assert (len(made.searcher.search(query, limit=None)), len(read)) == (1, 2)


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("pagina*", "a"),
        ("paginatio", "a"),
        ("pagin*", "a"),
        ("happy*", "c"),
        ("paginated ", "a"),
        ("paginatoin ", "a"),
        ("paginaton~", "a"),
        ("langauge ", "b"),
    ],
)
def test_a_stemmed_field_has_prefixes_and_typos_too(site, stored, text, found):
    made = site(HTML(lang="en", stored=stored), a="Pagination", b="A language", c="Happy")
    if not stored and text in ("paginatoin ", "paginaton~"):
        found = ""  # Only the stored text could say what "pagin" stands for.
    assert made.found(text) == found


def test_a_stemmed_field_is_corrected_to_a_word(site):
    made = site(HTML(lang="en"), a="Use pagination")
    assert (made.correct("paginatoin"), made.found("paginx*")) == ("pagination", "")


def test_the_language_is_the_fields(site):
    made = site(HTML(lang="de"), a="Die Reiseversicherung", b="Die Häuser")
    assert (made.found("die Versicherung"), made.found("Haus")) == ("a", "b")


def test_a_query_stems_only_the_words_that_begin_like_its_own(site, monkeypatch):
    stemmed = []
    monkeypatch.setattr(languages, "_stem_key", lambda code, word: stemmed.append(word) or word)
    site(a="heron herons hero herd egret curlew").ask("heron ")
    assert set(stemmed) == {"heron", "herons"}


def test_each_segments_terms_are_read_once(site, monkeypatch):
    def read(self, leaf, fieldname, read=term_list.TermList.__init__):
        counts.append(leaf.doc_count_all())
        read(self, leaf, fieldname)

    counts = []
    monkeypatch.setattr(term_list.TermList, "__init__", read)
    made = site(a="heron", b="egret")
    made.ask("heron")
    made.add(c="curlew")
    assert (made.found("curlew"), made.found("egret"), counts) == ("c", "b", [2, 1])


WORDS = st.text("abcd", min_size=1, max_size=7)


@given(words=st.sets(WORDS, min_size=1, max_size=20), typed=WORDS, limit=st.integers(1, 2))
def test_the_lexicon_agrees_with_a_look_at_every_word(words, typed, limit):
    made = term_list.TermList(index_of(HTML(), " ".join(words)).reader(), "body")
    words = sorted(words)
    assert sorted(made.near(typed, limit)) == [
        w for w in words if damerau_levenshtein(typed, w) <= limit
    ]
    assert [*made.containing(typed[:2])] == [word for word in words if typed[:2] in word]
    assert [*made.starting_with(typed[:2])] == [
        word for word in words if word.startswith(typed[:2])
    ]
