"""`PageIndex.search`, in `index.py`, runs this package's stages in order.

    visible.py    ─►  searching.py  ─►  ranking.py  ─►  listing.py    ─►  presenting.py
    applies `where`   parses the text   scores pages    narrows, sorts    makes the results

One `Search` object goes through them all. Only the first stage reads a page that `where` hides.
"""
