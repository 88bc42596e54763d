"""What the pages of one site have in common, worked out from the pages alone.

`survey.py` runs the steps. `furniture.py` learns the template from a few pages, which `scraps.py`
cuts into their texts and links. `titles.py` finds the site's name, and `copies.py` and
`versions.py` the pages that repeat others. In doubt, each leaves a page as it is.
"""
