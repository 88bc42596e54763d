"""This package searches by meaning.

It needs the `meaning` extra, and is imported only for an index that has it.

`model.py` turns texts into vectors. `loading.py` loads a named model: `hub.py` finds its files,
`configuration.py` reads how they are to be run, and `encoder.py` runs them. `embedding.py` cuts a
page into the pieces that get vectors. `nearest.py` scans those for a search.

The store knows a model only as the `Embedder` of `store/models.py`.
"""
