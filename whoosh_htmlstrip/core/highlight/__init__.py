"""Showing why a document matched: as snippets of its text, or as marks in the page itself.

`highlighter.py` has the ways in. Each first finds the `WordMatch`es, which are spans of the source:

1. `value.py` strips the value, and finds the `Occurrences` of the query's terms; or `hits.py` reads
   those from the index.
2. `field_query.py` keeps the ones that the query matches. It asks `phrase_rows.py` about phrases,
   and `span_queries.py` about span queries.

For marks, `marks.py` then writes a tag around each, where `markable.py` allows one. For snippets,
`excerpts.best_excerpts` takes them through these steps, in the stripped text of a `View`:

3. `match_tokens.py` merges and weighs them, as `MatchToken`s.
4. `fragmenter.py` gathers those into `BlockFragment`s, and `fragment_scores.py` ranks them.
5. `cutting.py` gives the best ones their surroundings. Each is then an `Excerpt`.

Last, `rendering.py` makes a `Snippet` of each, or one string of all. `tagging.py` escapes them.
"""
