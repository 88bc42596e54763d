"""No other spelling of a path reaches a file that must not be served."""

import ctypes
import os

import pytest

from whoosh_htmlstrip.app import create_app, files


def test_an_absolute_path_is_not_even_looked_up(site):
    """On Windows it may name another host."""
    (site / "a.html").touch()
    assert files.real_path(site, "a.html") == "a.html"
    assert files.real_path(site, str(site / "a.html")) is None


@pytest.mark.parametrize("path", ["sub%5C.env", "sub%5C..%5C..%5Csecret.txt", "..%5Csecret.txt"])
def test_a_backslash_reaches_no_private_file(site, location, publish, path):
    publish(**{"sub/a": "heron"})
    for file in site / "sub/.env", site.parent / "secret.txt":
        file.write_text("secret")
    assert create_app(location).test_client().get(f"/{path}").status_code == 404


@pytest.mark.skipif(os.name != "nt", reason="only Windows has short names")
def test_a_hidden_file_is_not_served_by_its_short_name(site, location, publish):
    publish(a="heron")
    (site / ".env").write_text("secret")
    short = ctypes.create_unicode_buffer(1000)
    assert ctypes.windll.kernel32.GetShortPathNameW(str(site / ".env"), short, len(short))
    name = os.path.basename(short.value)
    assert (site / name).read_text() == "secret"
    assert create_app(location).test_client().get(f"/{name}").status_code == 404
