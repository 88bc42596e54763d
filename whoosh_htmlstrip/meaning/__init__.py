"""Search by meaning. It needs the `meaning` extra, and is imported only for an index that has it.

`model.py` turns texts into vectors, and `hub.py` loads one by its name. `embedding.py` gives each
page's vectors a document in the commit that adds the page. `nearest.py` scans them for a search,
and `search/fusing.py` joins what that finds with what the words do.
"""
