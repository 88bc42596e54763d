"""A whole Django project in one file: HTML articles, searched and highlighted through Haystack."""

import sys

import django
from django.conf import settings

settings.configure(
    INSTALLED_APPS=["haystack"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    HAYSTACK_CONNECTIONS={
        "default": {
            "ENGINE": "whoosh_htmlstrip.contrib.haystack.HTMLWhooshEngine",
            "STORAGE": "ram",  # A real project sets "PATH" instead.
            "SEARCH_BOX": True,  # auto_query() takes questions, half words and typos.
            "INCLUDE_SPELLING": True,
        }
    },
)
django.setup()

# ruff: noqa: E402  # Models can be defined only after django.setup().
from django.db import connection, models
from haystack import connections, indexes
from haystack.query import SearchQuerySet

from whoosh_htmlstrip import HTML

ARTICLES = {
    "Visiting": '<p>Our <a href="/m" title="heron">caf&eacute;</a> has free WiFi &amp; soup.</p>',
    "Herons": "<h2>Nesting</h2><p>Grey <b>herons</b> nest behind the caf&#233;.</p>",
}


# In a project this goes in models.py.
class Article(models.Model):
    title = models.CharField(max_length=200)
    body = models.TextField()

    class Meta:
        app_label = "haystack"  # This file is no app, so it borrows one.


# And this in search_indexes.py.
class ArticleIndex(indexes.SearchIndex, indexes.Indexable):
    text = indexes.CharField(document=True, model_attr="body", analyzer=HTML(lang="en").analyzer)
    title = indexes.CharField(model_attr="title")

    def get_model(self) -> type[Article]:
        return Article


def main(query: str = "café") -> None:
    # What `migrate` and `rebuild_index` do in a project.
    with connection.schema_editor() as editor:
        editor.create_model(Article)
    Article.objects.bulk_create(Article(title=title, body=body) for title, body in ARTICLES.items())
    article_index = ArticleIndex()
    connections["default"].get_unified_index().build([article_index])
    article_index.update()

    results = SearchQuerySet().auto_query(query).highlight()
    if correction := results.spelling_suggestion():
        print(f"Did you mean: {correction}")
    for result in results:
        print(f"{result.title}: {result.highlighted['text'][0]}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
