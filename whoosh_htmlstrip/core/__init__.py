"""The first tier puts HTML in a Whoosh schema. It imports nothing from the other two.

`scan/` strips the markup and `offsets.py` keeps the way back. `page/` reads the structure,
`analysis/` has the analyzer and the field, and `highlight/` makes snippets and marks.
"""
