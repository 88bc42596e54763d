from html.entities import html5

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import invariants, strategies
from tests.support import text_of
from whoosh_htmlstrip import INLINE_TAGS, strip_html

TAGS = [
    ("un<b>usu</B>al<wbr>ly", "unusually"),
    ("a<p>b<br>c<img src=x>d<x:y>e<input>f", "a b c d e f"),
    (" a\r\n\tb ", " a\r\n\tb "),
    ('a<p title="x > y">b', "a b"),
    ('a<p title="x < y">b', "a b"),
    ('a<p title="never closed>b', "a b"),
    ("a < b, 1 <2, x<", "a < b, 1 <2, x<"),
    ("<p>a<b then</p>", " a<b then "),
    ("a </3 b", "a </3 b"),
    ("a<p" + " x=1" * 5000 + ">b", "a b"),
]
COMMENTS = [
    ("a<!-- <p> -->b<!-->c<!--->d<!-- --!>e", "abcde"),
    ("a<!-- never closed <p>b", "a"),
    ("a<!DOCTYPE html>b<![if IE]>c<![endif]>d", "abcd"),
    ("a<?php if (1 > 0) ?>b<?= $x->y ?>c<?xml v='>'?>", "abc'?>"),
    ("a<?php never closed>b", "ab"),
    ("a<![CDATA[ x > y ]]>b", "ab"),
]
DOCTYPES = [
    ('<!DOCTYPE html [<!ENTITY nbsp "&#160;">]>a', "a"),
    ('<!doctype a PUBLIC "b" "c.dtd" [\n<!ELEMENT a (b|c)*>\n%more;\n]\n>a', "a"),
    ("""<!DOCTYPE a [<!ENTITY b "it's <b>x</b> ]>"><!ENTITY c '"]>'>]>a""", "a"),
    ("<!DOCTYPE a [<!-- it's ]> --><?b ]> ?>]>a]>", "a]>"),
    ("<!DOCTYPE a []>a", "a"),
    ('<!DOCTYPE a [<!ENTITY b "c"><p>a[1]>b', " a[1]>b"),
    ('<!DOCTYPE a [<!ENTITY b "c">a[1]>b', "a[1]>b"),
    ('<!DOCTYPE a [<!ENTITY b "c><p id="d">a]>', " a]>"),
    ("<!DOCTYPE a>[]>", "[]>"),
]
RAW_ELEMENTS = [
    ("a<script>1 < 2 && '<p>'</script>b<style>p>b{}</STYLE >c", "a b c"),
    ("a<script>'</script>'b", "a 'b"),
    ("a<script><!-- <script></script> --></script>b", "a b"),
    ("a<script><!-- f('</script>') --></script>b", "a b"),
    ("a<script><!-- it's </script>b it's -->", "a b it's -->"),
    ("a<script>never closed<p>b", "a "),
    ("a<script/>b<title/>c<style/>d", "a b c d"),
    ("<title>a <b> &amp; c</title>", " a <b> & c "),
    ("<textarea>a<!-- b --></textarea>", " a<!-- b --> "),
    ("<title>a<b>b</b>", " ab"),
    ("a<iframe><p>x</iframe>b<noembed>x</noembed>c", "a b c"),
    ("a<iframe src=x>b", "a b"),
    ("<xmp><b>&amp;</xmp>", " <b>&amp; "),
]
UNSEEN_ELEMENTS = [
    ("a<template><p>x<template>y</template>z</template>b", "a b"),
    ("a<template shadowrootmode=OPEN>b<template>x</template></template>", "a b  "),
    ("a<template shadowrootmode=other>x</template>", "a "),
    ("a<rt>x</rt><template>y</template><svg><desc>z</desc></svg>", "a    "),
    ("<ruby>灯<rp>(</rp><rt>とう</rt><rp>)</rp>台<rt>だい</ruby>へ", "灯台へ"),
    ("<svg><title>x</title><desc>y</desc>a</svg><desc>b", "   a  b"),
    ("<math>a<annotation-xml><ci>x</ci></annotation-xml></math>", " a  "),
    ("<noscript>a</noscript><i hidden>b</i>", " a b"),
]
REFERENCES = [
    ("&lt;b&gt;&amp;amp;", "<b>&amp;"),
    ("&nbsp;&notin;&not &nosuch;", "\xa0∉&not &nosuch;"),
    ("&#65;&#x42;&#X43 &#68", "ABC D"),
    ("&#65x", "&#65x"),
    ("&#150;&#x81;", "–\x81"),
    ("&#0;&#xD800;&#x110000;", "\ufffd" * 3),
    ("&#55357;&#56832;", "😀"),
    ("&#" + "9" * 5000 + ";", "\ufffd"),
    ("&#" + "0" * 5000 + "65;", "A"),
    ("\ufeffa\xadb&shy;c\u2060d&#xFEFF;e&NoBreak;f", "abcdef"),
]


