"""The very plan that a text becomes: its clauses, their forms, and what each counts for.

`a|b:0.5` is a slot of two terms, of which `b` counts half. `"a b"` is a row, `{x, y}` a word with
two forms, `^` a boost and `?` a clause that is not marked. After `+` come the hints.
"""

import pytest
from whoosh import fields

from whoosh_htmlstrip import HTML, SearchBoxParser
from whoosh_htmlstrip.search_box.plan import AllOf, Clause, Not, any_of


def described(condition):
    if isinstance(condition, Not):
        return f"NOT {described(condition.part)}"
    if isinstance(condition, Clause):
        forms = list(map(described_form, condition.forms))
        text = forms[0] if len(forms) == 1 else f"{{{', '.join(forms)}}}"
        return text + unless_one("^", condition.boost) + ("" if condition.is_marked else "?")
    operator = " AND " if isinstance(condition, AllOf) else " OR "
    return f"({operator.join(map(described, condition.parts))})"


def described_form(form):
    slots = [
        "|".join(t + unless_one(":", like.weight) for t, like in sorted(s)) for s in form.slots
    ]
    text = slots[0] if len(slots) == 1 else f'"{" ".join(slots)}"'
    return text + unless_one("~", form.slop) + unless_one(":", form.expansion.weight)


def unless_one(sign, number):
    return "" if number == 1 else f"{sign}{number:.2g}"


def query_for(site, text, documents, field=None, lang=None):
    made = site(field, **{f"d{n}": source for n, source in enumerate(documents.split(" / "))})
    plan = SearchBoxParser(made.searcher, "body", lang=lang).parse(text).plan
    hints = [described(any_of(plan.optional_clauses))] if plan.optional_clauses else []
    return " + ".join([described(plan.condition), *hints])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("heron egret ", '(heron AND egret) + "heron egret"~2^0.3?'),
        ("heron^2 egret^3 ", '(heron^2 AND egret^3) + "heron egret"~2^0.6?'),
        ("(heron egret)^2 mud ", '(heron^2 AND egret^2) + ("heron egret"~2^0.6? OR mud)'),
        ("(heron^3 egret)^2", '(heron^6 AND egret^2) + "heron egret"~2^0.6?'),
        ("heron OR egret AND mud ", "(heron OR (egret AND mud))"),
        ("heron AND egret OR mud ", "((heron AND egret) OR mud)"),
        ("heron AND ? ", "heron"),
        ("? OR heron ", "heron"),
        ("heron ANDNOT egre", "(heron AND NOT egre)"),
        ("heron ANDMAYBE mud ", "heron + mud"),
        ('"mud" low tide heron ', 'mud + ("low tide"~2^0.3? OR low OR tide OR heron)'),
        ("low in the tide?", '(low OR tide) + "low tide"~4^0.3?'),
        ("for loop ", 'loop + "for loop"'),
        ("for loop?", "loop"),
        ("low* tide ", '(low AND tide) + "low tide"~2^0.3?'),
        ("low* tide*", "(low AND tide)"),
        ("mud NOT (low tide)", "(mud AND NOT (low AND tide))"),
        ("NOT AND mud -heron ", "(mud AND NOT heron)"),
        (
            "heron (low AND tide) egret ",
            '(low AND tide) + ("heron egret"~2^0.3? OR heron OR egret)',
        ),
        ("the (heron OR mud)", "(heron OR mud)"),
    ],
)
def test_operators_boosts_and_hints(site, text, query):
    assert query_for(site, text, "heron egret / mud / low tide / for loop / low the tide") == query


@pytest.mark.parametrize(
    ("text", "documents", "query"),
    [
        ("email ", "email / e-mail", '{email, "e mail":0.3}'),
        ("email ", "e-mails", '{email, "e mails:0.5":0.8}'),
        ("log in ", "login / log", "{log, login:0.8}"),
        ("a part ", "apart / part", "part"),
        ("in to ", "into / in to", '(in AND to) + "in to"~2^0.3?'),
        ("on line ", "online / line", "{line, online:0.8}"),
        ('"log" in ', "login / log", "log"),
        ("on-line ", "online / on line", '{"on line", online:0.8}'),
        (
            "heron's ",
            "heron / herons",
            '{"heron|herons:0.5 s", heron:0.5|herons:0.8, heron|herons:0.5:0.8}',
        ),
        ("l'eau ", "eau", '{"l eau", eau:0.8}'),
        ("it's ", "its / it", '{"it s", its:0.8}'),
        ("dont ", "dont / don't", '{dont, "don t":0.3}'),
        ("tags ", "tags / tag's", "tag:0.5|tags"),
        ("into ", "into / in to", "into"),
        ("1000 ", "1000 / 1,000", "1,000:0.8|1000"),
        ("getUserName ", "get user name", '{getusername, "get user name":0.8}'),
        ("__init__ ", "__init__ / init", "__init__ + __init__^0.5?"),
        ("max_depth^2", "max_depth / max depths", '"max depth"^2 + max_depth?'),
        ('"max_depth"', "max_depth", '"max_depth depth"'),
        ("os.paths ", "os.path", '"os path:0.5|paths"'),
        ("a.b.pa", "a.b.path / pa", '"a b pa|path:0.7"'),
        ("os.pa ", "os.path", "(os OR pa)"),
        ("cache-clear", "cache clear / clearly / caches", '"cache|caches:0.5 clear|clearly:0.5"'),
        ("path/file ", "path / file", "(path OR file)"),
    ],
)
def test_joined_and_split_spellings(site, text, documents, query):
    assert query_for(site, text, documents) == query


