"""Everything that leans on a private part of Whoosh, or works around one of its faults.

Each piece gives its reason, and has a test in `tests/internals` that fails if Whoosh changes.
Nothing here imports a layer of ours above `page`.
"""
