"""Search a folder of HTML from the terminal or a browser: `python -m examples.site_search`."""
