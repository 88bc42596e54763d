"""Cuts a run of Chinese, Japanese, Korean or Thai into parts, with no dictionary.

Such a run may be several words, and a page may have them in another order or with a particle
between: 数据库备份 is answered by 备份数据库. So the run is cut at its stop words and where its
script changes, and what is left is searched as overlapping pairs or triples of characters.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from whoosh_htmlstrip.core.analysis.words import UnicodeAnalyzer

_STOP_WORDS = """
    为什么 為什麼 什么 什麼 怎么样 怎么 怎麼 怎样 怎樣 如何 哪里
    哪裡 哪个 哪些 哪一 哪 多少 是否 可以 我们 我 你 请问 谁 誰 的 了 是 在 和 吗 嗎 呢
    どうやって どうすれば どのように どうして どう どこ どれ どの いつ なぜ だれ 何 私
    について ですか ますか でしょうか します したい して する
    できます できる です ます いい ありま という から まで には とは
    の を は が に で と も へ か
    อะไร อย่างไร ยังไง ทำไม ที่ไหน เมื่อไหร่ เมื่อไร เท่าไหร่ เท่าไร เท่าใด ใคร ไหม ใด ฉัน ของ และ หรือ
    ที่ ใน คือ เป็น ได้ จะ
"""
_LONG_VOWEL = "ー"
"""This sign belongs to the kana before it."""
_KOREAN_ENDING = (
    "(?:에서|에게|으로|부터|까지|하나요|합니까|하려면|하는|[은는을를이가의에로와과도])$"
)
_KOREAN_WORD = """어떻게 무엇 무엇을 무엇인가요 무엇입니까 뭐 누구 누가 언제 어디 어디서
    어디에 왜 어떤 어느 몇 나 나는 내 나의 저는 제 그 수 것 있나요 있습니까 해야"""
_STOP_WORD = re.compile(
    f"^(?:{'|'.join(_KOREAN_WORD.split())})$|{_KOREAN_ENDING}|"
    f"(?:{'|'.join(sorted(_STOP_WORDS.split(), key=len, reverse=True))})(?!{_LONG_VOWEL})"
)
_SCRIPTS = re.compile("(?P<hiragana>[ぁ-ゟ])|(?P<letters>[ァ-ヿ\u0e00-\u109f\u1780-\u17ff])|")

LONGEST_WORD = 2
"""A Chinese word may hold a stop word, as 目的 does, so a run this short is not cut."""


class Parts(NamedTuple):
    """The parts of a run are the n-grams to search for."""

    words: list[str]
    """A page that has any of these is found."""
    optional: list[str]
    """These single ideographs, and pairs that hold a stop word, only add to the score."""
    is_all_stop_words: bool


def parts_of(run: str) -> Parts:
    """Cut a run into what to search for.

    >>> parts_of("如何备份数据库").words
    ['备份', '份数', '数据', '据库']
    >>> parts_of("カーネルの設定").words
    ['カーネ', 'ーネル', '設定']
    """
    characters = _characters(run)
    is_korean = "가" <= characters[0] <= "힣"
    pieces = _STOP_WORD.split("".join(characters))
    if len(characters) <= LONGEST_WORD and not is_korean:
        return Parts(["".join(characters)], [], not any(pieces))
    words = [word for piece in pieces for word in _words_in(_characters(piece))]
    words = words or list(_n_grams(characters, _n_gram_size(_script(characters[0]))))
    ideographs = [c for piece in pieces for c in _characters(piece) if not _script(c)]
    pairs = [pair for pair in _n_grams(characters, 2) if set(pair) & set(ideographs)]
    optional = [part for part in dict.fromkeys(ideographs + pairs) if part not in words]
    return Parts(list(dict.fromkeys(words)), optional, not any(pieces))


def _characters(text: str) -> list[str]:
    """Return each folded character, with its marks."""
    return [token.text for token in UnicodeAnalyzer()(text) if not token.is_variant]


def _script(character: str) -> str | None:
    """Return the kind of a character's script, or None for an ideograph or a Korean syllable."""
    match = _SCRIPTS.match(character)
    return match.lastgroup if match else None


def _words_in(characters: list[str]) -> Iterator[str]:
    is_hiragana = all(c == _LONG_VOWEL or _script(c) == "hiragana" for c in characters)
    for script, same in groupby(characters, lambda c: "hiragana" if is_hiragana else _script(c)):
        stretch, size = list(same), _n_gram_size(script)
        if script != "hiragana" or len(stretch) >= size:  # Less is the ending of a verb.
            yield from _n_grams(stretch, size)


def _n_gram_size(script: str | None) -> int:
    """Return the length of a part. Two ideographs are often a word, but two letters are in many."""
    return 3 if script else 2


def _n_grams(characters: list[str], size: int) -> Iterator[str]:
    for start in range(max(len(characters) - size, 0) + 1):
        yield "".join(characters[start : start + size])
