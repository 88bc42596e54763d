"""The scan takes characters, and gives text, the text's map and a list of tags.

Nothing here knows how elements nest.

`scanner.py` is the way in. It runs `_cscanner.c` or its twin, `pyscanner.py`, which leaves the ends
of markup to `syntax.py` and references to `references.py`. Both twins are driven by `tables.py`,
which is made from the facts in `elements.py`.
"""
