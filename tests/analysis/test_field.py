import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh.analysis import FancyAnalyzer, Filter, NgramFilter, StemFilter, StemmingAnalyzer
from whoosh.fields import TEXT, Schema
from whoosh.query import Term

from tests import strategies
from tests.support import finds, hit_for, index_of, marked_words, search, text_of
from whoosh_htmlstrip import HTML, HTMLStripAnalyzer, UnicodeAnalyzer, mark_hit, mark_html


class Heavy(Filter):
    def __call__(self, tokens):
        for token in tokens:
            token.boost, token.stopped = 2.0, token.text == "pool"
            yield token


def test_the_defaults():
    field = Schema(body=HTML)["body"]
    assert field.stored
    assert field.supports("positions")
    assert not field.supports("characters")
    tokens = field.analyzer("<h1>A</h1><h2>B</h2><h6>C</h6><a>D</a><a>E</a>", positions=True)
    assert [(t.text, t.pos, t.boost) for t in tokens] == [
        ("a", 0, 3),
        ("b", 101, 2),
        ("c", 202, 1.5),
        ("de", 303, 1),
        ("d", 303, 1),
        ("e", 303, 1),
    ]


def test_it_takes_the_arguments_of_text_and_of_the_analyzer():
    field = HTML(
        StemmingAnalyzer(), stored=False, field_boost=2, exclude="nav", block_gap=0, boosts=None
    )
    assert not field.stored
    assert field.format.field_boost == 2
    assert field.analyzer == HTMLStripAnalyzer(StemmingAnalyzer(), exclude="nav", split_inline=True)
    with pytest.raises(TypeError, match=r"unknown option 'store'.*exclude.*boosts.*stored"):
        HTML(store=True)


def test_an_analyzer_that_strips_keeps_its_options():
    analyzer = HTML(HTMLStripAnalyzer(block_gap=5, exclude="nav")).analyzer
    assert (len(analyzer.char_filters), analyzer.block_gap, analyzer.split_inline) == (1, 5, True)


def test_a_word_of_several_tokens_is_a_phrase_if_there_are_positions():
    assert not finds(HTML(), "join the path", "path.join")
    assert not finds(HTML(chars=False), "join the path", "path.join")
    assert finds(HTML(phrase=False), "join the path", "path.join")
    assert not HTML(phrase=False).supports("positions")


def test_lang_stems_and_drops_nothing():
    assert finds(HTML(lang="de"), "Die Häuser", '"die haus"')
    assert list(HTML(lang="de").process_text("Häuser")) == ["haus"]
    assert next(HTML(lang="es").process_text("dddgue")) in ("dddgue", "dddgu")  # By the fork.
    assert finds(HTML(lang="ar"), "لا أكتب يكتبون", "يكتبون")
    assert finds(HTML(lang="ja"), "灯台", "灯台")


@pytest.mark.parametrize(
    ("lang", "written", "query"),
    [
        ("es", "información", "informaciones"),
        ("es", "informaciones", "información"),
        ("es", "la información útil", '"la informacion util"'),
        ("fr", "AIME\u0301E", "aimer"),
        ("en-US", "running", "run"),
        ("PT_br", "informações", "informação"),
    ],
)
def test_a_stemmer_sees_the_accents(lang, written, query):
    assert finds(HTML(lang=lang), written, query)


@pytest.mark.parametrize(
    ("source", "query", "marked"),
    [
        ("<a>Home</a><a>C++</a><a>Java</a>", "c++", ["C++"]),
        ("<a>Home</a><a>C#</a>", "c#", ["C#"]),
        ("<a>C#</a><a>Java</a>", "c#", ["C#"]),
        ("<a><b>H</b>ome</a><a>Shop</a>", "home", ["H", "ome"]),
        ("<a>Go</a><a>HTML<sub>5</sub></a>", "html5", ["HTML", "5"]),
    ],
)
def test_the_items_of_a_minified_menu(source, query, marked):
    assert marked_words(mark_hit(hit_for(source, query, HTML()), "body")) == marked


@pytest.mark.parametrize(("query", "marked"), [("all", "all"), ("ssb", "ßb"), ("ord", "ord")])
def test_a_filter_that_splits_a_folded_word_keeps_its_spans(query, marked):
    hit = hit_for("<p>Fußball ﬁﬁord x", query, HTML(UnicodeAnalyzer() | NgramFilter(3)))
    assert marked_words(mark_hit(hit, "body")) == [marked]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("BRÛ*", ["brûlée"]),
        ("*aß?", ["Straße"]),
        ("brulle~", ["brûlée"]),
        ("ber*", ["BERTH"]),
        ("max_ber*", ["MAX_BERTH"]),
        ("設定*", ["設定"]),
        ("[Ş TO sz]", ["Straße"]),
    ],
)
def test_queries_that_expand(query, marked):
    hit = hit_for("<p>brûlée Straße MAX_BERTH os.path 初期設定を", query, HTML())
    assert marked_words(mark_hit(hit, "body")) == marked


