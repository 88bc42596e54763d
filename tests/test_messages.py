"""A mistake is told by its name, and with what would be right."""

import pytest
from whoosh.analysis import LowercaseFilter
from whoosh.fields import KEYWORD

from tests.support import hit_for, html_field
from whoosh_htmlstrip import (
    HTML,
    BlockFragmenter,
    CharFilter,
    HTMLStripAnalyzer,
    HTMLStripCharFilter,
    MappedText,
    MappingCharFilter,
    Page,
    PatternReplaceCharFilter,
    UnicodeAnalyzer,
    element_text,
    mark_hit,
    mark_html,
    mark_spans,
    strip_html,
)

OPTIONS = (
    "escaped_tags, inline_tags, keep_cdata, bare_entities, keep_ruby, exclude, include, attributes"
)
SELECTOR = 'takes a selector such as "nav, .sidebar", not 5'
MISTAKES = {
    f"unknown option 'a'; the options are {OPTIONS}": lambda: strip_html("", b=1, a=1),
    "expected a str, not bytes; decode it first": lambda: Page(b""),
    "expected a str, not int": lambda: Page("").meta(5),
    f"selector {SELECTOR}": lambda: Page("").select(5),
    f"at {SELECTOR}": lambda: Page("").sections(5),
    f"boosts {SELECTOR}": lambda: HTML(boosts={5: 2}),
    f"attributes {SELECTOR}": lambda: Page("", attributes={5: []}),
    "selector: unsupported selector 'a,': it ends too soon": lambda: element_text("", "a,"),
    "exclude: unsupported selector 'a:b c': can't read ':b'": lambda: Page("", exclude="a:b c"),
    "attributes['a']: 'b=' is not a name": lambda: Page("", attributes={"a": ["b="]}),
    "inline_tags: 'a,b' is not a name": lambda: Page("", inline_tags=["a,b"]),
    "keep_ruby takes True or False, not 1": lambda: Page("", keep_ruby=1),
    "split_inline takes True or False, not 1": lambda: HTMLStripAnalyzer(split_inline=1),
    "dotted_names takes True or False, not 1": lambda: UnicodeAnalyzer(dotted_names=1),
    "numbered takes True or False, not 1": lambda: mark_spans("", [], numbered=1),
    "boosts['a'] must be above 0 and finite, not inf": lambda: HTML(boosts={"a": 1e999}),
    "boosts['a'] takes a number, not True": lambda: HTML(boosts={"a": True}),
    "maxchars must be a whole number above 0, not 0": lambda: BlockFragmenter(0),
    "'a b' is not a name for a tag or an attribute": lambda: mark_html("", "a", wrap="a b"),
    "CharFilter must define edits() or apply()": lambda: CharFilter().apply(""),
    "a tokenizer must follow the char filters, not LowercaseFilter()": (
        lambda: HTMLStripCharFilter() | LowercaseFilter()
    ),
    "mapping: a key can't be empty": lambda: MappingCharFilter({"": "a"}),
    "replacement takes a str or a function, not 5": lambda: PatternReplaceCharFilter("a", 5),
    "a step's source must be the text of the step before it": (
        lambda: MappedText("a", "a").then(MappedText("b", "b"))
    ),
    "the edit at 0:1 is out of order or out of range: it must lie within 2:3": (
        lambda: MappedText.from_edits("abc", [(1, 2, ""), (0, 1, "")])
    ),
    "field 'x' is not in the schema, which has ['body']": lambda: mark_hit(
        hit_for("aa", "aa"), "x"
    ),
    "field 'body' is not stored; pass its value as text=": (
        lambda: mark_hit(hit_for("aa", "aa", html_field(stored=False)), "body")
    ),
    "field 'body' holds list, not text": (
        lambda: mark_hit(hit_for(["aa"], "aa", KEYWORD(stored=True)), "body")
    ),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(message):
    with pytest.raises(Exception) as error:  # noqa: PT011  # The message says more than the type.
        MISTAKES[message]()
    assert error.value.args == (message,)


def test_reprs_read_as_calls():
    chain = MappingCharFilter({"a": "b"}) | CharFilter() | HTMLStripCharFilter(keep_ruby=True)
    assert repr(chain) == (
        "MappingCharFilter(mapping={'a': 'b'}) | CharFilter() | HTMLStripCharFilter(keep_ruby=True)"
    )
    assert repr(strip_html("<p>" + "a" * 50)) == f"<MappedText ' {'a' * 39}' from '<p>{'a' * 37}'>"
