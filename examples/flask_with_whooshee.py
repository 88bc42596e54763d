"""HTML posts in SQLAlchemy, searched through Flask-Whooshee and served with matches marked."""

import tempfile

from flask import Flask, request
from flask_sqlalchemy import SQLAlchemy
from flask_whooshee import Whooshee

from whoosh_htmlstrip import HTMLStripAnalyzer, mark_html

ANALYZER = HTMLStripAnalyzer()
POSTS = [
    '<p>Our <a href="/menu" title="heron">caf&eacute;</a> has free WiFi.</p>',
    "<p>A grey <b>heron</b> nests by the <i>old light</i>house.</p>",
]

db = SQLAlchemy()
whooshee = Whooshee()


@whooshee.register_model("body", analyzer=ANALYZER)
class Post(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    body = db.Column(db.Text)


def search() -> tuple[dict, int]:
    query = request.args.get("q", "")
    try:
        posts = Post.query.whooshee_search(query, match_substrings=False).all()
    except ValueError as too_short:
        return {"error": str(too_short)}, 400
    # Whooshee gives rows, not hits, so we mark each row's HTML. It stays as safe as it was.
    return {"posts": [mark_html(post.body, query, ANALYZER) for post in posts]}, 200


def create_app(index_folder: str) -> Flask:
    app = Flask(__name__)
    app.config.update(SQLALCHEMY_DATABASE_URI="sqlite://", WHOOSHEE_DIR=index_folder)
    app.add_url_rule("/search", view_func=search)
    db.init_app(app)
    whooshee.init_app(app)
    with app.app_context():
        db.create_all()
        db.session.add_all(Post(body=body) for body in POSTS)
        db.session.commit()
    return app


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print("Try http://127.0.0.1:5000/search?q=heron")
        create_app(folder).run(host="127.0.0.1")
