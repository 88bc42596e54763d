"""A program written against a release keeps working. Add to these tables; never change a row."""

import inspect
from operator import attrgetter

import pytest
from whoosh.highlight import FIRST

import whoosh_htmlstrip
from whoosh_htmlstrip import HTMLStripAnalyzer, HTMLStripCharFilter, element_text, strip_html

MARKER = "tag='mark', attrs=None, first_id=None, id_from=0"
SIGNATURES = {
    "BlockFragmenter": "maxchars=200",
    "BlockFragmenter.fragment_matches": "self, text, matched_tokens",
    "BlockFragmenter.fragment_tokens": "self, text, all_tokens",
    "BlockFragmenter.must_retokenize": "self",
    "CharFilter.apply": "self, text",
    "CharFilter.edits": "self, text",
    "CharFilterAnalyzer": "char_filter, analyzer",
    "CharFilterAnalyzer.__call__": "self, value, **arguments",
    "CharFilterAnalyzer.clean": "self",
    "CharFilterAnalyzer.has_morph": "self",
    "HTMLHighlighter": (
        "fragmenter=None, scorer=None, formatter=None, always_retokenize=False, order=FIRST"
    ),
    "HTMLHighlighter.highlight_hit": (
        "self, hitobj, fieldname, text=None, top=3, minscore=1, strict_phrase=True"
    ),
    "HTMLStripAnalyzer": (
        "analyzer=None, *, boosts=None, block_gap=0, split_inline=False, **options"
    ),
    "HTMLStripCharFilter": "**options",
    "MappedText": "source, text",
    "MappedText.from_edits": "source, edits=()",
    "MappedText.source_span": "self, start, end",
    "MappedText.text_span": "self, start, end",
    "MappedText.then": "self, *later",
    "MappingCharFilter": "mapping",
    "PatternReplaceCharFilter": "pattern, replacement",
    "Snippet": "text, matches, source_span, heading=None, anchor=None",
    "element_text": "source, selector, **options",
    "mark_hit": f"hit, fieldname, text=None, *, {MARKER}",
    "mark_html": f"source, query, analyzer=None, *, fieldname=None, {MARKER}",
    "snippets": "hit, fieldname, text=None, top=3, minscore=1, *, fallback=False",
    "strip_html": "source, **options",
}
MARKER_1_1 = f"{MARKER}, numbered=False, wrap=None"
SIGNATURES_1_1 = {
    "HTML": "analyzer=None, **options",
    "HTMLSearcher": "index, **arguments",
    "Page": "source, **options",
    "Page.meta": "self, name",
    "Page.sections": "self, at='h1, h2, h3, h4, h5, h6, dt[id]'",
    "Page.select": "self, selector",
    "SafeStemFilter": "lang",
    "UnicodeAnalyzer": "*, dotted_names=False",
    "mark_hit": f"hit, fieldname, text=None, *, {MARKER_1_1}, matched_fields=()",
    "mark_html": f"source, query, analyzer=None, *, fieldname=None, {MARKER_1_1}",
    "mark_spans": f"source, spans, *, {MARKER_1_1}, **options",
    "migrate_index": "index, folder, /, **fields",
    "snippets": f"{SIGNATURES['snippets']}, matched_fields=()",
    "snippets_html": (
        "source, query, analyzer=None, top=3, minscore=1, *, fallback=False, fieldname=None,"
        " highlighter=None"
    ),
}
SIGNATURES_1_2 = {
    "HTMLSearcher.ask": "self, fields, text, *, lang=None, **arguments",
    "Page.fragment": "self, start, end",
    "Page.locate": "self, quote",
    "Page.passages": "self, maxchars=1200",
    "PageIndex": "folder, *, fields=None, **options",
    "PageIndex.close": "self",
    "PageIndex.mark": "self, path, text, **options",
    "PageIndex.passages": "self, text, *, top=5, maxchars=1200, where=None",
    "PageIndex.search": "self, text, *, number=1, size=10, where=None, correct=True",
    "PageIndex.writer": "self",
    "SearchBoxParser": "searcher, fields, *, lang=None",
    "SearchBoxParser.correct": "self, text",
    "SearchBoxParser.parse": "self, text",
    "Section.page_span": "self, start, end",
}
PAGING = "number=1, size=10, where=None, narrow=None, sort=None"
WRITING = "timeout=30, processes=1, progress=None"
SIGNATURES_1_3 = {
    "HTMLSearcher.ask": "self, fields, text, *, lang=None, synonyms=None, **arguments",
    "PageIndex": "folder, *, fields=None, synonyms=None, meaning=None, create=True, **options",
    "PageIndex.browse": f"self, *, {PAGING}",
    "PageIndex.check": "self",
    "PageIndex.explain": "self, text, path, *, where=None",
    "PageIndex.get": "self, path, *, where=None",
    "PageIndex.mark": "self, path, text, *, where=None, correct=True, source=None, **options",
    "PageIndex.paths": "self, *, where=None",
    "PageIndex.rewriter": f"self, *, fields=None, {WRITING}, **options",
    "PageIndex.search": f"self, text, *, {PAGING}, correct=True",
    "PageIndex.writer": f"self, *, {WRITING}",
    "PageWriter.cancel": "self",
    "PageWriter.commit": "self",
    "PageWriter.delete": "self, path",
    "PageWriter.put": (
        "self, path, source, *, title=None, lang=None, _boost=1.0, _repeats=(), _include=None,"
        " _exclude=None, **values"
    ),
    "PageWriter.set_meaning": "self, meaning, progress=None",
    "PageWriter.set_synonyms": "self, text",
    "Results.as_json": "self",
    "Results.counts": "self, fieldname",
    "Results.total_without": "self, fieldname",
    "SearchBoxParser": "searcher, fields, *, lang=None, synonyms=None, filter=None, mask=None",
    "furniture_selector": "sources",
}
SIGNATURES_1_4 = {
    "BlockFragmenter": "maxchars=200, surround=None, charlimit=None",
    "HTMLWriter": "index, **arguments",
}
ATTRIBUTES = """SCANNER INLINE_TAGS BlockFragmenter.charlimit CharFilter.applies_to_queries
    CharFilterAnalyzer.boosts CharFilterAnalyzer.block_gap CharFilterAnalyzer.split_inline
    MappedText.source MappedText.text Snippet.html Snippet.fragment Passage.text Passage.heading
    Passage.path Passage.anchor Passage.source_span Passage.fragment
    IndexProblem NoIndex DamagedIndex OtherIndex LaterIndex ModelProblem IndexLocked
    PageIndex.notes PageIndex.folder PageIndex.fields PageIndex.options PageIndex.synonyms
    Results.results Results.total Results.number Results.last_number Results.did_you_mean
    Results.is_corrected Results.unknown Results.has_words Result.path Result.title Result.lang
    Result.title_matches Result.title_html Result.snippets Result.fragment Result.values
    Result.missing Result.score FoundPassage.page FoundPassage.score Explanation.name
    Explanation.score Explanation.parts StoredPage.path StoredPage.source StoredPage.title
    StoredPage.lang StoredPage.values"""