@pytest.mark.parametrize(
    ("text", "documents", "query"),
    [
        ("hero", "heron", "hero|heron:0.7"),
        ("hero", "hero / heron / heron", "hero|heron:0.7"),
        ("hero", "hero / hero / heron", "hero|heron:0.05"),
        ("hero", "hero / hero / hero / heron / heron / heron", "hero|heron:0.05"),
        ("hero*", "hero / hero / heron", "hero|heron:0.7"),
        ("work", "work_mem / worker", "work|worker:0.7"),
        ("backoff ", "BackoffPolicy / backoffice", "backoff|backoffpolicy:0.3"),
        ("url ", "getUrl / url", "url"),
        ("htpp ", "http / xHtppY", "htpp|xhtppy:0.3"),
        ("colr~", "color / colour", "color:0.5|colr"),
        (
            "heorn ",
            "heorn / heron / heron / heron / heron / heron / getHeorn",
            "getheorn:0.3|heorn|heron:0.3",
        ),
        ("heorn ", "heorn / heron / heron / heron / heron", "heorn"),
        ("the ", "the / them / getThe", "the"),
        ("mud -hero", "mud / heron / getHero", "(mud AND NOT hero)"),
    ],
)
def test_completions_and_guesses(site, text, documents, query):
    assert query_for(site, text, documents) == query


@pytest.mark.parametrize(
    ("text", "documents", "query"),
    [
        ("备份", "备份", "备份"),
        (
            "备份数据^2",
            "数据备份",
            '("备份 份数 数据"^2 OR 备份^2 OR 数据^2) + (备^0.8? OR 份^0.8? OR 数^0.8? OR 据^0.8?)',
        ),
        ("我的猫", "我的猫", '("我的 的猫" OR 猫) + 的猫^0.4?'),
        (
            "如何备份的呢呢 mud ",
            "备份 mud",
            '(("如何 何备 备份 份的 的呢 呢呢" OR 备份) OR mud) + (备^0.4? OR 份^0.4?)',
        ),
        (
            "カーネの設定",
            "カーネ設定",
            '("カー ーネ ネの の設 設定" OR "カー ーネ"^0.5 OR 設定) + (設^0.4? OR 定^0.4?)',
        ),
        ("どうして", "どうして", '("どう うし して" OR "どう うし"^0.5 OR "うし して"^0.5)'),
        ("Linux内核", "内核 linux", "(linux AND 内核)"),
        ("책을", "책을 / 책", "책을 + 책^0.4?"),
        ("책을", "책이", "(책을 OR 책)"),
        ("mud -東京都", "東京都", '(mud AND NOT "東京 京都")'),
    ],
)
def test_unspaced_scripts(site, text, documents, query):
    assert query_for(site, text, documents) == query


@pytest.mark.parametrize(
    ("field", "text", "documents", "query"),
    [
        (HTML(lang="en"), "herons ", "heron", "heron"),
        (HTML(lang="en"), "websites ", "web sites", '{websit, "web site":0.8}'),
        (HTML(lang="en"), "happy*", "Happy", "happi"),
        (HTML(lang="en"), "backoff ", "BackoffPolicy", "backoff|backoffpolici:0.3"),
        (HTML(phrase=False), "low-tide ", "tide lows", "(low|lows:0.5 AND tide)"),
        (HTML(phrase=False), "low-ti", "low tide", "(low AND ti|tide:0.7)"),
        (HTML(phrase=False), '"low tide"', "tide low", "(low AND tide)"),
        (HTML(phrase=False), "email ", "e-mail / email", "email"),
        (
            HTML(phrase=False),
            "カーネル",
            "カーネル",
            "((カー AND ーネ AND ネル) OR (カー^0.5 AND ーネ^0.5) OR (ーネ^0.5 AND ネル^0.5))",
        ),
        (fields.TEXT(), "the*", "theory", "the|theory:0.7"),
        (fields.TEXT(), "the mud ", "the mud", "mud"),
        (fields.NGRAM(3, 3), "hero", "heron", "(her AND ero)"),
        (fields.KEYWORD(), "hero", "heron", "hero|heron:0.7"),
    ],
)
def test_other_fields(site, field, text, documents, query):
    assert query_for(site, text, documents, field) == query


@pytest.mark.parametrize(
    ("lang", "text", "documents", "query"),
    [
        ("de", "Reiseschutz ", "Reise / Schutz", "(reise OR schutz)"),
        ("de", "Rücktrittsschutz ", "Schutz bei Rücktritt", "(rucktritt AND schutz)"),
        ("de", "Eisschutz ", "Eis / Schutz", "eisschutz"),
        (
            "de",
            "Schutz ",
            "Datenschutz / Schutzschutz / daten_schutz",
            "datenschutz:0.3|schutz|schutzschutz:0.3",
        ),
        ("de", "MUELLER ", "Müller", "mueller|muller:0.8"),
        ("ar", "بكتاب ", "الكتاب", "الكتاب:0.5|بكتاب"),
        ("ar", "بكتاب ", "كتاب", "بكتاب|كتاب:0.5"),
        ("ar", "الكتاب ", "بكتاب", "الكتاب|بكتاب:0.5"),
        ("xx", "how herons ", "heron", "heron:0.5|herons"),
        ("en", "die war ", "die war", '(die AND war) + "die war"~2^0.3?'),
        ("en", "der die das mud ", "der die das mud", 'mud + "das mud"'),
    ],
)
def test_other_languages(site, lang, text, documents, query):
    assert query_for(site, text, documents, lang=lang) == query
