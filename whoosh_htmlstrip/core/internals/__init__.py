"""This package has all the code that leans on Whoosh's private parts, or works around its faults.

Each piece gives its reason, and has a test in `tests/internals` that fails if Whoosh changes.
Nothing here imports a layer of ours above `page`.
"""
