"""Whoosh's manual, tried on a `TEXT` index of the text beside an `HTML()` index of the page.

Each feature must give the same answer on both. The differences come last, and each of them is
listed under "Coming from `TEXT`" in docs/indexing.md.
"""

import pickle
from datetime import datetime
from uuid import uuid4

import pytest
from whoosh import analysis, collectors, fields, highlight, qparser, scoring, sorting, writing
from whoosh import query as q
from whoosh.filedb.filestore import RamStorage
from whoosh.index import create_in, open_dir

from tests.support import index_of
from whoosh_htmlstrip import HTML, HTMLSearcher

# One block each and no stop words, so that both fields see the same words in the same places.
TEXTS = [
    "Grey heron stands beside old stone jetty",
    "White egret follows grey heron across wide marsh",
    "Ferry leaves stone jetty around nine",
    "Heron heron heron eats eels",
    "Otters render eels nervous",
    "Rendering charts takes patience & grey ink",
]


def as_page(text):
    first, rest = text.replace("&", "&amp;").split(" ", 1)
    return f"<style>p {{ color: grey }}</style><p class='ferry jetty'><b>{first}</b>\n {rest}</p>"


class Side:
    """One of the two indexes, and the way in which a text is given to it."""

    def __init__(self, field_type, value, folder):
        self.field_type, self.value, self.folder = field_type, value, folder

    def schema(self, **options):
        return fields.Schema(
            id=fields.NUMERIC(stored=True, unique=True, sortable=True),
            kind=fields.ID(stored=True, sortable=True),
            date=fields.DATETIME,
            body=self.field_type(**{"stored": True} | options),
        )

    def document(self, number):
        kind, date = "ab"[number % 2], datetime(2020, 1, 1 + number)
        return {"id": number, "kind": kind, "date": date, "body": self.value(TEXTS[number])}

    def index(self, **options):
        """It has two segments."""
        index = RamStorage().create_index(self.schema(**options), indexname=uuid4().hex)
        for numbers in range(3), range(3, 6):
            writer = index.writer()
            for number in numbers:
                writer.add_document(**self.document(number))
            writer.commit(merge=False)
        return index

    def searcher(self, weighting=scoring.BM25F, **options):
        index = self.index(**options)
        opened = HTMLSearcher if self.field_type is HTML else type(index).searcher
        return opened(index, weighting=weighting)


@pytest.fixture
def both(tmp_path_factory):
    """Gives a feature's answer for `TEXT` and for `HTML`."""
    kinds = (fields.TEXT, str), (HTML, as_page)
    return lambda feature: [feature(Side(*kind, tmp_path_factory.mktemp("ix"))) for kind in kinds]


@pytest.fixture
def same(both):
    def check(feature):
        stock, ours = both(feature)
        assert stock, "an empty answer shows nothing"
        assert ours == stock

    return check


def ranked(results):
    return [(hit["id"], round(hit.score, 5)) for hit in results]


def ids(results):
    return [hit["id"] for hit in results]


def term(text, **arguments):
    return q.Term("body", text, **arguments)


GREY, HERON, JETTY, STONE, EELS = map(term, ["grey", "heron", "jetty", "stone", "eels"])
BIRDS = GREY | HERON | JETTY


@pytest.mark.parametrize(
    "typed",
    [
        *["HERON", "grey heron", "grey OR ferry", "grey NOT heron", "(egret OR ferry) AND grey"],
        *["heron ANDNOT grey", "heron ANDMAYBE eels", "heron REQUIRE eels", "grey^3 OR jetty"],
        *['"grey heron"', '"heron jetty"~5', "'heron'", "Her*", "*ING", "h?ron", "body:*", "*"],
        *["[eels TO Ferry]", "{grey TO ink}", "[wide TO]", "body:(grey ink)", "heron kind:b"],
        *["heron id:[1 TO 3]", "grey date:20200102", "grey-heron", "heron,", "heron &"],
    ],
)
def test_the_query_language(same, typed):
    same(lambda side: ranked(side.searcher().find("body", typed)))