OPTIONS = {
    "escaped_tags": ["b"],
    "inline_tags": iter(["hi"]),
    "keep_cdata": True,
    "bare_entities": True,
    "keep_ruby": True,
    "exclude": "nav",
    "include": "main",
    "attributes": {"img": ["alt"]},
}


RELEASES = SIGNATURES, SIGNATURES_1_1, SIGNATURES_1_2, SIGNATURES_1_3, SIGNATURES_1_4


@pytest.mark.parametrize(("name", "parameters"), [row for rows in RELEASES for row in rows.items()])
def test_a_released_call_still_binds(name, parameters):
    assert name.partition(".")[0] in whoosh_htmlstrip.__all__
    released = inspect.signature(eval(f"lambda {parameters}: 0", {"FIRST": FIRST}))
    current = dict(inspect.signature(attrgetter(name)(whoosh_htmlstrip)).parameters)
    for place, old in enumerate(released.parameters.values()):
        new = current[old.name]
        assert (new.kind, new.default) == (old.kind, old.default)
        assert old.kind != old.POSITIONAL_OR_KEYWORD or list(current)[place] == old.name
    added = current.keys() - released.parameters.keys()
    assert all(current[new].default is not inspect.Parameter.empty for new in added)


@pytest.mark.parametrize("name", ATTRIBUTES.split())
def test_a_released_attribute_is_there(name):
    owner, _, attribute = f"whoosh_htmlstrip.{name}".rpartition(".")
    assert attribute in [*dir(eval(owner)), *getattr(eval(owner), "__dataclass_fields__", ())]


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("unset", [False, True])
def test_a_released_option_is_taken_everywhere(option, unset):
    given = {option: None if unset else OPTIONS[option]}
    assert strip_html("<p>tide", **given).text == " tide"
    assert element_text("<p>tide", "p", **given) == "tide"
    assert HTMLStripCharFilter(**given).apply("<p>tide").text == " tide"
    assert [token.text for token in HTMLStripAnalyzer(**given)("<p>tide")] == ["tide"]
