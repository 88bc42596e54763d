"""The code in the docs and docstrings runs, and prints what they show."""

import doctest
import importlib
import inspect
import pkgutil
import re

import pytest

import whoosh_htmlstrip
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@each_page
def test_code_samples(page, capsys):
    for program in blocks(page, "python"):
        exec(program, {})
    assert capsys.readouterr().out == "".join(blocks(page, "text"))

    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, "", 0
    )
    assert not doctest.DocTestRunner().run(session).failed


REPLIES = {
    "Gmail": """<div dir="ltr">Agreed</div><br><div class="gmail_quote gmail_quote_container">
        <div dir="ltr" class="gmail_attr">On Monday, Ann wrote:<br></div>
        <blockquote class="gmail_quote"><div dir="ltr">Lunch?</div></blockquote></div>""",
    "Outlook": """<div class="elementToProof">Agreed</div><div id="appendonsend"></div><hr>
        <div id="divRplyFwdMsg" dir="ltr"><font><b>From:</b> Ann<br></font></div>
        <div><p class="x_MsoNormal">Lunch?</p></div>""",
    "Apple Mail": """<body dir="auto">Agreed<div dir="ltr"><br><blockquote type="cite">On Monday,
        Ann wrote:<br></blockquote></div><blockquote type="cite"><div>Lunch?</div></blockquote>""",
    "Thunderbird": """<div class="moz-cite-prefix">On 1/2/26, Ann wrote:<br></div>
        <blockquote type="cite" cite="mid:1@example.org"><pre>Lunch?</pre></blockquote><p>Agreed""",
}


@pytest.mark.parametrize("program", REPLIES)
def test_the_recipe_for_mail_leaves_only_the_reply(program):
    samples = doctest.DocTestParser().get_examples(
        "".join(blocks(ROOT / "docs/recipes.md", "pycon"))
    )
    names = {}
    exec(next(sample.source for sample in samples if sample.source.startswith("QUOTES")), names)
    reply = whoosh_htmlstrip.strip_html(REPLIES[program], exclude=names["QUOTES"])
    assert reply.text.split() == ["Agreed"]


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_docstrings():
    modules = pkgutil.walk_packages(whoosh_htmlstrip.__path__, "whoosh_htmlstrip.")
    needs_more = r"\.(app|contrib|meaning|_c)"  # Than the library's own dependencies.
    names = [module.name for module in modules if not re.search(needs_more, module.name)]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    # Pickled classes claim to be from the top package, which holds only the names already used.
    public = {name: getattr(whoosh_htmlstrip, name) for name in whoosh_htmlstrip.__all__}
    results.append(doctest.testmod(whoosh_htmlstrip, extraglobs=public))
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


REFERENCE = re.sub(
    "(?ms)^## Django Haystack.*?(?=^## |\\Z)", "", (ROOT / "docs/api.md").read_text("utf-8")
)
ENTRIES = re.findall(r"^\| `(\w+)(?:\((.*?)\))?` \|", REFERENCE, re.MULTILINE)


def test_the_reference_lists_each_public_name_once():
    assert sorted(name for name, _ in ENTRIES) == sorted(whoosh_htmlstrip.__all__)


@pytest.mark.parametrize(("name", "parameters"), [entry for entry in ENTRIES if entry[1]])
def test_the_reference_gives_the_real_parameters(name, parameters):
    real = inspect.signature(getattr(whoosh_htmlstrip, name)).parameters
    listed = re.findall(r"(?:^|, )\**(\w+)", parameters)
    left_out = ["tag", "attrs", "first_id", "id_from", "numbered", "wrap"] * ("…" in parameters)
    assert listed == [p for p in real if p not in left_out and not p.startswith("_")]


@pytest.mark.parametrize("name", whoosh_htmlstrip.__all__)
def test_every_public_name_has_a_docstring(name):
    thing = getattr(whoosh_htmlstrip, name)
    if inspect.isclass(thing) or inspect.isfunction(thing):
        # A dataclass or named tuple that has no docstring is given its signature as one.
        assert not (thing.__doc__ or f"{name}(").startswith(f"{name}(")
