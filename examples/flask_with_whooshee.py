"""Posts with a plain title and an HTML body, searched through Flask-Whooshee and marked."""

import tempfile

from flask import Flask, request
from flask_sqlalchemy import SQLAlchemy
from flask_whooshee import AbstractWhoosheer, Whooshee
from whoosh.fields import NUMERIC, TEXT, Schema
from whoosh.writing import IndexWriter

from whoosh_htmlstrip import HTML, UnicodeAnalyzer, mark_html

BODY = HTML(stored=False)  # The database has the text.
POSTS = {
    "Visiting": '<p>Our <a href="/menu" title="heron">caf&eacute;</a> has free WiFi.</p>',
    "Nests": "<p>A grey <b>heron</b> nests by the <i>old light</i>house.</p>",
    "Why <script> blocks rendering": "<p>The parser must wait for it.</p>",
}

db = SQLAlchemy()
whooshee = Whooshee()


class Post(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    title = db.Column(db.Text)
    body = db.Column(db.Text)


# `register_model` gives every column one analyzer, and would read the title as HTML too.
@whooshee.register_whoosheer
class PostWhoosheer(AbstractWhoosheer):
    models = (Post,)
    schema = Schema(
        post_id=NUMERIC(stored=True, unique=True),
        title=TEXT(UnicodeAnalyzer(), multitoken_query="phrase"),
        body=BODY,
    )

    @classmethod
    def update_post(cls, writer: IndexWriter, post: Post) -> None:
        writer.update_document(post_id=post.id, title=post.title, body=post.body)

    insert_post = update_post

    @classmethod
    def delete_post(cls, writer: IndexWriter, post: Post) -> None:
        writer.delete_by_term("post_id", post.id)


def search() -> tuple[dict, int]:
    query = request.args.get("q", "")
    try:
        posts = Post.query.whooshee_search(query, match_substrings=False).all()
    except ValueError as too_short:
        return {"error": str(too_short)}, 400
    # Whooshee gives rows, not hits, so we mark each row's HTML. It stays as safe as it was.
    found = [{"title": post.title, "body": mark_html(post.body, query, BODY)} for post in posts]
    return {"posts": found}, 200


def create_app(index_folder: str) -> Flask:
    app = Flask(__name__)
    app.config.update(SQLALCHEMY_DATABASE_URI="sqlite://", WHOOSHEE_DIR=index_folder)
    app.add_url_rule("/search", view_func=search)
    db.init_app(app)
    whooshee.init_app(app)
    with app.app_context():
        db.create_all()
        db.session.add_all(Post(title=title, body=body) for title, body in POSTS.items())
        db.session.commit()
    return app


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print("Try http://127.0.0.1:5000/search?q=heron")
        create_app(folder).run(host="127.0.0.1")