@pytest.mark.parametrize(
    ("plugin", "typed"),
    [
        (qparser.FuzzyTermPlugin(), "Herin~ OR jitti~2/1"),
        (qparser.RegexPlugin(), 'r"e(els|gret)"'),
        (qparser.PrefixPlugin(), "Rend*"),
        (qparser.GtLtPlugin(), "body:>stone"),
        (qparser.PlusMinusPlugin(), "+heron -egret eels"),
        (qparser.FieldAliasPlugin({"body": ["text"]}), "text:heron"),
        (qparser.CopyFieldPlugin({"kind": "body"}), "kind:heron"),
        (qparser.MultifieldPlugin(["body", "kind"]), "heron"),
        (qparser.SequencePlugin(), '"(grey OR white) her*"'),
        (qparser.OperatorsPlugin(And="&", Or=r"\|"), "grey & heron | ferry"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_parser_plugins(same, plugin, typed):
    def feature(side):
        searcher = side.searcher()
        parser = qparser.QueryParser("body", searcher.schema)
        parser.remove_plugin_class(qparser.PhrasePlugin)
        parser.replace_plugin(plugin)
        return ranked(searcher.search(parser.parse(typed)))

    same(feature)


@pytest.mark.parametrize(
    "make",
    [
        lambda schema: qparser.QueryParser("body", schema, group=qparser.OrGroup.factory(0.9)),
        lambda schema: qparser.QueryParser("body", schema, termclass=q.Variations),
        lambda schema: qparser.MultifieldParser(["body", "kind"], schema, {"body": 2}),
        lambda schema: qparser.SimpleParser("body", schema),
        lambda schema: qparser.DisMaxParser({"body": 2, "kind": 1}, schema),
    ],
)
def test_parsers(same, make):
    same(lambda side: ranked(side.searcher().search(make(side.schema()).parse("Render eels"))))


@pytest.mark.parametrize(
    "query",
    [
        *[
            term("heron", boost=2),
            GREY & HERON,
            q.Or([GREY, HERON, JETTY], minmatch=2),
            q.Not(GREY),
        ],
        *[q.DisjunctionMax([GREY, HERON]), q.Require(GREY, HERON), q.AndMaybe(GREY, HERON)],
        *[q.AndNot(GREY, HERON), q.Otherwise(term("none"), GREY), q.ConstantScoreQuery(GREY)],
        *[
            q.Phrase("body", ["grey", "stands"], slop=2),
            q.Sequence([STONE, JETTY]),
            q.Every("body"),
        ],
        *[q.Prefix("body", "e"), q.Wildcard("body", "*t?y"), q.Regex("body", ".*ing")],
        *[q.FuzzyTerm("body", "herin"), q.Variations("body", "render"), q.Ordered([GREY, JETTY])],
        *[q.TermRange("body", "e", "g"), q.SpanFirst(GREY), q.SpanFirst(HERON, limit=1)],
        *[q.SpanNear(HERON, GREY, ordered=False), q.SpanNear2([GREY, STONE], slop=5)],
        *[q.SpanOr([GREY, EELS]), q.SpanNot(GREY, HERON), q.SpanBefore(HERON, EELS)],
        *[q.SpanContains(q.SpanNear(GREY, STONE, slop=5), HERON), q.SpanCondition(GREY, JETTY)],
        *[
            q.NestedParent(q.Term("kind", "a"), term("egret")),
            q.NestedChildren(q.Term("kind", "a"), JETTY),
        ],
    ],
    ids=lambda query: type(query).__name__,
)
def test_query_types(same, query):
    def feature(side):
        results = side.searcher().search(query)
        for hit in results:
            hit.highlights("body")
        return ranked(results)

    same(feature)


def by_first_position(searcher, fieldname, text, matcher):
    return 1 / (matcher.value_as("positions")[0] + 1)


@pytest.mark.parametrize(
    "weighting",
    [
        *[scoring.BM25F(B=0.2, K1=2, body_B=1), scoring.TF_IDF(), scoring.Frequency()],
        *[scoring.PL2(), scoring.FunctionWeighting(by_first_position)],
        scoring.MultiWeighting(scoring.BM25F(), body=scoring.Frequency()),
        scoring.ReverseWeighting(scoring.TF_IDF()),
    ],
    ids=lambda weighting: type(weighting).__name__,
)
def test_scoring_models(same, weighting):
    same(lambda side: ranked(side.searcher(weighting).search(BIRDS, limit=None)))


@pytest.mark.parametrize(
    "arguments",
    [
        *[{"limit": 2}, {"scored": False}, {"filter": STONE}, {"mask": EELS}, {"filter": {1, 3}}],
        *[{"sortedby": "id", "reverse": True}, {"sortedby": ["kind", sorting.ScoreFacet()]}],
        *[{"sortedby": "date"}, {"collapse": "kind"}, {"collapse": "kind", "collapse_limit": 2}],
        {"collapse": "kind", "collapse_order": sorting.FieldFacet("id", reverse=True)},
    ],
    ids=" ".join,
)
def test_sorting_filtering_and_collapsing(same, arguments):
    same(lambda side: ids(side.searcher().search(BIRDS, **arguments)))


@pytest.mark.parametrize(
    "facet",
    [
        lambda: sorting.FieldFacet("kind", maptype=sorting.Count),
        lambda: sorting.FieldFacet("body", allow_overlap=True),
        lambda: sorting.QueryFacet({"birds": HERON, "boats": term("ferry")}),
        lambda: sorting.RangeFacet("id", 0, 6, 2),
        lambda: sorting.MultiFacet(["kind", "id"]),
        lambda: sorting.StoredFieldFacet("kind"),
    ],
)
@pytest.mark.parametrize("vector", [False, True])
def test_facets(same, facet, vector):
    same(lambda side: side.searcher(vector=vector).search(BIRDS, groupedby=facet()).groups())


@pytest.mark.parametrize("sortable", [False, True])
def test_sorting_by_the_field_itself(same, sortable):
    same(lambda side: ids(side.searcher(sortable=sortable).search(BIRDS, sortedby="body")))


def test_paging(same):
    def feature(side):
        page = side.searcher().search_page(BIRDS, 2, pagelen=2)
        return ranked(page), page.pagecount, len(page)

    same(feature)


@pytest.mark.parametrize("method", ["extend", "filter", "upgrade", "upgrade_and_extend"])
def test_combining_results(same, method):
    def feature(side):
        searcher = side.searcher()
        results = searcher.search(GREY).copy()
        getattr(results, method)(searcher.search(HERON))
        assert "<p" not in results[0].highlights("body")
        return ids(results)

    same(feature)


def test_matched_terms_and_collectors(same):
    def feature(side):
        searcher = side.searcher()
        limited = collectors.TimeLimitCollector(searcher.collector(terms=True), 60, use_alarm=False)
        searcher.search_with_collector(BIRDS, limited)
        return [sorted(hit.matched_terms()) for hit in limited.results()]

    same(feature)


@pytest.mark.parametrize(
    "options",
    [
        *[{"field_boost": 2.0}, {"phrase": False}, {"chars": True}, {"lang": "en"}],
        *[{"multitoken_query": "or"}, {"analyzer": analysis.StemmingAnalyzer()}],
        {"analyzer": analysis.FancyAnalyzer()},
        {"analyzer": analysis.NgramWordAnalyzer(2, 4)},
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_fields_options(same, options):
    same(lambda side: ranked(side.searcher(**options).find("body", "rendering OR heron")))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"spelling": True},
        {"spelling": True, "analyzer": analysis.StemmingAnalyzer()},
        {"spelling": True, "lang": "en"},
    ],
)
def test_spelling(same, options):
    def feature(side):
        searcher, typed = side.searcher(**options), "Herin AND rendring"
        query = qparser.QueryParser("body", searcher.schema).parse(typed)
        correction = searcher.correct_query(query, typed)
        return (
            correction.string,
            correction.format_string(highlight.HtmlFormatter()),
            ids(searcher.search(correction.query)),
            searcher.suggest("body", "patiense"),
            searcher.corrector("body").suggest("colr"),
        )

    same(feature)


@pytest.mark.parametrize("kind", ["frequency", "weight", "positions"])
def test_vectors(same, kind):
    same(lambda side: list(side.searcher(vector=True).vector_as(kind, 3, "body")))


@pytest.mark.parametrize("vector", [False, True])
def test_key_terms_and_more_like_this(same, vector):
    def feature(side):
        searcher = side.searcher(vector=vector)
        results = searcher.search(JETTY)
        return (
            [word for word, _ in results.key_terms("body")],
            [word for word, _ in searcher.key_terms_from_text("body", side.value(TEXTS[3]))],
            ids(results[0].more_like_this("body")),
        )

    same(feature)


def contents(index):
    """All that a reader tells of the field."""
    with index.reader() as reader:
        numbers = list(reader.all_doc_ids())
        return (
            [
                (text, info.doc_frequency(), info.weight())
                for text, info in reader.iter_field("body")
            ],
            [reader.doc_field_length(number, "body") for number in numbers],
            [reader.stored_fields(number)["id"] for number in numbers],
            list(reader.postings("body", "heron").items_as("positions")),
            reader.most_frequent_terms("body"),
            reader.most_distinctive_terms("body"),
            list(reader.expand_prefix("body", "e")),
            sorted(reader.terms_within("body", "herin", 1)),
            reader.field_length("body"),
        )


def optimized(index):
    index.optimize()
    return index


def test_readers(same):
    same(lambda side: contents(side.index()))


def test_finding_documents_by_a_term(same):
    same(lambda side: ids(side.searcher().documents(body="heron")))


def test_columns_and_stored_values_hold_what_was_given(same):
    def feature(side):
        reader = side.index(sortable=True).reader()
        given = [side.value(text) for text in TEXTS]
        assert [stored["body"] for stored in reader.all_stored_fields()] == given
        return list(reader.column_reader("body")) == given

    same(feature)


@pytest.mark.parametrize(
    "change",
    [
        lambda writer, side: writer.update_document(**side.document(4) | {"id": 0}),
        lambda writer, side: writer.delete_by_term("body", "jetty"),
        lambda writer, side: writer.delete_by_query(q.Phrase("body", ["grey", "heron"])),
        lambda writer, side: writer.add_document(**side.document(0), _boost=2.0),
        lambda writer, side: writer.add_document(**side.document(0), _body_boost=3.0),
        lambda writer, side: writer.add_document(**side.document(0), _stored_body="other"),
        lambda writer, side: writer.add_document(id=7, body=""),
        lambda writer, side: writer.add_document(id=7, body=None),
        lambda writer, side: writer.add_document(id=7, body=["heron"]),
        lambda writer, side: writer.add_reader(optimized(side.index()).reader()),
        lambda writer, side: writer.remove_field("date"),
    ],
)
@pytest.mark.parametrize("optimize", [False, True])
def test_changes(same, change, optimize):
    def feature(side):
        index = side.index()
        writer = index.writer()
        change(writer, side)
        writer.commit(optimize=optimize)
        return contents(index)

    same(feature)


@pytest.mark.parametrize(
    "writer_of",
    [
        writing.AsyncWriter,
        lambda index: index.writer(limitmb=0.001),
        lambda index: index.writer(procs=2, batchsize=6),
        lambda index: index.writer(procs=2, batchsize=6, multisegment=True),
    ],
)
def test_writers(same, writer_of):
    def feature(side):
        writer = writer_of(create_in(side.folder, side.schema(vector=True)))
        for number in range(len(TEXTS)):
            writer.add_document(**side.document(number))
        writer.commit()
        return contents(open_dir(side.folder))

    same(feature)


def test_a_buffered_writers_searcher(same):
    def feature(side):
        schema = fields.Schema(id=fields.STORED, body=side.field_type(stored=True))
        with writing.BufferedWriter(create_in(side.folder, schema), None, limit=4) as writer:
            for number, text in enumerate(TEXTS):
                writer.add_document(id=number, body=side.value(text))
            return ranked(writer.searcher().search(GREY | EELS))

    same(feature)


def test_groups_and_refreshing(same):
    def feature(side):
        searcher = side.searcher()
        with searcher._ix.writer() as writer, writer.group():
            writer.add_document(id=8, kind="a")
            writer.add_document(id=9, kind="b", body=side.value("Lone curlew"))
        return ids(searcher.refresh().search(q.NestedParent(q.Term("kind", "a"), term("curlew"))))

    same(feature)


def test_declared_dynamic_and_added_fields(same):
    def feature(side):
        class Declared(fields.SchemaClass):
            body = side.field_type

        schema = pickle.loads(pickle.dumps(Declared())).copy()
        schema.add("*_text", side.field_type, glob=True)
        index = create_in(side.folder, schema)
        with index.writer() as writer:
            writer.add_field("more", side.field_type())
            writer.add_document(**dict.fromkeys(["body", "a_text", "more"], side.value(TEXTS[0])))
        return list(index.reader().all_terms())

    same(feature)


@pytest.mark.parametrize(
    "fragmenter",
    [
        highlight.WholeFragmenter(),
        highlight.SentenceFragmenter(),
        highlight.ContextFragmenter(surround=8),
        highlight.PinpointFragmenter(surround=9),
    ],
    ids=lambda fragmenter: type(fragmenter).__name__,
)
@pytest.mark.parametrize("formatter", [highlight.HtmlFormatter, highlight.UppercaseFormatter])
def test_highlighting_with_whooshs_parts(same, fragmenter, formatter):
    def feature(side):
        results = side.searcher(chars=True).search(STONE | term("patience"), terms=True)
        results.fragmenter, results.formatter = fragmenter, formatter()
        results.scorer, results.order = highlight.BasicFragmentScorer(), highlight.SCORE
        return [hit.highlights("body").strip() for hit in results]

    same(feature)


def test_whooshs_own_highlighter_shows_markup(both):
    stock, ours = both(lambda side: side.index().searcher().search(EELS)[0].highlights("body"))
    assert "&gt;" in ours
    assert "&gt;" not in stock


def test_minscore_counts_words(both):
    stock, ours = both(lambda side: side.searcher().search(EELS)[0].highlights("body", minscore=2))
    assert "eels" in stock
    assert ours == ""


@pytest.mark.parametrize(
    ("text", "source", "typed", "stock", "ours"),
    [
        ("Grey heron", "<p>Grey heron", "the heron", 1, 0),
        ("Vitamin C", "<p>Vitamin C", "c", 0, 1),
        ("Bank of England", "<p>Bank of England", '"bank england"', 1, 0),
        ("Grey\nheron", "<p>Grey<p>heron", '"grey heron"', 1, 0),
        ("Grey\nheron", "<p>Grey<p>heron", '"grey heron"~9', 1, 0),
        ("Heron, grey", "<p>Heron, grey", "grey-heron", 1, 0),
        ("Call os.path", "<p>Call os.path", "os.pa*", 1, 0),
        ("Call os.path", "<p>Call os.path", "path", 0, 1),
        ("Café", "<p>Caf&eacute;", "cafe", 0, 1),
        ("한국어를", "<p>한국어를", "한국어*", 1, 0),
        ("한국어를", "<p>한국어를", "한국어", 0, 1),
    ],
)
def test_queries_that_differ(text, source, typed, stock, ours):
    indexes = index_of(fields.TEXT, text), index_of(HTML(), source)
    assert [len(index.searcher().find("body", typed)) for index in indexes] == [stock, ours]


def test_terms_are_folded_wherever_they_show():
    stock, ours = (index_of(field, "Café").searcher() for field in (fields.TEXT, HTML))
    assert (stock.suggest("body", "cafés"), ours.suggest("body", "cafés")) == (["café"], ["cafe"])
    assert (len(stock.search(term("café"))), len(ours.search(term("café")))) == (1, 0)
    assert len(ours.search(term(*ours.schema["body"].process_text("café")))) == 1


def test_a_list_is_analyzed():
    stock, ours = (index_of(field, ["New York"]).reader() for field in (fields.TEXT, HTML))
    assert list(stock.field_terms("body")) == ["New York"]
    assert list(ours.field_terms("body")) == ["new", "york"]


def test_a_heading_weighs_more():
    sources = "<p>Heron</p>", "<h1>Heron</h1>"
    assert index_of(HTML(), *sources).searcher().search(HERON)[0].docnum == 1
