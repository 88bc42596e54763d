"""Brings an index up to date with a folder, in one commit.

Every file is read and hashed, and a run that finds nothing new writes nothing. Otherwise the whole
site is surveyed, and a page is put again if it, or what the site says of it, has changed.
"""

import hashlib
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import click
from pathspec import GitIgnoreSpec

from whoosh_htmlstrip.page_index import weights
from whoosh_htmlstrip.page_index.sites.survey import survey

from .. import DamagedIndex, IndexLocked, NoIndex, OtherIndex, PageIndex, PageWriter
from . import files, unlisted
from .bars import Bars
from .site import AUTO, FIELDS, FLAGS, META, TOP_FOLDER, Site


class Report(NamedTuple):
    """A report says what a run has done, for the command to print."""

    site: Site
    indexed: int
    removed: int
    unreadable: dict[str, str]
    """This gives, by its path, why each file could not be read."""
    left_out: Counter[str]
    """This counts the files that were left out on purpose, by the reason."""


class _LastRun(NamedTuple):
    """The last run's state is what the index holds before this run."""

    site: Site = Site()
    paths: frozenset[str] = frozenset()
    """These are the pages in the index. There are none to build on if it is damaged."""
    fields: dict[str, Any] = {}  # noqa: RUF012
    synonyms: str = ""


def update(
    pages: PageIndex,
    folder: Path,
    *,
    processes: int | None = None,
    rebuild: bool = False,
    meaning: bool | None = None,
    model: str | None = None,
    **flags: Any,
) -> Report:
    """Index a folder, given by its real path. A flag that is None stays as it was."""
    given = {name: value for name, value in flags.items() if value is not None}
    last = _last_run(pages, rebuild, given)
    site = replace(last.site, folder=str(folder), **given)
    _say_what_is_kept(last.site, site, given)
    # A site without a state is new, or was upgraded from an earlier format.
    afresh = rebuild or not last.site.state or site.options() != last.site.options()
    synonyms = "" if given.get("synonyms") == "" else _synonyms_for(site, last)
    new_model = model or (False if model == "" and not meaning else meaning)

    listing = _Listing(folder, site)
    state = _digest(version("whoosh-htmlstrip"), [getattr(site, f) for f in FLAGS], listing.hashes)
    puts: dict[str, dict[str, Any]] = {}
    if afresh or state != last.site.state or last.paths != site.digests.keys():
        site, puts = _surveyed(folder, replace(site, state=state), listing.hashes)
    left_out = listing.left_out + Counter(site.unlisted.values())
    # An empty site is what a failed build leaves. But pages that ask not to be indexed are obeyed.
    if not site.digests and not left_out[unlisted.NOINDEX]:
        _refuse_as_empty(site, left_out + Counter(listing.unreadable.values()))
    for path in last.paths:
        if not afresh and last.site.digests.get(path) == site.digests.get(path):
            puts.pop(path, None)

    is_changed = afresh or puts or site != last.site or synonyms != last.synonyms
    if is_changed or new_model is not None:  # Otherwise it needs no lock, and no right to write.
        bars = Bars()
        how = {"processes": processes, "progress": lambda _: bars.advance("Indexing", len(puts))}
        with _writer(pages, site, last, afresh, **how) as writer:
            writer.set_meaning(new_model, lambda _, total: bars.advance("Embedding", total))
            for path, keywords in puts.items():
                writer.put(path, files.reread(folder, path), **keywords)
            for path in last.paths - site.digests.keys():
                writer.delete(path)
            writer.set_synonyms(synonyms)
            writer.set_site(site.as_stored())
            with bars:
                writer.commit()
    return Report(site, len(puts), len(last.paths - listing.paths), listing.unreadable, left_out)


def _synonyms_for(site: Site, last: _LastRun) -> str:
    """Read the owner's file at each run, so that an edit counts."""
    if not site.synonyms:  # A program may have set some.
        return last.synonyms
    file = Path(site.synonyms)
    if not file.exists():
        click.echo(f"Keeping the last synonyms, since {file} is gone.", err=True)
        return last.synonyms
    try:
        text = file.read_text("utf-8")
        PageIndex(file.parent, synonyms=text, create=False)  # It only checks the text.
    except UnicodeDecodeError:
        raise click.ClickException(f"{file} is not UTF-8; save it as that") from None
    except (OSError, ValueError) as error:
        raise click.ClickException(f"{file}: {error}") from None
    return text


class _Listing:
    """A listing has a folder's files, and a hash of each readable one that no name rules out."""

    def __init__(self, folder: Path, site: Site) -> None:
        errors: list[OSError] = []
        self.paths = set(files.find_pages(folder, errors.append))
        self.unreadable = {error.filename: str(error.strerror) for error in errors}
        self.left_out, self.hashes = Counter[str](), {}
        skipped = GitIgnoreSpec.from_lines(site.skip)
        reasons = {path: _why_left_out(path, site, skipped) for path in sorted(self.paths)}
        taken = {path for path in reasons if not reasons[path]}
        for path, reason in reasons.items():
            target = files.real_path(folder, path) if (folder / path).is_symlink() else None
            if reason or target in taken:  # A file with several names is taken once.
                self.left_out[reason or unlisted.LINK] += 1
                continue
            taken.add(target or path)
            try:
                content = files.read_bytes(folder, path)
                files.decoded(content[:1000])  # It may be no text.
                self.hashes[path] = hashlib.sha256(content).digest()
            except files.Unreadable as error:
                self.unreadable[path] = str(error)


