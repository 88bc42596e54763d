from examples import flask_with_whooshee
from tests.support import marked_words


def test_whooshee(tmp_path):
    client = flask_with_whooshee.create_app(str(tmp_path)).test_client()
    (post,) = client.get("/search?q=heron lighthouse").json["posts"]
    assert marked_words(post) == ["heron", "light", "house"]
    assert client.get("/search?q=href").json == {"posts": []}
    assert client.get("/search").status_code == 400
