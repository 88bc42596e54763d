import pytest

from examples import flask_with_whooshee
from tests.support import marked_words, run_python


def test_quickstart():
    printed = run_python("examples/quickstart.py")
    assert printed.startswith('3 of 6 pages match "low tide"\n')
    assert "At <mark>low</mark> <mark>tide</mark> each heron takes a creek" in printed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_quickstart_on_a_folder(encoding, tmp_path):
    declaration = "<meta charset=windows-1252>" * (encoding == "windows-1252")
    (tmp_path / "Menu.HTM").write_text(f"{declaration}<p>Crème\r\nbrûlée", encoding)
    printed = run_python("examples/quickstart.py", tmp_path, "crème")
    assert printed.endswith("Menu.HTM\n  <mark>Crème</mark> brûlée\n")


@pytest.mark.parametrize("script", ["quickstart", "japanese"])
def test_a_script_leaves_other_programs_scratch_files_alone(script, tmp_path, monkeypatch):
    theirs = tmp_path / "MAIN.tmp"  # Where any in-memory index of the default name writes.
    theirs.mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert "<mark>" in run_python(f"examples/{script}.py")
    assert theirs.exists()


@pytest.mark.parametrize(
    ("query", "printed"),
    [
        ("heron", "Herons: Nesting Grey <mark>herons</mark> nest behind the café.\n"),
        ('"free wifi"', "Visiting: Our café has <mark>free</mark> <mark>WiFi</mark> &amp; soup.\n"),
        ("café -soup", "Herons: Nesting Grey herons nest behind the <mark>café</mark>.\n"),
        ("href", ""),
    ],
)
def test_haystack(query, printed):
    assert run_python("examples/django_haystack.py", query) == printed


def test_whooshee(tmp_path):
    client = flask_with_whooshee.create_app(str(tmp_path)).test_client()
    (post,) = client.get("/search?q=heron lighthouse").json["posts"]
    assert marked_words(post) == ["heron", "light", "house"]
    assert client.get("/search?q=href").json == {"posts": []}
    assert client.get("/search").status_code == 400
