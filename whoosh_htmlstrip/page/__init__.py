"""The one owner of a page's structure: elements, selectors, sections. No Whoosh here."""
