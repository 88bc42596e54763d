"""This package has char filters, and the analyzer that runs them ahead of a Whoosh tokenizer.

These classes are pickled into users' indexes. Each sets `__module__` to the top-level package, so
that files can move, and stores only what the user gave it.
"""
