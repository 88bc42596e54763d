import pickle
import re
import zipfile
from pathlib import Path

import pytest

from examples import django_haystack  # noqa: F401  # It sets Django up.

# isort: split
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.template import Context, Engine
from django.test import override_settings
from haystack import connections, indexes
from haystack.forms import SearchForm
from haystack.inputs import AutoQuery
from haystack.models import SearchResult
from haystack.query import SQ, SearchQuerySet
from whoosh.analysis import CharsetFilter, NgramWordAnalyzer, StemmingAnalyzer
from whoosh.highlight import UppercaseFormatter
from whoosh.index import open_dir
from whoosh.support.charset import accent_map

from tests.support import ROOT, marked_words, run_python
from tests.test_docs import blocks
from whoosh_htmlstrip import HTML, HTMLHighlighter, HTMLSearcher, HTMLStripAnalyzer, strip_html
from whoosh_htmlstrip.contrib.haystack import HTMLWhooshSearchBackend

CONTRIB = "whoosh_htmlstrip.contrib.haystack"
PAGE = '<nav>menu</nav><p class="teaser"><span>Theories</span> of the <i>light</i>house caf&eacute;'


class Written(models.Model):
    title = models.TextField()
    body = models.TextField(null=True)

    class Meta:
        abstract = True
        app_label = "haystack"


class Post(Written):
    pass


class Note(Written):
    pass


def html(**options):
    return HTMLStripAnalyzer(StemmingAnalyzer(), **options)


