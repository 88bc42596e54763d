import pytest

from whoosh_htmlstrip import PageIndex


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def pages(folder):
    with PageIndex(folder) as index:
        yield index


@pytest.fixture
def put(pages):
    """Put pages, by their paths, in one commit."""

    def put_all(**sources):
        with pages.writer() as writer:
            for path, source in sources.items():
                writer.put(path, source)

    return put_all


@pytest.fixture
def ranked(pages):
    return lambda text, **options: " ".join(r.path for r in pages.search(text, **options).results)


@pytest.fixture
def found(ranked):
    return lambda text, **options: " ".join(sorted(ranked(text, **options).split()))
