import os
import subprocess
import sys

import pytest

from tests.support import ROOT, run_python


def test_quickstart():
    printed = run_python("examples/quickstart.py")
    assert printed.startswith("2 of 6 pages match when do herons hunt voles?\n\nbirds/heron.html\n")
    assert "In hard weather they <mark>hunt</mark> <mark>voles</mark> on the sea wall." in printed


def test_cite(tmp_path):
    quotation = "THEY HUNT   voles"
    printed = run_python("examples/cite.py", "--quotation", quotation, "--output", tmp_path / "a")
    heading, link, *_ = printed.splitlines()
    assert heading.endswith("› Feeding")
    assert "/birds/heron.html#feeding:~:text=" in link
    assert "/birds/heron.html#feeding:~:text=they%20hunt%20voles\n" in printed
    assert "<mark>they hunt voles</mark>" in " ".join((tmp_path / "a").read_text("utf-8").split())


@pytest.mark.skipif(os.name != "posix", reason="needs SIGPIPE")
def test_quickstart_ends_quietly_when_its_reader_has_gone():
    reading, writing = os.pipe()
    os.close(reading)
    program = [sys.executable, "examples/quickstart.py"]
    run = subprocess.run(program, cwd=ROOT, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert run.stderr == b""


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
