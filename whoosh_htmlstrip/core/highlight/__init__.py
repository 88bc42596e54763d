"""This package shows why a document matched: in snippets, or by marks in the page itself.

`highlighter.py` has the ways in. All of them find their matches by one route:

1. The query becomes the clauses of `clauses.py`, which are terms and phrases with weights.
   `whoosh_queries.py` does that for a Whoosh query, and the search box for its own plan.
2. `value.py` strips the value and finds the `Occurrences` of those terms, unless `hits.py` has read
   them from the index.
3. `field_query.py` makes a `WordMatch`, a span of the source, of each occurrence that a clause
   matches. Phrases are found in `clauses.py`, and span queries in `span_queries.py`.

For marks, `marks.py` then writes a tag around each, where `markable.py` allows one. For snippets,
`excerpts.best_excerpts` takes them through these steps, in the stripped text of a `View`:

4. `match_tokens.py` merges and weighs them, as `MatchToken`s.
5. `fragmenter.py` gathers those into `BlockFragment`s, and `fragment_scores.py` ranks them.
6. `cutting.py` gives the best ones their surroundings. Each is then an `Excerpt`.

Last, `rendering.py` makes a `Snippet` of each, or one string of all. `tagging.py` escapes them.
"""
