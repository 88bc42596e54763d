"""The search page, and the same results as JSON. All of a search is in its address."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import Response, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from whoosh_htmlstrip.page_index.store import values
from whoosh_htmlstrip.page_index.store.documents import is_countable

from .. import PageIndex, Result, Results, Snippet
from . import messages, viewer
from .addresses import published_url
from .site import TOP_FOLDER, Site

LANG = "lang"
_CHOICES_IN_SIGHT = 4
"""With "All" and "more", they fill one line of a desktop."""
_LONGEST_HEADING = 120
_NEARLY_ALL = 0.9
"""A choice that keeps more narrows nothing, like `en` where a single page has no `lang`."""


class BadChoice(ValueError):
    """An address narrows by a value that its field can't have."""


@dataclass(frozen=True)
class Asked:
    """A search, as `?q=tide&lang=de&folder=birds&correct=no&page=2` says it."""

    text: str = ""
    narrow: dict[str, str] = field(default_factory=dict)
    correct: bool = True
    number: int = 1

    @staticmethod
    def in_request(pages: PageIndex) -> "Asked":
        return Asked(
            request.args.get("q", ""),
            {name: request.args[name] for name in _facet_names(pages) if request.args.get(name)},
            request.args.get("correct") != "no",
            max(request.args.get("page", 1, type=int), 1),
        )

    def results_in(self, pages: PageIndex) -> Results:
        for name in self.narrow.keys() - {LANG}:
            try:
                with values.naming_refusals("narrow", name, self.narrow[name]):
                    values.plain(pages.fields[name], self.narrow[name])
            except ValueError:
                raise BadChoice(f"“{self.narrow[name]}” is no value of {name}.") from None
        return pages.search(self.text, number=self.number, narrow=self.narrow, correct=self.correct)

    @property
    def url(self) -> str:
        arguments = {"q": self.text, **self.narrow}
        if not self.correct:
            arguments["correct"] = "no"
        if self.number > 1:
            arguments["page"] = str(self.number)
        return f"{url_for('results_page')}?{urlencode(arguments)}"

    def reworded(self, text: str) -> "Asked":
        return Asked(text, self.narrow)

    def as_typed(self) -> "Asked":
        return Asked(self.text, self.narrow, correct=False)

    def at_page(self, number: int) -> "Asked":
        return replace(self, number=number)

    def within(self, narrow: dict[str, str]) -> "Asked":
        return Asked(self.text, narrow, self.correct)


class Choice(NamedTuple):
    name: str
    count_of_pages: int
    url: str
    is_chosen: bool


class Facet(NamedTuple):
    """A way to narrow the results. The commonest choices are in sight, and the rest are `more`."""

    label: str
    choices: list[Choice]
    more: list[Choice]


def results_page(pages: PageIndex) -> ResponseReturnValue:
    if "q" not in request.args and (home := _front_page_meant(pages)):
        return redirect(url_for("site_file", path=home))
    asked = Asked.in_request(pages)
    found = asked.results_in(pages)
    if not found.has_words:
        return render_template(
            "results.html",
            asked=asked,
            message=messages.for_no_words(asked.text),
            suggestions=current_app.config["SUGGESTIONS"],
            front_page=not current_app.config["BASE_URL"] and viewer.front_page(pages, ""),
        )

    facets = list(_facets(pages, asked, found))
    return render_template("results.html", asked=asked, found=found, facets=facets)


def results_as_json(pages: PageIndex) -> Response:
    found, public = Asked.in_request(pages).results_in(pages).as_json(), _public_fields(pages)
    for result in found["results"]:
        result["values"] = {
            name: result["values"][name] for name in public if name in result["values"]
        }
    return Response(json.dumps(found, indent=2) + "\n", mimetype="application/json")


def with_message(message: str) -> str:
    """The search page with no results, in reply to any address."""
    g.is_our_page = True
    return render_template("results.html", asked=Asked(request.args.get("q", "")), message=message)


def url_of(asked: Asked, result: Result, snippet: Snippet | None, at_heading: bool = False) -> str:
    if base_url := current_app.config["BASE_URL"]:
        return published_url(base_url, result.path) + ((snippet and snippet.fragment) or "")
    return viewer.url_of(result.path, asked.text, asked.correct, snippet, at_heading)


def shown_snippets(result: Result) -> Iterator[tuple[Snippet, Snippet | None, Snippet]]:
    """Each with the heading to show above it, if that says anything new, and with its own text."""
    last = None
    for snippet in result.snippets:
        heading, text = _heading_apart(snippet)
        is_new = heading.text != last and heading.text.lower() not in result.title.lower()
        if is_new and text.text == heading.text:  # The section is its heading alone.
            heading, text = text, Snippet("", (), (0, 0))
        yield snippet, heading if is_new else None, text
        last = heading.text


def _heading_apart(snippet: Snippet) -> tuple[Snippet, Snippet]:
    """A snippet may open with its section's heading, which we show above it instead."""
    name = snippet.heading or ""
    if not snippet.text.startswith(opening := f"{name} · "):
        is_cut = len(name) > _LONGEST_HEADING
        return Snippet(name[:_LONGEST_HEADING], (), (0, 0), cut_after=is_cut), snippet
    end, start = len(name), len(opening)
    heading = Snippet(name, tuple(m for m in snippet.matches if m[1] <= end), (0, 0))
    later = tuple((a - start, b - start) for a, b in snippet.matches if a >= start)
    return heading, Snippet(snippet.text[start:], later, (0, 0), cut_after=snippet.cut_after)


def _public_fields(pages: PageIndex) -> dict[str, Any]:
    names = [*([TOP_FOLDER] if Site.of(pages) else []), *current_app.config["FIELDS"]]
    fields = pages.fields
    return {name: fields[name] for name in names if name in fields}


def _facet_names(pages: PageIndex) -> list[str]:
    public = _public_fields(pages)
    names = (name for name in public if public[name].indexed and is_countable(public[name]))
    return [LANG, *(name for name in names if name not in ("q", "page", "correct"))]


def _facets(pages: PageIndex, asked: Asked, found: Results) -> Iterator[Facet]:
    for name in _facet_names(pages):
        chosen = asked.narrow.get(name)
        others = {other: value for other, value in asked.narrow.items() if other != name}
        counts = {str(value): count for value, count in found.counts(name).items()}
        total = found.total_without(name)
        narrows = any(count <= _NEARLY_ALL * total for count in counts.values())
        # An old version may have as many results as the whole site, and yet none that is shown.
        reveals = name == TOP_FOLDER and counts.keys() - {r.values.get(name) for r in found.results}
        if not (chosen or narrows or reveals):
            continue
        everything = Choice("All", total, asked.within(others).url, not chosen)
        if chosen:
            counts = {chosen: 0, **counts}
        choices = [
            Choice(value, count, asked.within(others | {name: value}).url, value == chosen)
            for value, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        ]
        in_sight = [c for n, c in enumerate(choices) if n < _CHOICES_IN_SIGHT or c.is_chosen]
        more = [choice for choice in choices if choice not in in_sight]
        yield Facet(
            "Language" if name == LANG else name.replace("_", " ").capitalize(),
            [everything, *in_sight],
            more,
        )


def _front_page_meant(pages: PageIndex) -> str | None:
    """A link to / from a page that we serve means the site's front page, not ours."""
    if current_app.config["BASE_URL"]:
        return None
    elsewhere, _, path = (request.referrer or "").partition("?")[0].partition(request.url_root)
    return viewer.front_page(pages, "") if path and not elsewhere else None
