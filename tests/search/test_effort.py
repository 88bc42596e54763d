"""No text costs much more than an ordinary question. A step is a line of our Python."""

import random
from string import ascii_lowercase

import pytest

from tests.steps import Meter
from whoosh_htmlstrip import PageIndex

WORDS = sorted({"".join(random.Random(n).choices("aeinrstlo", k=3 + n % 6)) for n in range(9000)})
random.Random(0).shuffle(WORDS)


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    rng, often = random.Random(0), [1 / rank for rank in range(1, len(WORDS) + 3)]
    with PageIndex(tmp_path_factory.mktemp("manual")) as pages:
        with pages.writer() as writer:
            for number in range(150):
                words = rng.choices(["the", "a", *WORDS], often, k=1200)
                sections = (
                    f"<h2>{words[n]}</h2>{' '.join(words[n : n + 60])}" for n in range(0, 1200, 60)
                )
                writer.put(str(number), "".join(sections))
        yield pages


@pytest.mark.parametrize(
    "text",
    [
        "a.s*",
        "the-s*",
        " ".join(f"the-{letter}*" for letter in ascii_lowercase * 2),
        " ".join(f"{letter}*" for letter in ascii_lowercase * 4),
        " ".join(f"{word[:4]}~2" for word in WORDS[:60]),
        " ".join(WORDS[:60]),
        " ".join(word[::-1] for word in WORDS[:60]),
    ],
    ids=lambda text: text[:12],
)
def test_no_text_takes_twenty_questions(manual, text):
    question = f"how do I {' '.join(WORDS[5:300:50])}?"
    steps = []
    for each in question, text:
        manual.search(each)  # Reading a segment's terms, and stemming them, is done only once.
        manual.close()
        steps.append(Meter().count(lambda each=each: manual.search(each)))
    assert steps[1] < 20 * steps[0]
