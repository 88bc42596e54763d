import pytest

from whoosh_htmlstrip.core.page.sentences import sentence_starts


@pytest.mark.parametrize(
    "marked",
    [
        "",
        ". |A",
        "Low tide. |High tide! |Why? |So… |Yes. ",
        "One.\n  |Two",
        'He said "Stop." |Then (he went.) |Then',
        "It is deep.[1][23] |It is cold.",
        "Use os.path. |It has v1.2 too.",
        "What? he asked. and went",
        "Ask Dr. Lee, Mrs. Day or J. R. Hart, e.g. Today. |So do I/O. |Let it go. |Don't. |Go. |On",
        "See Fig. 3 and No. 5. |The answer is no. |Then",
        "He was 25. |Then it was 1990. |April came.",
        "1. Install it. |Run it · |4.2. Options",
        "Am 3. Oktober kam z. B. Hans bzw. Eva. |Er wurde 3. |Sie war die 2. Frau.",
        "Stand 3. Mai, im 19. und 20. Band. |„Gut.“ |Dann",
        "Il dit « non. » |Puis il part.",
        "Это г. Москва, ул. Мира. |Да.",
        "潮が引く。|鳥が来る！？|「行く。」と言った。|「はい。」|次。|git を使う．|１．５倍",
        "他说：“好。”|我们走。[1] |好",
        "قال د. أحمد ذلك. |هل جاء؟ |نعم",
        "यह घर है। |डॉ. राम आए।|ठीक",
        "네. |좋습니다.",
        "วันนี้อากาศดีมากเลยครับ |นาย สมชาย ไปตลาดซื้อของมากมาย ๆ แล้ว",
        "Tides · |low water, col·lecció",
    ],
)
def test_sentences_start_at_the_bars(marked):
    text = marked.replace("|", "")
    starts = list(sentence_starts(text))
    pieces = [text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)]
    assert "|".join(pieces) == marked
