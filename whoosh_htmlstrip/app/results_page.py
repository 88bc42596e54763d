"""This module makes the search page, and the same results as JSON.

All of a search is in its address.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import Response, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from whoosh_htmlstrip.page_index.store.documents import is_countable

from .. import PageIndex, Result, Results, Snippet
from . import messages, viewer
from .addresses import published_url
from .site import TOP_FOLDER, Site

LANG = "lang"
_CHOICES_IN_SIGHT = 4
"""With "All" and "more", this many choices fill one line of a desktop."""
_LONGEST_HEADING = 120
_NEARLY_ALL = 0.9
"""A choice that keeps more narrows nothing, like `en` where a single page has no `lang`."""


class BadChoice(ValueError):
    """An address narrows by a value that its field can't have."""


class Asked(NamedTuple):
    """This class holds a search, as `?q=tide&lang=de&folder=birds&correct=no` says it."""

    text: str
    narrow: Mapping[str, str] = {}
    correct: bool = True

    def url(self, number: int = 1, **changes: Any) -> str:
        """Return the address of one result page of this search, with some of its fields changed."""
        asked = self._replace(**changes)
        arguments = {"q": asked.text, **asked.narrow}
        if not asked.correct:
            arguments["correct"] = "no"
        if number > 1:
            arguments["page"] = str(number)
        return f"{url_for('results_page')}?{urlencode(arguments)}"


def _search(pages: PageIndex) -> tuple[Asked, Results]:
    """Run the search that the request's address asks for."""
    arguments = request.args
    narrow = {name: arguments[name] for name in _facet_names(pages) if arguments.get(name)}
    for name, value in narrow.items():
        try:
            pages.search("", narrow={name: value})
        except ValueError:
            raise BadChoice(f"“{value}” is no value of {name}.") from None
    asked = Asked(arguments.get("q", ""), narrow, arguments.get("correct") != "no")
    number = max(arguments.get("page", 1, type=int), 1)
    return asked, pages.search(asked.text, number=number, narrow=narrow, correct=asked.correct)


class Choice(NamedTuple):
    name: str
    count_of_pages: int
    url: str
    is_chosen: bool


class Facet(NamedTuple):
    """A facet is a way to narrow the results.

    The commonest choices are in sight, and the rest are `more`.
    """

    label: str
    choices: list[Choice]
    more: list[Choice]


def results_page(pages: PageIndex) -> ResponseReturnValue:
    # A link to / from a page that we serve means the site's front page, and not ours.
    if "q" not in request.args and _comes_from_the_site() and (home := _front_page(pages)):
        return redirect(url_for("site_file", path=home))
    asked, found = _search(pages)
    if not found.has_words:
        return render_template(
            "results.html",
            asked=asked,
            message=messages.for_no_words(asked.text),
            suggestions=current_app.config.get("SUGGESTIONS"),
            front_page=_front_page(pages),
        )
    facets = _facets(pages, asked, found)
    return render_template("results.html", asked=asked, found=found, facets=facets)


def results_as_json(pages: PageIndex) -> Response:
    found, public = _search(pages)[1].as_json(), _public_fields(pages)
    for result in found["results"]:
        values = result["values"]
        result["values"] = {name: values[name] for name in public if name in values}
    return Response(json.dumps(found, indent=2) + "\n", mimetype="application/json")


def url_of(asked: Asked, result: Result, snippet: Snippet | None, at_heading: bool = False) -> str:
    if base_url := current_app.config["BASE_URL"]:
        return published_url(base_url, result.path) + ((snippet and snippet.fragment) or "")
    return viewer.url_of(result.path, asked.text, asked.correct, snippet, at_heading)


def shown_snippets(result: Result) -> Iterator[tuple[Snippet, Snippet | None, Snippet]]:
    """Yield each snippet with its heading, if that says anything new, and with its own text."""
    last = None
    for snippet in result.snippets:
        heading, text = _heading_apart(snippet)
        is_new = heading.text != last and heading.text.lower() not in result.title.lower()
        if is_new and text.text == heading.text:  # The section is its heading alone.
            heading, text = text, Snippet("", (), (0, 0))
        yield snippet, heading if is_new else None, text
        last = heading.text


def _heading_apart(snippet: Snippet) -> tuple[Snippet, Snippet]:
    """Split off the section's heading, with which a snippet may open. It is shown above."""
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
    public = _public_fields(pages).items()
    names = (name for name, field in public if field.indexed and is_countable(field))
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
        everything = Choice("All", total, asked.url(narrow=others), not chosen)
        if chosen:  # It may be a value that isn't counted, as `de-AT` is counted under `de`.
            counts[chosen] = found.total
        choices = [
            Choice(value, count, asked.url(narrow=others | {name: value}), value == chosen)
            for value, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        ]
        in_sight = [c for n, c in enumerate(choices) if n < _CHOICES_IN_SIGHT or c.is_chosen]
        more = [choice for choice in choices if choice not in in_sight]
        label = "Language" if name == LANG else name.replace("_", " ").capitalize()
        yield Facet(label, [everything, *in_sight], more)


def _front_page(pages: PageIndex) -> str | None:
    return None if current_app.config["BASE_URL"] else viewer.front_page(pages, "")


def _comes_from_the_site() -> bool:
    referrer = (request.referrer or "").partition("?")[0]
    return referrer.startswith(request.url_root) and referrer != request.url_root
