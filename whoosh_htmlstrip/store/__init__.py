"""How a `PageIndex` lies in its folder.

`schema.py` is the format, and `upgrade.py` opens the earlier ones. `writer.py` takes pages,
`documents.py` cuts each up, `building.py` makes segments of them, and `folder.py` commits.
`snapshot.py` reads one commit as pages.
"""
