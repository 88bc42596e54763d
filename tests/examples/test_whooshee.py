from examples import flask_with_whooshee
from tests.support import marked_words


def test_whooshee(tmp_path):
    client = flask_with_whooshee.create_app(str(tmp_path)).test_client()
    (post,) = client.get("/search?q=heron lighthouse").json["posts"]
    assert marked_words(post["body"]) == ["heron", "light", "house"]
    assert client.get("/search?q=href").json == {"posts": []}
    assert client.get("/search").status_code == 400


def test_a_plain_title_is_not_stripped_and_follows_its_row(tmp_path):
    app, db = flask_with_whooshee.create_app(str(tmp_path)), flask_with_whooshee.db

    def titles(query):
        return [post["title"] for post in app.test_client().get(f"/search?q={query}").json["posts"]]

    assert titles("script") == titles("rendering") == ["Why <script> blocks rendering"]
    with app.app_context():
        db.session.get(flask_with_whooshee.Post, 3).title = "List<String>"
        db.session.delete(db.session.get(flask_with_whooshee.Post, 2))
        db.session.commit()
    assert (titles("string"), titles("rendering"), titles("heron")) == (["List<String>"], [], [])
