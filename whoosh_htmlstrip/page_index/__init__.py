"""The third tier is search for an app or a site that has no schema.

`store/` keeps pages in a folder, and `search/` has `PageIndex`, which ranks them by `weights.py`.
`meaning/` adds vectors, and `sites/` works out what the pages of one site have in common.
"""
