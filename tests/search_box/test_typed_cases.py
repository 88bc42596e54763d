"""What people type on small sites. The cases are model-written, many after public bug reports."""

import json
from pathlib import Path

import pytest
from whoosh.fields import ID

from tests.support import empty_index
from whoosh_htmlstrip import HTML, HTMLSearcher, PageIndex, snippets

CASES = json.loads(Path(__file__).with_name("typed.json").read_text("utf-8"))


def letters(text):
    return "".join(filter(str.isalnum, text.casefold()))


def marks_in(found):
    return [snippet.text[start:end] for snippet in found for start, end in snippet.matches]


def check(case, marks_by_path):
    assert case["first"] in list(marks_by_path)[: case.get("within", 1)]
    assert not marks_by_path.keys() & set(case["absent"])
    for text in case["marked"]:
        assert letters(text) in letters("".join(marks_by_path[case["first"]]))


@pytest.mark.parametrize(
    "case", [case for case in CASES if not case.get("pages_only")], ids=lambda case: case["name"]
)
def test_ask(case):
    index = empty_index(path=ID(stored=True), body=HTML())
    with index.writer() as writer:
        for path, source in case["pages"].items():
            writer.add_document(path=path, body=source)
    hits = HTMLSearcher(index).ask("body", case["query"], lang=case["lang"])
    check(case, {hit["path"]: marks_in(snippets(hit, "body")) for hit in hits})


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_page_index(case, tmp_path):
    with PageIndex(tmp_path) as pages:
        with pages.writer() as writer:
            for path, source in case["pages"].items():
                writer.put(path, source)
        results = pages.search(case["query"]).results
    in_titles = {r.path: [r.title[start:end] for start, end in r.title_matches] for r in results}
    check(case, {r.path: in_titles[r.path] + marks_in(r.snippets) for r in results})
