"""The default model on the sample site. It is downloaded, so CI asks for this by name."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, files_in
from whoosh_htmlstrip import PageIndex

pytestmark = pytest.mark.skipif(not os.environ.get("REQUIRE_MODEL"), reason="set REQUIRE_MODEL")


def command(location, *arguments, **environment):
    line = [sys.executable, "-m", "whoosh_htmlstrip", *arguments, "--index", location]
    return subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)


@pytest.fixture(scope="module")
def location(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meaning")
    shutil.copytree(ROOT / "examples/pages", folder / "site")
    (folder / "site/de.html").write_text("<html lang=de><p>Der Leuchtturm ist ein lighthouse.")
    assert command(folder / "index", "index", folder / "site").returncode == 0
    turned_on = command(folder / "index", "index", folder / "site", "--meaning")
    assert ("Embedding" in turned_on.stderr, turned_on.stdout[:9]) == (True, "0 indexed")
    return folder / "index"


def test_other_words_find_the_page_with_only_the_folder(location, tmp_path):
    copy = shutil.copytree(location, tmp_path / "copy")
    elsewhere = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    printed = command(copy, "search", "--json", "beacon", **elsewhere).stdout
    paths = [result["path"] for result in json.loads(printed)["results"]]
    assert (paths[0], "de.html" in paths) == ("lighthouse.html", False)


@pytest.mark.parametrize("text", ["sdfkj wpoeir", "qqqq", "flurble grommit zonk", "東京の天気"])
def test_nonsense_finds_nothing(location, text):
    with PageIndex(location) as pages:
        assert pages.search(text).total == 0


def test_a_model_in_a_folder_fits_the_same_vectors(location):
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", "config.json")
    with PageIndex(location, meaning=os.path.dirname(config)) as pages:
        assert pages.search("beacon").total


def test_a_model_that_cannot_be_loaded_changes_nothing(location, tmp_path):
    before, site = files_in(location), location.parent / "site"
    for model, cause in ("no/such-model", "check its name"), (tmp_path, "holds no model"):
        refused = command(location, "index", site, "--model", model, HF_HUB_OFFLINE="1")
        assert (refused.returncode, cause in refused.stderr) == (1, True)
    assert files_in(location) == before


def test_random_letters_do_not_find_a_page_of_codes(tmp_path):
    pages = PageIndex(tmp_path, meaning=True)
    with pages.writer() as writer:
        writer.put("codes", "<pre>ipsq_xt, etw_swj, pw_xyoe, gsc_xftp, icg_usm, os_vq, dds_kpga")
    for text in "ipsqzfxt etwiswj pwxyoegf", "gscexftpv icgyusm", "ddgvkkpga ixxyqfiry":
        assert pages.search(text, correct=False).total == 0
