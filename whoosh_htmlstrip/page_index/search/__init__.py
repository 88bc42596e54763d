"""`PageIndex`, whose `search` in `index.py` shows the order of these stages.

    where ─► visible.py ─► query/parser.py ─► ranking.py ─► ordering.py ─► presenting.py
             the pages     the plan           the scores    those to show   the results.py

Each takes values and gives a new one. Only the first can see a page that `where` hides.
"""
