"""This package keeps a `PageIndex` in its folder.

`schema.py` has its documents' fields, and `record.py` all else that it knows. `upgrades.py` opens
the formats of earlier releases. `writer.py` takes pages, `documents.py` cuts each up, `building.py`
makes segments of them, and `folder.py` commits. `snapshot.py` reads one commit as pages.
"""
