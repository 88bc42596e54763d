"""Tests against a real SolrCloud, whose address is in SOLR_URL. `.ci/solr` starts one."""

import os
import subprocess
from uuid import uuid4

import pytest

from examples import solr_cloud
from tests.support import ROOT, marked_words, run_python
from whoosh_htmlstrip import strip_html

SAMPLES = ROOT / "examples/pages"


@pytest.fixture(scope="module")
def collection():
    if "SOLR_URL" not in os.environ:
        pytest.skip("needs SolrCloud at SOLR_URL")
    collection = solr_cloud.Collection(os.environ["SOLR_URL"], f"test_{uuid4().hex}")
    collection.create()
    yield collection
    collection.admin(action="DELETE", name=collection.name)


@pytest.fixture
def site(tmp_path):
    return tmp_path


@pytest.fixture
def marked(collection, site):
    def marked(source, query, name="page.html"):
        (site / name).write_text(source, "utf-8", newline="")
        solr_cloud.index(collection, site)
        page = solr_cloud.mark(collection, name, query)
        assert page.replace("<mark>", "").replace("</mark>", "") == source
        return page

    return marked


def total(collection, query):
    return solr_cloud.search(collection, query)[0]


def test_the_commands_use_both_shards(collection):
    def run(*arguments):
        options = ["--solr", collection.url, "--collection", collection.name]
        return run_python("examples/solr_cloud.py", *options, *arguments)

    assert run("index", SAMPLES) == "Indexed 6 pages\n"
    shards = collection.call("select", q="start:*", **{"shards.info": "true"})["shards.info"]
    assert [shard["numFound"] > 0 for shard in shards.values()] == [True, True]

    printed = run("search", "colza lighthouses")
    assert printed.startswith("1 sections match colza lighthouses\n")
    assert "\nlighthouse.html#history  From oil to sunlight\n" in printed
    assert marked_words(printed) == ["lighthouse", "colza"]

    page = run("mark", "lighthouse.html", "colza lighthouses")
    assert "<i>old <mark>light</mark></i><mark>house</mark> lamp burned <mark>colza</mark>" in page


@pytest.mark.parametrize(
    ("source", "query", "words"),
    [
        ("<p>😀😀 &#x1F600; 𠮷 heron<h2>😀 Two</h2>𝒳 herons.", "heron", ["heron", "herons"]),
        ("<p>a <b>grey</b>\r\n   heron, a grey gull", '"grey heron"', ["grey", "heron"]),
        ("<nav>caf&eacute;</nav><p>  İß \0 caf&eacute; &lt;em>", "café", ["caf&eacute;"]),
        ("<p>灯<b>台</b>の光", '"灯台"', ["灯", "台"]),
        ("<h1>A</h1>heron crab<h1>B</h1>herons", "heron -crab", ["herons"]),
        ("<p>" + "tide 😀 " * 20_000 + "heron", "heron", ["heron"]),
        ("<h2>A</h2>heron" * 40, "heron", ["heron"] * 40),
        ("<p>gull", "heron", []),
        ("", "heron", []),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_marks_land_on_the_matches(marked, source, query, words):
    assert marked_words(marked(source, query)) == words


@pytest.mark.parametrize("name", ["a!b!c!.html", "a, b&c=%d #1.HTM", "${q} {!x} 'é\".html"])
def test_a_page_may_have_any_name(marked, name):
    assert marked("<p>heron", "heron", name) == "<p><mark>heron</mark>"


def test_a_query_is_only_words(collection, marked):
    marked("<p>Set ${rows} in text:heron &lt;script>", "heron")
    for query in ["${rows}", "text:heron", '"set', "(set", "<script>", "set\\"]:
        assert total(collection, query) == 1, query
    for query in ["page:page.html", "{!lucene}*:*", "her*", "*:*", "AND", '"', ""]:
        assert total(collection, query) == 0, query
    assert "&lt;<mark>script</mark>&gt;" in solr_cloud.search(collection, "script")[1][0]["snippet"]


def test_indexing_again_replaces_what_was_there(collection, site):
    (site / "kept.html").write_text("<h1>One</h1>heron<h1>Two</h1>crab")
    (site / "gone.html").write_text("<p>gull")
    solr_cloud.index(collection, site)
    (site / "gone.html").unlink()
    (site / "kept.html").write_text("<h1>One</h1>heron")
    solr_cloud.index(collection, site)
    with pytest.raises(FileNotFoundError, match="no HTML files"):
        solr_cloud.index(collection, site / "mistyped")
    assert [total(collection, word) for word in ["heron", "crab", "gull"]] == [1, 0, 0]
    with pytest.raises(FileNotFoundError, match=r"no page gone\.html"):
        solr_cloud.mark(collection, "gone.html", "gull")


def test_an_error_is_a_message(collection, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        run_python(
            "examples/solr_cloud.py",
            "--solr",
            collection.url,
            "--collection",
            uuid4(),
            "search",
            "x",
        )
    message = capfd.readouterr().err
    assert "Has it been indexed?" in message
    assert "Traceback" not in message


@pytest.fixture(scope="module")
def lucene(collection):
    """What Lucene's own filter makes of some HTML: its text, and its tokens."""
    analyzer = {"charFilters": [{"name": "htmlStrip"}], "tokenizer": {"name": "standard"}}
    field_type = {"name": "html", "class": "solr.TextField", "analyzer": analyzer}
    collection.call("schema", {"add-field-type": field_type})

    def analyze(source):
        parameters = {"analysis.fieldtype": "html", "analysis.fieldvalue": source}
        answer = collection.call("analysis/field", **parameters)
        return answer["analysis"]["field_types"]["html"]["index"][1::2]

    return analyze


@pytest.mark.parametrize(
    ("source", "theirs", "ours"),
    [
        ("a<p>b", "a\nb", "a b"),
        ("a<img>b<input>c<select>d</select>e", "abcde", "a b c d e"),
        ("a<mark>b</mark><ins>c</ins>d<wbr>e", "a\nb\n\nc\nd\ne", "abcde"),
        ("a<![CDATA[b]]>", "ab", "a"),
        ("<template>a</template><iframe>b</iframe>", "a\n\nb", ""),
        ("<svg><title>a</title></svg><ruby><rt>b</rt></ruby>", "a\n\n\n\nb", ""),
        ("<title>a<b>c</b></title>", "ac", "a<b>c</b>"),
        ("<textarea>a<b>c</b></textarea>", "ac", "a<b>c</b>"),
        ("<xmp>a<b>c</b>&amp;</xmp>", "ac&", "a<b>c</b>&amp;"),
        ("<?php if (1 > 0) ?>", "<?php if (1 > 0) ?>", ""),
        ("< p><_x><é>", "", "< p><_x><é>"),
        ("a<b", "a", "a<b"),
        ("<!-- a --!>b-->", "", "b-->"),
        ("&check;", "&check;", "✓"),
        ("&copy", "©", "&copy"),
        ("&#65 b", "&#65 b", "A b"),
        ("a&nbsp;b&shy;c", "a b\xadc", "a\xa0bc"),
        ("&#150;&#0;", "\x96\0", "–\ufffd"),
    ],
)
def test_the_manuals_differences(lucene, source, theirs, ours):
    assert (lucene(source)[0].strip(), strip_html(source).text.strip()) == (theirs, ours)


def test_lucene_counts_utf_16_units_and_the_end_tag(lucene):
    *_, token = lucene("😀 <b>c</b>")[1]
    assert (token["start"], token["end"]) == (6, 11)
