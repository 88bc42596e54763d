"""The terminal and the search page share these messages."""

from .. import DamagedIndex, IndexProblem, NoIndex, OtherIndex

OUT_OF_MEMORY = (
    "there is not enough memory, and the index is as it was; "
    "try fewer --processes, or leave out the largest pages"
)

_ADVICE: dict[type[IndexProblem], str] = {
    NoIndex: "run `index FOLDER` first",
    DamagedIndex: "run `index FOLDER --rebuild`, or use another --index",
    OtherIndex: "use another --index",
}


def with_advice(problem: IndexProblem) -> str:
    advice = _ADVICE.get(type(problem))
    return f"{problem}; {advice}" if advice else str(problem)


def for_no_words(text: str) -> str:
    if text.strip():
        return "That query has no words to search for."
    return "Type a word or two to search for."
