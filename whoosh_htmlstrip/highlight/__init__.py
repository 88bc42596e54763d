"""Showing why a document matched, in three steps with a type between each.

1. `matches.py`: a query and a value give `Matches`, as spans of the source.
2. `passages.py`: those give each `Passage` that is worth showing, as text and ranges.
3. `rendering.py` makes snippets of passages. `marks.py` puts the matches into the page itself.
"""
