"""Floors of relevance on two of Debian's manuals. They are slow, so CI asks for them by name."""

import os
import random
import re
from pathlib import Path

import pytest

from whoosh_htmlstrip import Page

pytestmark = pytest.mark.skipif(not os.environ.get("REQUIRE_MANUALS"), reason="set REQUIRE_MANUALS")

POSTGRES = Path("/usr/share/doc/postgresql-doc-15/html")
GIT = Path("/usr/share/doc/git-doc")
COMMAND = re.compile(r"git-([a-z-]+)\.html")
QUESTIONS = {  # Model-written and model-labelled.
    "how do I push my tags?": "git-push",
    "who last changed each line of a file": "git-blame",
    "put my uncommitted changes aside for later": "git-stash",
    "find which commit introduced a bug": "git-bisect",
    "remove untracked files from the working tree": "git-clean",
    "how can I rename a file?": "git-mv",
    "make a zip archive of a tree": "git-archive",
    "apply the changes of an existing commit": "git-cherry-pick",
    "have several working trees at once": "git-worktree",
    "which files should be ignored": "gitignore",
    "search for a patern in tracked files": "git-grep",
    "send patches by e-mail": "git-send-email",
}


@pytest.fixture(scope="module")
def relevance():
    from benchmarks import relevance

    return relevance


@pytest.fixture(scope="module")
def git(relevance, tmp_path_factory):
    pages = relevance.pages_of(GIT)
    with relevance.index_of(pages, tmp_path_factory.mktemp("git")) as index:
        yield index, pages


def test_the_entries_of_postgresqls_index_find_their_pages(relevance, tmp_path):
    pages = relevance.pages_of(POSTGRES, "bookindex.html")
    answers = relevance.labelled_queries(POSTGRES, "bookindex.html", 300)
    with relevance.index_of(pages, tmp_path) as index:
        rank, landing = relevance.score(index, pages, answers)
    assert rank >= 0.86
    assert landing >= 0.71


def mean_reciprocal_rank(index, answers):
    found = {text: [result.path for result in index.search(text).results] for text in answers}
    ranks = [found[text].index(path) + 1 for text, path in answers.items() if path in found[text]]
    return sum(1 / rank for rank in ranks) / len(answers)


def test_questions_find_their_commands(git):
    """Two have to miss without synonyms: "put aside" is "stash", and "several" is "multiple"."""
    answers = {question: f"{command}.html" for question, command in QUESTIONS.items()}
    assert mean_reciprocal_rank(git[0], answers) >= 0.72


def test_a_commands_name_finds_its_page(git):
    index, pages = git
    answers = {f"git {name[1]}": name[0] for path in pages if (name := COMMAND.fullmatch(path))}
    assert len(answers) > 100
    assert mean_reciprocal_rank(index, answers) == 1


def test_a_phrase_that_is_found_is_marked(git):
    (index, pages), chance = git, random.Random(0)
    word = r"\w+(?:(?<=\d)[.,]\d\w*)*"  # A number such as 1.5.2 is one word.
    for path in chance.sample(sorted(pages), 100):
        texts = (paragraph.text for paragraph in Page(pages[path]).select("p"))
        runs = [run for text in texts for run in re.findall(f"{word} {word} {word}", text)]
        for run in chance.sample(runs, min(len(runs), 3)):
            (result,) = index.search(f'"{run}"', where={"path": path}).results
            assert result.title_matches or result.snippets[0].matches
            assert "<mark>" in index.mark(path, f'"{run}"')
