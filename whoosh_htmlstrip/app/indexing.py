"""Brings an index up to date with a folder, in one commit.

Every file is read and hashed, and a run that finds nothing new writes nothing. Otherwise the whole
site is surveyed, and a page is put again if it, or what the site says of it, has changed.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import click
from pathspec import GitIgnoreSpec

from whoosh_htmlstrip.page_index import weights
from whoosh_htmlstrip.page_index.sites.summary import PageSummary
from whoosh_htmlstrip.page_index.sites.survey import survey

from .. import DamagedIndex, IndexLocked, NoIndex, OtherIndex, PageIndex, PageWriter
from . import files, unlisted
from .bars import Bars
from .site import AUTO, FIELDS, FLAGS, META, TOP_FOLDER, Site


@dataclass
class Report:
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """Why each file could not be read, by its path."""
    unlisted: Counter[str] = field(default_factory=Counter)
    """How many were left out on purpose, by the reason."""
    site: Site = field(default_factory=Site)


class _LastRun(NamedTuple):
    site: Site
    paths: frozenset[str] = frozenset()
    """Of the pages in the index. There are none to build on if it is damaged."""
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
    last, report = _last_run(pages, rebuild, given), Report()
    site = replace(last.site, folder=str(folder), **given)
    _say_what_is_kept(last.site, site, given)
    # A site without a state is new, or was upgraded from an earlier format.
    afresh = rebuild or not last.site.state or site.options() != last.site.options()
    synonyms = "" if given.get("synonyms") == "" else _synonyms_for(site, last)
    new_model = model or (False if model == "" and not meaning else meaning)

    found = set(files.find_pages(folder, lambda error: _note_error(error, report)))
    contents = dict(_contents(site, found, report))
    state = _digest(version("whoosh-htmlstrip"), [getattr(site, flag) for flag in FLAGS], contents)
    puts: dict[str, dict[str, Any]] = {}
    if afresh or state != last.site.state or last.paths != site.digests.keys():
        site, puts = _surveyed(replace(site, state=state), contents)
    report.unlisted.update(site.unlisted.values())
    _refuse_if_empty(site, report)
    if not afresh:
        same = {
            path for path in last.paths if last.site.digests.get(path) == site.digests.get(path)
        }
        puts = {path: keywords for path, keywords in puts.items() if path not in same}
    report.indexed, report.unchanged = len(puts), len(site.digests) - len(puts)
    report.removed, report.site = len(last.paths - found), site
    is_changed = afresh or puts or site != last.site or synonyms != last.synonyms
    if not is_changed and new_model is None:  # So that it needs no lock, and no right to write.
        return report

    bars = Bars(len(puts))
    with _writer(pages, site, last, afresh, processes=processes, progress=bars.indexed) as writer:
        writer.set_meaning(new_model, bars.embedded)
        for path, source in files.Sources(folder, puts).items():
            writer.put(path, source, **puts[path])
        for path in last.paths - site.digests.keys():
            writer.delete(path)
        writer.set_synonyms(synonyms)
        writer.set_site(site.as_stored())
        with bars:
            writer.commit()
    return report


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


def _contents(site: Site, paths: set[str], report: Report) -> Iterator[tuple[str, bytes]]:
    """A hash of each file that its name doesn't rule out. A file with several names has one."""
    folder, skipped = Path(str(site.folder)), GitIgnoreSpec.from_lines(site.skip)
    reasons = {path: _why_left_out(path, site, skipped) for path in sorted(paths)}
    taken = {path for path in paths if not reasons[path]}
    for path, reason in reasons.items():
        target = files.real_path(folder, path) if (folder / path).is_symlink() else None
        if reason or target in taken:
            report.unlisted[reason or unlisted.LINK] += 1
            continue
        taken.add(target or path)
        try:
            content = files.read_bytes(folder, path)
            files.decoded(content[:1000])  # It may be no text.
            yield path, hashlib.sha256(content).digest()
        except files.Unreadable as error:
            report.skipped[path] = str(error)


def _why_left_out(path: str, site: Site, skipped: GitIgnoreSpec) -> str | None:
    if files.is_hidden(path):
        return unlisted.HIDDEN
    if skipped.match_file(path):
        return unlisted.SKIPPED
    if path.endswith("/"):
        return unlisted.LINK
    return unlisted.ERROR_PAGE if unlisted.is_error_page(path) and not site.keep_all else None


def _surveyed(site: Site, contents: dict[str, bytes]) -> tuple[Site, dict[str, dict[str, Any]]]:
    """The site with what its pages tell, and the keywords to put each with."""
    folder = Path(str(site.folder))
    sources = files.Sources(folder, contents).items()
    reasons = {path: unlisted.why_unlisted(source, site, path) for path, source in sources}
    listed = files.Sources(folder, [path for path in contents if not reasons[path]])
    learnt = survey(listed, site.options(), learns=site.include == AUTO, folds=not site.keep_all)
    boosts = [(GitIgnoreSpec.from_lines([pattern]), factor) for pattern, factor in site.boost]
    puts, digests = {}, {}
    for path, finding in learnt.pages.items():
        factors = (factor for spec, factor in reversed(boosts) if spec.match_file(path))
        keywords = _keywords(path, finding, next(factors, 1.0))
        # Another selector that drops the same text changes nothing.
        digests[path] = _digest(contents[path], finding.text_digest, keywords)
        puts[path] = keywords | {"_exclude": finding.exclude}
    return replace(
        site,
        digests=digests,
        unlisted={path: reason for path, reason in reasons.items() if reason},
        regions=tuple(map(tuple, learnt.regions)),
        folded={path: tuple(page.repeats) for path, page in learnt.pages.items() if page.repeats},
        site_names=tuple(learnt.site_names),
    ), puts


def _keywords(path: str, finding: PageSummary, boost: float) -> dict[str, Any]:
    top_folder, slash, _ = path.partition("/")
    return {
        "title": finding.title,
        "_boost": boost * (weights.COLLECTION if finding.is_collection else 1),
        "_repeats": finding.repeats,
        TOP_FOLDER: top_folder if slash else None,
        META: "\n".join(finding.meta) or None,
    }


def _digest(*things: object) -> bytes:
    return hashlib.sha256(ascii(things).encode()).digest()


def _refuse_if_empty(site: Site, report: Report) -> None:
    """That is what a failed build leaves. But pages that ask not to be indexed are obeyed."""
    if site.digests or report.unlisted[unlisted.NOINDEX]:
        return
    cause = f"{site.folder} has no pages to index"
    if report.unlisted[unlisted.OUTSIDE]:
        cause = f"no page in {site.folder} matches --include {site.include!r}"
    if reasons := report.unlisted + Counter(report.skipped.values()):
        cause += f" ({counted(reasons)})"
    raise click.ClickException(f"{cause}; the index is as it was")


def counted(reasons: Counter[str]) -> str:
    return ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items()))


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
        return _LastRun(Site())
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
    """The flags may have kept pages private, so they must be either in the record or given."""
    last = _LastRun(Site())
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
    """Another folder may be the same site moved, or one that these flags don't suit."""
    for name in FLAGS if last.folder not in (None, site.folder) else ():
        if name not in given and (kept := getattr(site, name)) != getattr(Site(), name):
            message = f"Keeping --{name.replace('_', '-')} {kept!r}, as for {last.folder!r}."
            click.echo(f"{message} Give it anew to change it.", err=True)


def _note_error(error: OSError, report: Report) -> None:
    report.skipped[error.filename] = str(error.strerror)