def _why_left_out(path: str, site: Site, skipped: GitIgnoreSpec) -> str | None:
    if files.is_hidden(path):
        return unlisted.HIDDEN
    if skipped.match_file(path):
        return unlisted.SKIPPED
    if path.endswith("/"):
        return unlisted.LINK
    return unlisted.ERROR_PAGE if unlisted.is_error_page(path) and not site.keep_all else None


def _surveyed(folder: Path, site: Site, hashes: dict[str, bytes]) -> tuple[Site, dict[str, Any]]:
    """Return the site with what its pages tell, and by path the keywords to put each page with."""
    read = partial(files.reread, folder)
    reasons = {path: unlisted.why_unlisted(read(path), site, path) for path in hashes}
    listed = [path for path in hashes if not reasons[path]]
    learnt = survey(
        listed, read, site.options(), learns=site.include == AUTO, folds=not site.keep_all
    )
    boosts = [(GitIgnoreSpec.from_lines([pattern]), factor) for pattern, factor in site.boost]
    puts, digests = {}, {}
    for path, page in learnt.pages.items():
        factors = (factor for spec, factor in reversed(boosts) if spec.match_file(path))
        top_folder, slash, _ = path.partition("/")
        keywords = {
            "title": page.title,
            "_boost": next(factors, 1.0) * (weights.COLLECTION if page.is_collection else 1),
            "_repeats": page.repeats,
            TOP_FOLDER: top_folder if slash else None,
            META: "\n".join(page.meta) or None,
        }
        # Another selector that drops the same text changes nothing.
        digests[path] = _digest(hashes[path], page.text_digest, keywords)
        puts[path] = keywords | {"_exclude": page.exclude}
    return replace(
        site,
        digests=digests,
        unlisted={path: reason for path, reason in reasons.items() if reason},
        regions=tuple(map(tuple, learnt.regions)),
        folded={path: tuple(page.repeats) for path, page in learnt.pages.items() if page.repeats},
        site_names=tuple(learnt.site_names),
    ), puts


def _digest(*things: object) -> bytes:
    return hashlib.sha256(ascii(things).encode()).digest()


def _refuse_as_empty(site: Site, reasons: Counter[str]) -> None:
    cause = f"{site.folder} has no pages to index"
    if reasons[unlisted.OUTSIDE]:
        cause = f"no page in {site.folder} matches --include {site.include!r}"
    raise click.ClickException(f"{cause}{counted(reasons)}; the index is as it was")


def counted(reasons: Counter[str]) -> str:
    """Return the reasons as the end of a sentence, such as " (1 link, 2 noindex)"."""
    listed = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items()))
    return listed and f" ({listed})"


def _writer(pages: PageIndex, site: Site, last: _LastRun, afresh: bool, **how: Any) -> PageWriter:
    how["timeout"] = 0  # What we have worked out would not hold after another run.
    if afresh:
        return pages.rewriter(fields=last.fields | FIELDS, **how, **site.options())
    writer = pages.writer(**how)
    if Site.of(pages) != last.site:  # Since we looked, and before we locked.
        writer.cancel()
        raise IndexLocked(f"another process is writing to {pages.folder}")
    return writer


def _last_run(pages: PageIndex, rebuild: bool, given: dict[str, Any]) -> _LastRun:
    try:
        paths = frozenset(pages.paths())
        pages.check()
    except NoIndex:
        return _LastRun()
    except DamagedIndex:
        if not rebuild:
            raise
        return _run_before_the_damage(pages, given)
    site = Site.of(pages)
    if paths and not site:
        raise OtherIndex(f"the index in {pages.folder} is another program's")
    site = site or Site(exclude=pages.options.get("exclude", ""))
    return _LastRun(site, paths, pages.fields, pages.synonyms)


def _run_before_the_damage(pages: PageIndex, given: dict[str, Any]) -> _LastRun:
    """Recover the flags. They may have kept pages private, so lost ones must be given again."""
    last = _LastRun()
    with suppress(DamagedIndex):
        site = Site.of(pages)
        if TOP_FOLDER not in pages.fields:
            raise OtherIndex(f"the index in {pages.folder} is another program's")
        # Up to release 1.3 the site lay in a segment, and only the selectors did not.
        include = pages.options.get("include", "").replace("main, [role=main]", AUTO)
        selectors = Site(exclude=pages.options.get("exclude", ""), include=include)
        last = _LastRun(site or selectors, frozenset(), pages.fields, pages.synonyms)
    if not last.site.folder and given.keys().isdisjoint(["skip", "exclude", "include"]):
        raise click.ClickException(
            f"the damaged index in {pages.folder} has lost its flags, which may have kept pages "
            "private. Give --skip, --exclude and --include again, or --skip '' if it had none."
        )
    return last


def _say_what_is_kept(last: Site, site: Site, given: dict[str, Any]) -> None:
    """Name the flags that are kept for another folder, which may be a site that they don't suit."""
    if last.folder in (None, site.folder):
        return
    for name in FLAGS:
        if name not in given and (kept := getattr(site, name)) != getattr(Site(), name):
            message = f"Keeping --{name.replace('_', '-')} {kept!r}, as for {last.folder!r}."
            click.echo(f"{message} Give it anew to change it.", err=True)
