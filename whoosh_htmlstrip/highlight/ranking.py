"""Which fragments are worth most."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from whoosh.highlight import Fragment

from .fragmenter import Group

_CANDIDATES_PER_PASSAGE = 4
_CONTEXT_COMPARED = 60

# These add up to less than one.
_READS_WELL, _HAS_PHRASE, _RARE, _REPEATED = 0.4, 0.3, 0.2, 0.09


def distinct_terms_score(fragment: Any) -> float:
    """One point for each distinct term, and less than one more to break ties."""
    matches = fragment.matches
    if not matches:
        return 0
    terms, rarity = matches[0].terms, matches[0].rarity
    score = _READS_WELL if isinstance(fragment, Group) and fragment.reads_well else 0.0
    if len(matches) > 1:
        terms = terms.union(*(match.terms for match in matches))
        rarity = max(match.rarity for match in matches)
        pairs = pairwise(matches)
        score += _HAS_PHRASE * any(
            b.startchar <= a.endchar + 1 and a.text != b.text for a, b in pairs
        )
        score += _REPEATED * (1 - 1 / len(matches))
    return float(len(terms) + score + _RARE * rarity)


class _Candidate(NamedTuple):
    loss: float
    number: int  # Whoosh's top_fragments() breaks ties by memory address. Here the earlier wins.
    fragment: Fragment


def best_first(
    fragments: Iterable[Fragment], scorer: Any, minscore: float, top: int
) -> list[Fragment]:
    """Enough fragments that differ to choose `top` from. Only a few are held at a time."""
    most = top * _CANDIDATES_PER_PASSAGE
    best: dict[object, _Candidate] = {}
    best_for_term: dict[str, _Candidate] = {}
    for number, fragment in enumerate(fragments):
        if (score := scorer(fragment)) < minscore:
            continue
        candidate = _Candidate(-score, number, fragment)
        _keep(best, _wording(fragment) or number, candidate, most)
        if scorer is distinct_terms_score:
            for match in fragment.matches:
                _keep(best_for_term, match.text, candidate, most)

    # By our score, each of the query's words is worth showing before any is shown twice.
    ranked = [*sorted(best_for_term.values()), *sorted(best.values())]
    return list({number: fragment for _, number, fragment in ranked}.values())


def _keep(kept: dict[Any, _Candidate], key: object, candidate: _Candidate, most: int) -> None:
    if candidate.loss < kept.setdefault(key, candidate).loss:
        kept[key] = candidate
    if len(kept) > 2 * most:
        for worst in sorted(kept, key=kept.__getitem__)[most:]:
            del kept[worst]


def _wording(fragment: Fragment) -> str | None:
    """A page often has one sentence many times, which would crowd out the other candidates."""
    if not isinstance(fragment, Group):
        return None
    start = max(fragment.matches[0].startchar - _CONTEXT_COMPARED, fragment.block.start)
    end = min(fragment.matches[-1].endchar + _CONTEXT_COMPARED, fragment.block.end)
    return str(fragment.text[start:end].strip())
