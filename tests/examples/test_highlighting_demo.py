import subprocess
import sys

import pytest

from tests.support import ROOT, marked_words, run_python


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
