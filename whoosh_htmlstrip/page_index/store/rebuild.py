"""Opens a site index of release 1.0 or 1.1, by building it anew from the sources that it stores.

Only stored fields are read, so the site's folder may be gone, and Whoosh may have merged the
segments. The upgrade is one commit in place. An index that can't be written is upgraded into a
temporary folder, once for each run of the program.
"""

import atexit
import logging
import math
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from whoosh.fields import ID

from whoosh_htmlstrip.core.internals.commits import last_table

from .documents import packed, unpacked
from .folder import IndexFolder
from .problems import DamagedIndex, IndexProblem, is_read_only
from .record import Record
from .upgrades import format_of
from .writer import PageWriter

_copies: dict[Path | None, IndexFolder] = {}
"""The upgrades of read-only indexes, by the table of contents of the commit they were made from."""


def rebuilt(folder: IndexFolder) -> IndexFolder:
    """Upgrade the index, and return its folder, or that of a copy if the index is read-only."""
    if (table := last_table(folder.place)) in _copies:
        return _copies[table]
    with folder.open_searcher() as searcher:
        if format_of(searcher.schema):  # Another thread or process was first.
            return folder
        folder.check()
        try:
            record, sources = _read(searcher)
        except MemoryError:
            raise
        except Exception as error:  # 1.0 has no checksums, and damaged bytes can raise anything.
            raise DamagedIndex(f"the index in {folder.name} is damaged") from error
    logging.getLogger("whoosh_htmlstrip").warning("Upgrading the index in %s", folder.name)
    try:
        _write(record, sources, folder, in_place_of=table)
    except IndexProblem as problem:
        if not is_read_only(problem):
            raise
        folder = IndexFolder(tempfile.mkdtemp())
        atexit.register(_remove, folder, os.getpid())
        _write(record, sources, folder, in_place_of=None)
        _copies[table] = folder
    return folder


def _read(searcher: Any) -> tuple[Record, dict[str, bytes]]:
    """Return a record for an old index, and the packed source of each of its pages, by path.

    The record reads pages as they were read, so all is found still. Its site knows no page, so the
    command's next run indexes each afresh.

    Each page stores the same flags, as its "site". In 1.1 its sections follow it, and have no path.
    """
    site, include, sources = {"folder": None, "exclude": "", "include": "auto"}, None, {}
    for leaf, _ in searcher.reader().leaf_readers():
        pages = [(number, stored) for number, stored in leaf.iter_docs() if "path" in stored]
        column = leaf.column_reader("source") if pages and "source" in searcher.schema else None
        for number, page in pages:
            site = dict(zip(site, page["site"], strict=True))
            if column is None:  # 1.0 read the whole page where no --include was given.
                include, site["include"] = site["include"], site["include"] or "auto"
                sources[page["path"]] = packed(page["body"])
            else:
                include = page["selectors"]["include"]
                sources[page["path"]] = packed(unpacked(column[number]))  # Damage shows here.
    selectors = {"exclude": site["exclude"] or None, "include": include or None}
    record = Record.new({"folder": ID(stored=True)}, **selectors)
    flags = {"folder": site["folder"], "include": site["include"]}
    return replace(record, site=flags), sources


def _write(
    record: Record, sources: dict[str, bytes], folder: IndexFolder, in_place_of: Path | None
) -> None:
    writer = PageWriter.replacing(folder, lambda: record, timeout=math.inf, limits_size=False)
    with writer:
        if last_table(folder.place) != in_place_of:  # We waited for one who did it, or re-indexed.
            writer.cancel()
            return
        for path, source in sources.items():
            top_folder, slash, _ = path.partition("/")
            writer.put(path, unpacked(source), folder=top_folder if slash else None)


def _remove(copy: IndexFolder, maker: int) -> None:
    if os.getpid() == maker:  # A server's forked workers share it, and end before the server.
        copy.close()
        shutil.rmtree(copy.place, ignore_errors=True)
