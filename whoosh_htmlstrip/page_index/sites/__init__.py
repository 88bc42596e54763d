"""This package works out what the pages of one site have in common, from the pages alone.

`survey.py` runs the steps, and keeps a `summary.py` of each page. `learning.py` finds the regions
of the template among the `groups.py` of elements in a sample of the pages, and `template.py`
decides what to leave out of those on each page. Both read a page as its `runs_of_text.py`, and
follow links through `linked_pages.py` and `hrefs.py`. `titles.py` finds the site's name, and
`copies.py` and `versions.py` the pages that repeat others. In doubt, each leaves a page alone.
"""
