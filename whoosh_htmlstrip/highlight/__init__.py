"""Showing why a document matched: as snippets of its text, or as marks in the page itself.

    query + value ─► WordMatch ─► MatchToken ─► Fragment ─► Excerpt ─► Snippet, highlights()
                         └─► marks in the page

| Step | Gives | Whose offsets are in | Files |
|---|---|---|---|
| Match | `WordMatch` | the source | `field_query.py`, `hits.py`, `value.py` |
| Merge and weigh | `MatchToken` | the stripped text | `match_tokens.py` |
| Gather and rank | `BlockFragment` | the stripped text | `fragmenter.py`, `fragment_scores.py` |
| Cut out and tidy | `Excerpt` | its own text | `excerpts.py`, `surroundings.py`, `cutting.py` |
| Escape | `Snippet` | its own text | `rendering.py`, `snippet.py`, `tagging.py` |

`marks.py` needs only the first step. `highlighter.py` has the ways in.
"""
