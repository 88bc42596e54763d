"""`PageIndex`: pages go in, their sections are indexed, and pages come out.

Writing: `writer.py` takes pages, `documents.py` cuts each up as `schema.py` says, `building.py`
makes segments of them, and `store.py` commits. Searching: `snapshot.py` reads one commit as pages,
`page_matching.py` finds those that a query matches, `ranking.py` orders them, and `searching.py`
makes the `results.py`. `index.py` is the public face of both.
"""