@pytest.mark.parametrize("analyzer", [None, UnicodeAnalyzer() | StemFilter()])
def test_spelling(analyzer):
    index = index_of(HTML(analyzer, spelling=True), ["<section>Rénder<i>ing</i></section>"])
    assert index.searcher().suggest("body", "rendring")[0] == "rendering"
    assert index.searcher().suggest("body", "sectoin") == []


def test_a_list_is_read_as_blocks_of_html():
    index = index_of(HTML(), ["<p class=x>Low", "<b>tide</b>"])
    assert list(HTML().index("a", start_pos=7)) == list(TEXT.index(HTML(), "a", start_pos=7))
    assert list(index.reader().field_terms("body")) == ["low", "tide"]
    assert search(index, '"low tide"').is_empty()


def test_process_text_reads_a_query_unless_told():
    assert list(HTML().process_text("List<String>")) == ["list", "string"]
    assert list(HTML().process_text("List<String>", mode="index")) == ["list"]


def test_a_tag_inside_a_pair_or_a_name_adds_no_terms():
    tokens = HTML().analyzer("灯<b>台</b> is<b>_dir</b>", positions=True)
    assert [token.text for token in tokens] == ["灯", "灯台", "台", "is", "is_dir", "dir"]


@given(
    strategies.soup,
    st.sampled_from([None, StemmingAnalyzer(), FancyAnalyzer() | Heavy()]),
    st.booleans(),
)
def test_the_fields_postings_are_those_of_its_format(source, analyzer, chars):
    source = source.replace("\ud800", "")  # Whoosh can't encode a term with a lone surrogate.
    field = HTML(analyzer, chars=chars, field_boost=2, boosts={"h1, b": 4, "p": 0.5})
    assert sorted(field.index(source)) == sorted(TEXT.index(field, source))


def test_a_stopped_word_is_not_indexed_or_marked():
    field = HTML(UnicodeAnalyzer() | Heavy())
    assert list(field.index("pool<p>tide")) == list(TEXT.index(field, "pool<p>tide"))
    assert "<mark>" not in mark_html("pool", Term("body", "pool"), field)


def test_a_pair_is_no_phrase_across_blocks():
    assert not finds(HTML(), "<td>灯</td><td>台</td>", "灯台")
    assert finds(HTML(), "灯台", Term("body", "灯台"))


# Model-written samples: the words, and what stands between them in that script.
SCRIPTS = [
    ("the a estuary MAX_DEPTH os.path C++ 3.11 Straße İzmir nai\u0308ve Việt ﬂood", " "),
    ("море Йод Θάλασσα ծով ზღვა בַּיִת بَحْرٌ می\u200cخواهم", " "),
    ("पानी ठंडा क्षेत्र নদী கடல் ಸಮುದ್ರ මුහුද", " "),
    ("灯台 波 ﾊﾟｯｹｰｼﾞ がけ 東京湾 人々 𠮷野 海岸线", ""),
    ("ทะเล น้ำ เพื่อน ທະເລ សមុទ្រ ပင်လယ်", ""),
    ("바다 등대 에서 물", ""),
]
WRAPPERS = [
    "{}",
    "<b>{}</b>",
    "<p>{}</p>",
    "<li><a href=x>{}</a></li>",
    "{}<sup>1</sup>",
    "{}<br>",
    "<span>12</span><span>{}</span>",
]


@settings(max_examples=60)
@given(st.sampled_from(SCRIPTS), st.booleans(), st.data())
def test_any_word_that_is_shown_is_found_and_marked(script, chars, data):
    def written(word):
        cut = data.draw(st.integers(0, len(word) - 1))
        spellings = [word, f"{word[:cut]}&#{ord(word[cut])};{word[cut + 1 :]}"]
        spellings.append(f"{word[:cut]}<wbr>{word[cut:]}")
        wrapper = data.draw(st.sampled_from(WRAPPERS))
        # A word in two parts, next to a third, has more readings than we index.
        is_joined = "<span>" in wrapper
        if is_joined and word == "C++":
            return word
        return wrapper.format(data.draw(st.sampled_from(spellings[: 3 - is_joined])))

    shown = data.draw(st.lists(st.sampled_from(script[0].split()), min_size=1, max_size=6))
    index = index_of(HTML(chars=chars), script[1].join(map(written, shown)))
    for word in set(shown):
        (hit,) = search(index, word)
        marked = text_of("".join(marked_words(mark_hit(hit, "body"))))
        assert word.replace("_", "").replace("os.", "os") in marked