def index_for(model, analyzer=None, **fields):
    text = indexes.CharField(document=True, model_attr="body", null=True, analyzer=analyzer)
    members = {"text": text, "get_model": lambda self: model} | fields
    return type(f"{model.__name__}Index", (indexes.SearchIndex, indexes.Indexable), members)()


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Register these search indexes, and index these objects."""

    def start(search_indexes, *objects, **options):
        settings = {
            "ENGINE": f"{CONTRIB}.HTMLWhooshEngine",
            "PATH": str(tmp_path),
            "INCLUDE_SPELLING": True,
        } | options
        monkeypatch.setitem(connections.connections_info, "default", settings)
        connection = connections.reload("default")
        connection.get_unified_index().build(search_indexes)
        for instance in objects:
            index = connection.get_unified_index().get_index(type(instance))
            connection.get_backend().update(index, [instance])

    return start


def found(query):
    return sorted(result.pk for result in SearchQuerySet().auto_query(query))


def completes(typed):
    return bool(SearchQuerySet().autocomplete(auto=typed))


@override_settings(HAYSTACK_CUSTOM_HIGHLIGHTER=f"{CONTRIB}.HTMLTagHighlighter")
def render(template, **context):
    engine = Engine(builtins=["haystack.templatetags.highlight"])
    return engine.from_string(template).render(Context(context))


def highlighted(results, **options):
    return [result.highlighted["text"][0] for result in results.highlight(**options)]


@pytest.mark.parametrize(
    ("query", "printed"),
    [
        ("heron", "Herons: Nesting · Grey <mark>herons</mark> nest behind the café.\n"),
        ('"free wifi"', "Visiting: Our café has <mark>free</mark> <mark>WiFi</mark> &amp; soup.\n"),
        ("café -soup", "Herons: Nesting · Grey herons nest behind the <mark>café</mark>.\n"),
        ("href", ""),
        (
            "where do herrons nest?",
            "Did you mean: where do herons nest?\n"
            "Herons: <mark>Nesting</mark> · Grey <mark>herons</mark> <mark>nest</mark> behind the "
            "café.\n",
        ),
    ],
)
def test_the_example(query, printed):
    assert run_python("examples/django_haystack.py", query) == printed


def test_the_manuals_index_stems_and_completes(project):
    names = {"Article": Post}
    exec(blocks(ROOT / "docs/integrations.md", "py")[0], names)
    project([names["ArticleIndex"]()], Post(1, body=PAGE))
    assert (found("lighthouses"), found("teaser")) == (["1"], [])
    assert (completes("lighth"), completes("teas")) == (True, False)


@pytest.mark.parametrize("kind", [indexes.EdgeNgramField, indexes.NgramField])
def test_autocomplete_offers_the_text_and_not_the_markup(project, kind):
    auto = kind(model_attr="body", analyzer=html(exclude="nav"))
    project([index_for(Post, html(), auto=auto)], Post(1, body=PAGE))
    assert not any(map(completes, ["spa", "clas", "teas", "eacu", "men"]))
    # "the" is a stop word, and the stem of "theories" is "theori".
    assert all(map(completes, ["the", "theorie", "LIGHTH", "café", "theo ligh"]))
    assert completes("house") == (kind is indexes.NgramField)


@pytest.mark.parametrize("kind", [indexes.EdgeNgramField, indexes.NgramField])
@pytest.mark.parametrize("wrap", [HTMLStripAnalyzer, lambda analyzer: analyzer])
def test_autocomplete_keeps_the_analyzers_filters(project, kind, wrap):
    auto = kind(model_attr="body", analyzer=wrap(StemmingAnalyzer() | CharsetFilter(accent_map)))
    project([index_for(Post, auto=auto)], Post(1, body="Crème"))
    assert completes("crem")


def test_autocomplete_keeps_the_analyzers_own_ngrams(project):
    analyzer = HTMLStripAnalyzer(NgramWordAnalyzer(2, 20, at="end"))
    auto = indexes.EdgeNgramField(model_attr="body", analyzer=analyzer)
    project([index_for(Post, auto=auto)], Post(1, body=PAGE))
    assert (completes("house"), completes("light")) == (True, False)


def test_the_html_fields_analyzer(project):
    analyzer = HTML(lang="en").analyzer
    auto = indexes.EdgeNgramField(model_attr="body", analyzer=analyzer)
    project([index_for(Post, analyzer, auto=auto)], Post(1, body=PAGE + "<p>古い灯台の光"))
    assert all(map(found, ["cafes", "lighthouses", "灯台"]))
    assert all(map(completes, ["cafe", "theorie", "灯台の"]))


def test_a_list_of_values_is_stripped(project):
    labels = indexes.MultiValueField(default=["<b>new</b>", "caf&eacute;"], analyzer=html())
    project([index_for(Post, labels=labels)], Post(1, body="x"))
    assert SearchQuerySet().filter(labels="new").filter(labels="café").count() == 1


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        (["<b>"], ["</b>"], "<b>heron</b>"),
        (["<b>", "<i>"], ["</b>", "</i>"], "<b>heron</b>"),
        ("<b class='a'>", "</b>", "<b class='a'>heron</b>"),
        ([r"\1{%s</mark>"], ["<mark>"], r"\1{%s</mark>heron<mark>"),
        ([""], [""], "heron"),
    ],
)
def test_highlight_tags(project, before, after, marked):
    project([index_for(Post, html())], Post(1, body="<mark>A</mark> heron &lt;mark>x&lt;/mark>"))
    results = SearchQuerySet().auto_query("herons")
    assert highlighted(results, pre_tags=before, post_tags=after) == [
        f"A {marked} &lt;mark&gt;x&lt;/mark&gt;"
    ]


def test_highlight_tags_come_in_pairs(project):
    project([index_for(Post, html())], Post(1, body="heron"))
    with pytest.raises(ValueError, match="together"):
        highlighted(SearchQuerySet().auto_query("heron"), pre_tags=["<b>"])


def test_highlighter_class(project, monkeypatch):
    class Shouting(HTMLHighlighter):
        def __init__(self):
            super().__init__(formatter=UppercaseFormatter())

    monkeypatch.setattr(HTMLWhooshSearchBackend, "highlighter_class", Shouting)
    project([index_for(Post, html())], Post(1, body="<p>A heron &lt;3"))
    results = SearchQuerySet().auto_query("heron")
    assert highlighted(results) == ["A HERON <3"]
    assert highlighted(results, pre_tags=["["], post_tags=["]"]) == ["A [heron] &lt;3"]


def test_a_match_in_another_field_shows_the_start_of_the_text(project):
    project(
        [index_for(Post, html(), title=indexes.CharField(model_attr="title"))],
        Post(1, title="Menu", body="<p>Fish &amp; <b>chips</b>"),
        Post(2, title="Menu", body=None),
    )
    assert sorted(highlighted(SearchQuerySet().filter(title="menu"))) == ["", "Fish &amp; chips"]


def test_a_completion_is_marked(project):
    auto = indexes.EdgeNgramField(model_attr="body", analyzer=html())
    project([index_for(Post, html(), auto=auto)], Post(1, body="<p>Tide " * 99 + "<p>Old light"))
    (snippet,) = highlighted(SearchQuerySet().autocomplete(auto="lig"))
    assert snippet.endswith("Old <mark>lig</mark>ht")


@pytest.mark.parametrize("options", [{}, {"pre_tags": ["<mark>"], "post_tags": ["</mark>"]}])
def test_a_template_escapes_a_snippet_once(project, options):
    title = indexes.CharField(model_attr="title")
    project([index_for(Post, html(), title=title)], Post(1, title="menu", body="<p>Fish &lt;3"))
    for query, page in [("fish", "<mark>Fish</mark> &lt;3"), ("title:menu", "Fish &lt;3")]:
        (result,) = SearchQuerySet().raw_search(query).highlight(**options)
        assert render("{{ result.highlighted.text.0 }}", result=result) == page
        assert render("{{ result.highlighted.text.0|safe }}", result=result) == page


@pytest.mark.parametrize("analyzer", [html(), None])
@pytest.mark.parametrize(
    ("source", "query", "page"),
    [
        ("<p>Our caf&eacute;s<script>café()</script>", "CAFÉ", "Our <b>cafés</b>"),
        ("<p>&lt;script&gt; &amp; soup", "<script> amp", "&lt;<b>script</b>&gt; &amp; soup"),
        ("<p>low sun, <i>low</i> tide", '"low tide"', "low sun, <b>low</b> <b>tide</b>"),
        ("<p>gull, wi-fi", "-gull wi-fi crab", "gull, <b>wi</b>-<b>fi</b>"),
        ("<p>gull tern crab", 'title:gull NOT (tern cr* "', "<b>gull</b> <b>tern</b> crab"),
        ("<p>Fish &amp; chips", "the", "Fish &amp; chips"),
        ("<p>Fish &amp; chips", "", "Fish &amp; chips"),
        (None, "none", ""),
    ],
)
def test_the_highlight_tag(project, analyzer, source, query, page):
    project([index_for(Post, analyzer)])
    template = '{% highlight source with query html_tag "b" css_class "" %}'
    assert render(template, source=source, query=query) == page


def test_the_highlight_tag_takes_its_options_and_the_projects_analyzer(project):
    project([index_for(Post, HTML(exclude="nav").analyzer)])
    source = "<nav>café</nav><p>" + "tide " * 50 + "café " + "tide " * 50
    page = render('{% highlight source with "cafe" max_length 30 %}', source=source)
    assert re.fullmatch(r'… (tide )+<span class="highlighted">café</span>( tide)+ …', page)
    assert len(strip_html(page).text.strip("… ")) <= 30
    page = render('{% highlight "x" with "x" css_class name %}', name='"><i>')
    assert page == '<span class="&quot;&gt;&lt;i&gt;">x</span>'


def test_a_result_class_gets_what_haystack_gives_it(project):
    class Result(SearchResult):
        def __init__(self, app_label, model_name, pk, score, highlighted, **fields):
            super().__init__(app_label, model_name.upper(), int(pk), score, **fields)
            self.summary = highlighted["text"][0]

    project([index_for(Post, html())], *(Post(n, body=f"<p>heron {n}") for n in range(1, 26)))
    results = SearchQuerySet().auto_query("heron").result_class(Result).highlight()
    assert {result.pk: result.summary for result in results} == {
        n: f"<mark>heron</mark> {n}" for n in range(1, 26)
    }


def test_hits_of_a_model_that_is_gone_are_skipped(project):
    posts = index_for(Post, html())
    project([posts, index_for(Note)], Note(1, body="heron heron"), Post(1, body="<p>A heron"))
    project([posts])
    backend = connections["default"].get_backend()
    (result,) = backend.search("heron", highlight=True, limit_to_registered_models=False)["results"]
    assert pickle.loads(pickle.dumps(result)).highlighted == {"text": ["A <mark>heron</mark>"]}


@pytest.mark.parametrize("order", [list, reversed])
def test_a_shared_field_reads_alike_in_either_order(project, order):
    project(
        order([index_for(Post, html()), index_for(Note)]),
        Post(1, body='<p class="teaser">A <b>heron'),
        Note(2, body="Herons & List<String>, if a<b"),
        Note(3, body='<p class="teaser">Heron caf&eacute;</p>'),
    )
    assert [found(word) for word in ["teaser", "string", "café", "amp"]] == [[], ["2"], ["3"], []]
    assert sorted(highlighted(SearchQuerySet().auto_query("heron"))) == [
        "<mark>Heron</mark> café",
        "<mark>Herons</mark> &amp; List&lt;String&gt;, if a&lt;b",
        "A <mark>heron</mark>",
    ]
    assert SearchQuerySet().auto_query("string")[0].text == "Herons & List<String>, if a<b"


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("other", [html(exclude="nav"), StemmingAnalyzer()])
def test_a_shared_field_takes_one_analyzer(project, order, other):
    project(order([index_for(Post, html()), index_for(Note, html())]), Note(1, body="<p>x"))
    with pytest.raises(ImproperlyConfigured, match=r"\w+Index and \w+Index .* field 'text'"):
        project(order([index_for(Post, html()), index_for(Note, other)]), Note(1, body="<p>x"))


def test_spelling_suggests_words_of_the_text(project):
    project([index_for(Post, html())], Post(1, body="<span>spin</span>"))
    assert connections["default"].get_backend().create_spelling_suggestion("spam") == "spin"


def test_an_index_written_by_1_0(project, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("fixtures") / "haystack-1.0.zip") as archive:
        archive.extractall(tmp_path)
    auto = indexes.EdgeNgramField(model_attr="body", analyzer=html())
    project([index_for(Post, html(), auto=auto)], Post(8, body="<p>A heron"))
    assert found("heron") == ["7", "8"]
    assert completes("gre")
    (snippet,) = highlighted(SearchQuerySet().auto_query("heron café"))
    assert marked_words(snippet) == ["herons", "café"]


@pytest.mark.parametrize(
    ("query", "apart"), [("os.path", "path to the os"), ("東京都", "京都 と 東京")]
)
def test_a_word_of_several_terms_is_a_phrase(project, query, apart):
    project([index_for(Post, HTML(lang="en").analyzer)], Post(1, body=apart), Post(2, body=query))
    assert found(query) == ["2"]


def test_an_index_keeps_its_stemmer_until_it_is_rebuilt(project):
    old, new = Post(1, body="<p>książkami"), Post(2, body="<p>książkami")
    project([index_for(Post, HTML().analyzer)], old)  # Release 1.1 had no stemmer for Polish.
    search_index = index_for(Post, HTML(lang="pl").analyzer)
    project([search_index], new)
    project([search_index])
    assert (found("książkami"), found("książka")) == (["1", "2"], [])
    connections["default"].get_backend().clear()
    project([search_index], old)
    assert found("książka") == ["1"]


def test_a_change_of_stripping_applies_at_once(project):
    project([index_for(Post, HTML().analyzer)], Post(1, body="x"))
    project([index_for(Post, HTML(lang="en", exclude="nav").analyzer)], Post(2, body=PAGE))
    assert (found("menu"), found("theories")) == ([], ["2"])


def test_an_index_of_an_earlier_release_keeps_its_analyzer_until_it_is_rebuilt(project, tmp_path):
    with zipfile.ZipFile(ROOT / "tests/fixtures/index-1.3.zip") as archive:
        archive.extractall(tmp_path / "old")
    old, new = open_dir(str(tmp_path / "old")).schema["html"].analyzer, HTML().analyzer
    folder = str(tmp_path / "index")

    def start(analyzer, *posts):
        auto = indexes.EdgeNgramField(model_attr="body", analyzer=analyzer)
        project([index_for(Post, analyzer, auto=auto)], *posts, PATH=folder)
        return connections["default"].get_backend()

    start(old, Post(1, body="<p>Upgrade to 2.50 today"))
    start(new, Post(2, body="<p>Upgrade to 2.50 today"))
    backend = start(new)
    assert found("2.50") == ["1", "2"]
    assert backend.schema["text"].analyzer == old
    backend.clear()
    assert backend.schema["text"].analyzer == new


def test_a_change_of_words_waits_for_a_rebuild(project):
    project([index_for(Post, HTML().analyzer)], Post(1, body="<p>The café"))
    project([index_for(Post, html())], Post(2, body="<p>The café"))
    assert found("café") == ["1", "2"]


def test_more_like_this_sets_stop_words_aside(project):
    invoice = Post(1, body="<p>The invoice is in the post, and it is due. It is the last invoice.")
    beach = Post(2, body="<p>The beach is at the end of the road, and it is a long walk.")
    project([index_for(Post, HTML(lang="en").analyzer)], invoice, beach, Post(3, body="Invoices"))
    assert [result.pk for result in SearchQuerySet().more_like_this(invoice)] == ["3"]


@pytest.fixture
def help_pages(project):
    def start(**options):
        analyzer, title = HTML(lang="en").analyzer, indexes.CharField(model_attr="title")
        number = indexes.IntegerField(model_attr="id")
        project(
            [index_for(Post, analyzer, title=title, number=number), index_for(Note, analyzer)],
            Post(1, title="Billing", body="<p>How do I pay? Invoices are under My account."),
            Post(2, title="Accounts", body="<h1>Reset a password</h1><p>A link is sent."),
            Post(3, title="Devices", body="<p>Hold the button to reset the router."),
            Note(4, body="<p>A password for the caf&eacute;"),
            **options,
        )

    return start


def ranked(results):
    return [result.pk for result in results]


@pytest.mark.parametrize(
    "text",
    [
        "how do I reset my pasword?",
        "passw",
        "reset -router",
        '"the router"',
        "invoice OR link",
        "a",
    ],
)
def test_the_search_box_finds_what_ask_does(help_pages, text):
    help_pages(SEARCH_BOX=True)
    with HTMLSearcher(connections["default"].get_backend().index) as searcher:
        asked = [hit["django_id"] for hit in searcher.ask("text", text)]
    assert asked
    assert ranked(SearchForm({"q": text}).search()) == asked


def test_without_the_option_nothing_changes(help_pages):
    help_pages()
    assert found("how do I reset my password?") == found("passw") == []
    assert str(SearchQuerySet().auto_query("reset -router").query) == "(reset NOT router)"


def test_the_search_box_with_filters_counts_and_highlights(help_pages):
    help_pages(SEARCH_BOX=True)
    results = SearchQuerySet().auto_query("how do I reset my pasword?")
    assert (results.count(), ranked(results)[0]) == (3, "2")
    assert ranked(results.models(Note)) == ["4"]
    assert ranked(results.filter(title="devices")) == ranked(results.filter(number__gt=2)) == ["3"]
    assert ranked(results.exclude(title="devices").models(Post)) == ["2"]
    assert sorted(ranked(SearchQuerySet().exclude(content=AutoQuery("passw")))) == ["1", "3"]
    assert marked_words(highlighted(results)[0]) == ["Reset", "password"]
    assert ranked(SearchQuerySet().auto_query("bill", "title")) == ["1"]
    assert ranked(SearchQuerySet().auto_query("3", "number")) == ["3"]


def test_the_search_box_pages(project):
    posts = [Post(n, title="ab" if n % 5 else "cd", body="heron " * n) for n in range(1, 31)]
    title = indexes.CharField(model_attr="title")
    project([index_for(Post, html(), title=title)], *posts, SEARCH_BOX=True)

    def results():
        return SearchQuerySet().auto_query("where is the heron?").filter(title="ab")

    pages = [ranked(results()[start : start + 10]) for start in (0, 10, 20)]
    assert (list(map(len, pages)), results().count()) == ([10, 10, 4], 24)
    assert {int(pk) for page in pages for pk in page} == {n for n in range(1, 31) if n % 5}


def test_the_search_box_in_an_or_loses_nothing(project):
    posts = [Post(n, title="ab", body="heron " * n if n % 2 else "egret") for n in range(1, 61)]
    project([index_for(Post, html())], *posts, SEARCH_BOX=True)
    results = SearchQuerySet().auto_query("herons").filter_or(content="egret")
    assert results.count() == 60
    assert sorted(map(int, ranked(results))) == list(range(1, 61))


def test_the_search_box_shows_nothing_that_is_excluded(project):
    titles = ["public", "public draft", "deleted", "secret"]
    posts = [Post(n, title=title, body="heron") for n, title in enumerate(titles, 1)]
    title = indexes.CharField(model_attr="title")
    project([index_for(Post, html(), title=title)], *posts, SEARCH_BOX=True)
    index = connections["default"].get_backend().index
    index.optimize()
    writer = index.writer()
    writer.delete_by_term("django_id", "3")
    writer.commit(merge=False)  # As in a large index, the deleted document stays in its segment.
    for results in SearchQuerySet(), SearchQuerySet().auto_query("herons"):
        assert ranked(results.exclude(~SQ(title="public") | SQ(title="draft"))) == ["1"]
        assert ranked(results.narrow("NOT ((NOT title:public) OR title:draft)")) == ["1"]


def test_the_search_box_suggests_its_correction(help_pages):
    help_pages(SEARCH_BOX=True)
    assert SearchQuerySet().auto_query("reset pasword?").spelling_suggestion() == "reset password?"
    assert SearchForm({"q": "the routre"}).get_suggestion() == "the router"
    assert SearchQuerySet().auto_query("reset password").spelling_suggestion() is None


@pytest.mark.parametrize(
    "text", ["?", "x) OR (title:billing", "zzz' OR 'django_id:1", "<~7265736574~>", "\ud800", "\\"]
)
def test_typed_text_stays_text(help_pages, text):
    help_pages(SEARCH_BOX=True)
    assert ranked(SearchQuerySet().auto_query(text)) == []
    assert ranked(SearchQuerySet().filter(content="<~7265736574~>")) == []
    assert ranked(SearchQuerySet().auto_query(text).filter(title="billing")) == []


def test_the_search_box_has_synonyms(help_pages):
    help_pages(SEARCH_BOX=True, SYNONYMS="modem, router")
    assert ranked(SearchQuerySet().auto_query("modems")) == ["3"]


def test_an_object_that_fails_to_index_leaves_the_others_whole(project):
    class Picky(indexes.IntegerField):
        def convert(self, value):
            return value

    index = index_for(Post, html(), size=Picky(model_attr="title"))
    project([index], Post(1, "1", "<p>old heron"))
    posts = [Post(1, "large", "<p>lost"), Post(2, "2", "<p>new heron")]
    connections["default"].get_backend().update(index, posts)
    assert (found("heron"), found("lost")) == (["1", "2"], [])
