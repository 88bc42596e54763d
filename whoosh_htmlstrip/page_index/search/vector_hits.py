"""Finds the sections and the pages that are near in meaning to a typed text."""

from typing import TYPE_CHECKING

from whoosh_htmlstrip.search_box.plan import Plan

from .. import weights
from .visible import VisiblePages

if TYPE_CHECKING:
    from ..meaning.model import Model
    from ..meaning.nearest import VectorHit


class VectorHits:
    """Vector hits are the visible sections that are nearest to a plan's semantic text.

    There are none without a model, or if the text asks for something exact.
    """

    def __init__(self, plan: Plan, model: "Model | None", visible: VisiblePages) -> None:
        self.sections: dict[int, VectorHit] = {}
        """The hit of each section, the nearest first."""
        self.best = 0.0
        """The closeness of the nearest section."""
        self.pages: set[int] = set()
        """The pages that are so near that they are results, even without any of the words."""
        if not (model and plan.semantic_text and model.reads(plan.semantic_text)):
            return
        from ..meaning.nearest import QueryVector

        self.query = QueryVector(plan.semantic_text, model)
        self.sections = self.query.nearest_sections(visible.snapshot, visible.admitted)
        self.best = max((hit.closeness for hit in self.sections.values()), default=0)
        enough = (
            weights.NEAR_ENOUGH_FOR_GIBBERISH if self.query.is_gibberish else weights.NEAR_ENOUGH
        )
        least = max(enough, weights.NEAR_THE_BEST * self.best)
        near = (section for section, hit in self.sections.items() if hit.closeness >= least)
        self.pages = visible.pages_of(near) & visible.matching(plan.semantic_filter)
