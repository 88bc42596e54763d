import subprocess
import sys

import pytest

from tests.support import ROOT, marked_words, run_python

FLEX = "<p style='display: flex; gap: 2em'>A grey heron wades</p>"
WIDTH_OF_TEXT = """p => {
  const range = p.ownerDocument.createRange();
  range.selectNodeContents(p);
  return range.getBoundingClientRect().width;
}"""


def test_japanese(tmp_path):
    (tmp_path / "a.html").write_text("<meta charset=shift_jis><p>岬の灯台は白い。", "shift_jis")
    run_python("examples/highlighting.py", tmp_path / "a.html", "灯台", "--output", tmp_path / "b")
    assert marked_words((tmp_path / "b").read_text("utf-8")) == ["灯台"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.html"], "can't read nowhere.html: No such file"),
        (["examples"], "can't read examples"),
        (["examples/pages/index.html", "NOT AND heron"], "can't search for 'NOT AND heron'"),
        (["examples/pages/index.html", " "], "has no words"),
        (["--output", "nowhere/demo.html"], "can't write nowhere"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message):
    program = [sys.executable, "examples/highlighting.py", *arguments]
    run = subprocess.run(program, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 2
    assert message in run.stderr


def test_the_page_itself_is_not_overwritten(tmp_path):
    page = tmp_path / "highlighting.html"
    page.write_text("heron")
    program = [sys.executable, ROOT / "examples/highlighting.py", page]
    run = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert "give another --output" in run.stderr
    assert page.read_text() == "heron"


def test_the_highlighting_demo_keeps_a_pages_styles_and_layout(tab, tmp_path):
    (tmp_path / "a.css").write_text("p { color: rgb(1, 2, 3) }")
    page = tmp_path / "pages/a b.html"
    page.parent.mkdir()
    page.write_text("<!DOCTYPE html><link rel=stylesheet href=../a.css>" + FLEX)
    tab.goto(page.as_uri())
    unmarked = tab.locator("p").evaluate(WIDTH_OF_TEXT)
    run_python("examples/highlighting.py", page, "heron", "--output", tmp_path / "demo.html")
    tab.goto((tmp_path / "demo.html").as_uri())
    paragraph = tab.frame_locator("iframe").locator("p:has(mark)")
    assert paragraph.evaluate("p => getComputedStyle(p).color") == "rgb(1, 2, 3)"
    assert paragraph.evaluate(WIDTH_OF_TEXT) == pytest.approx(unmarked, abs=1)


def test_the_highlighting_demo_shows_three_ways(tab, tmp_path):
    run_python("examples/highlighting.py", "--output", tmp_path / "demo.html")
    tab.goto((tmp_path / "demo.html").as_uri())
    assert "</span>" in tab.inner_text("#stock")
    assert "<" not in tab.inner_text("#snippets")
    marks = tab.frame_locator("iframe").locator("mark").all_inner_texts()
    assert marks == tab.locator("#snippets mark").all_inner_texts() == ["tide", "eels", "café"]


IS_IN_SIGHT = """mark => {
  const box = mark.getBoundingClientRect();
  return mark.ownerDocument.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === mark
}"""
FAR = '<div style="height: 5000px"></div>'
PROSE = "<p>A heron stands in the creek, waiting for eels to pass.</p>"


@pytest.mark.parametrize("width", [1200, 360])
@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (f"<style>html {{ scroll-behavior: smooth }}</style><li>Heron</li>{FAR}{PROSE}{FAR}", "p"),
        (f'<div style="height: 300px; overflow: auto">{FAR}{PROSE}</div>', "p"),
        (f"{FAR}<details><details>{PROSE}</details></details>{FAR}", "p"),
        (f"<div hidden>{PROSE}</div>{FAR}<li>Heron</li>{FAR}", "li"),
    ],
    ids=["far down", "in a box that scrolls", "in closed details", "the best is hidden"],
)
def test_a_long_page_opens_at_a_mark(source, shown, width, tab, tmp_path):
    (tmp_path / "long.html").write_text(source)
    demo = tmp_path / "demo.html"
    run_python("examples/highlighting.py", tmp_path / "long.html", "heron", "--output", demo)
    tab.set_viewport_size({"width": width, "height": 500})
    tab.goto(demo.as_uri())
    assert tab.frame_locator("iframe").locator(f"{shown} mark").evaluate(IS_IN_SIGHT)
    assert tab.evaluate("scrollY") == 0


def test_each_argument_has_help():
    usage = " ".join(run_python("examples/highlighting.py", "--help").split())
    for line in "page the HTML file", "query what to search for", "OUTPUT the file to write":
        assert line in usage