@pytest.mark.parametrize(
    ("source", "text"),
    TAGS + COMMENTS + DOCTYPES + RAW_ELEMENTS + UNSEEN_ELEMENTS + REFERENCES,
    ids=lambda value: ascii(value[:30]),
)
def test_rules(source, text):
    assert strip_html(source).text == text


@pytest.mark.parametrize(
    ("options", "source", "text"),
    [
        ({"escaped_tags": ["B"]}, "<p><b class=x>a</b>", "<b class=x>a</b>"),
        ({"escaped_tags": ["script"]}, "<script>x</script>", "<script></script>"),
        ({"escaped_tags": ["template"]}, "<template>x</template>", "<template></template>"),
        ({"inline_tags": []}, "un<b>usual</b>", "un usual"),
        ({"inline_tags": ["hi"]}, "un<hi>usual</hi><b>ly", "unusual ly"),
        ({"inline_tags": INLINE_TAGS | {"hi"}}, "un<hi>usual</hi><b>ly", "unusually"),
        ({"inline_tags": [*INLINE_TAGS, "hi"]}, "un<hi>usual</hi><b>ly", "unusually"),
        ({"keep_cdata": True}, "a<![CDATA[<b>&amp;]]>c", "a<b>&amp;c"),
        ({"keep_cdata": True}, "a<![CDATA[<b>", "a<b>"),
        ({"bare_entities": True}, "&copy 1 &notit; &#65x", "© 1 ¬it; Ax"),
        ({"keep_ruby": True}, "<ruby>灯<rp>(<rt>とう<rp>)</ruby>へ", "灯 とう へ"),
    ],
)
def test_options(options, source, text):
    assert text_of(source, **options) == text


@given(strategies.soup)
def test_inline_tags_is_the_default_of_its_option(source):
    assert strip_html(source, inline_tags=INLINE_TAGS).text == strip_html(source).text


def test_every_named_reference():
    names = [name for name in html5 if html5[name] not in "\xad\u2060"]
    source = "|".join(f"&{name}" for name in names)
    assert strip_html(source, bare_entities=True).text == "|".join(map(html5.get, names))


def test_a_subclass_of_str_is_read_as_a_str():
    class SelfEscaping(str):
        def __getitem__(self, key):
            return SelfEscaping(super().__getitem__(key))

        def __add__(self, other):
            return super().__add__(other.replace("<", "&lt;"))

    assert strip_html(SelfEscaping("a &lt; b")).text == "a < b"


@pytest.mark.parametrize(
    ("value", "message"),
    [(b"<p>a", "not bytes; decode it first"), (None, "not NoneType"), (["a"], "not list")],
)
def test_only_a_str_is_read(value, message):
    with pytest.raises(TypeError, match=f"expected a str, {message}$"):
        strip_html(value)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"exlude": "nav"}, TypeError, "unknown option 'exlude'.* exclude"),
        ({"escaped_tags": "b"}, TypeError, "escaped_tags takes a list"),
        ({"inline_tags": ["<b>"]}, ValueError, "'<b>' is not a name"),
        ({"inline_tags": [1]}, TypeError, "a name is a str"),
        ({"keep_ruby": "no"}, TypeError, "True or False"),
        ({"exclude": ["nav"]}, TypeError, "exclude takes a selector"),
        ({"attributes": ["alt"]}, TypeError, "attributes takes a mapping"),
        ({"attributes": {"img": "alt"}}, TypeError, "takes a list"),
    ],
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        strip_html("", **options)


@given(st.text(st.characters(exclude_characters="<&\xad\u2060\ufeff")))
def test_text_without_markup_is_unchanged(text):
    page = strip_html(text)
    assert page.text == text
    assert page.source_span(0, len(text)) == (0, len(text))


@given(strategies.soup, strategies.options)
def test_spans_are_ordered_and_in_range(source, options):
    invariants.spans_are_ordered_and_in_range(source, options)


@given(strategies.soup, strategies.options)
def test_the_two_lookups_agree(source, options):
    invariants.lookups_agree(source, options)
